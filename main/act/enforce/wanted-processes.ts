import { groupBy } from '../../../shared/group-by';
import { parseProcessId } from '../../../shared/process';
import { cached } from '../../base/memoise';
import type { FleetNode, Wanted } from '../../fleet/fleet';
import { keyOf } from '../../node/model/process-keys';
import type { Actions } from './actions';

const NOTHING: Wanted = { all: false, keys: [], sessions: [] };

/** Has the shards publish the processes that warnings, pauses and protections are about, besides the rogues. */
export class WantedProcesses {
  private wanting = new Set<FleetNode>();
  private readonly byBoot = cached(
    () =>
      (['warning', 'reprieve', 'paused', 'followed'] as const).map((kind) =>
        this.actions.state.everywhere(kind),
      ),
    () => this.read(),
  );

  constructor(private readonly actions: Actions) {}

  /** Settles once the nodes show them. Never rejects: whoever goes on to read the same records learns of a fault. */
  async update(): Promise<void> {
    const { fleet } = this.actions.context;
    const wanted = new Map([...this.wanting].map((node) => [node, NOTHING]));
    try {
      const byBoot = this.byBoot();
      for (const node of fleet.nodes.values()) {
        const stored = byBoot.get(node.snapshot?.facts.bootId ?? '');
        if (this.needsAll(node)) wanted.set(node, { ...NOTHING, all: true });
        else if (stored) wanted.set(node, stored);
      }
    } catch {
      return;
    }
    this.wanting = new Set([...wanted].flatMap(([node, each]) => (each === NOTHING ? [] : [node])));
    await Promise.all([...wanted].map(([node, each]) => node.want(each)));
  }

  /** Another policy's verdicts rest on all of a node's processes. */
  private needsAll(node: FleetNode): boolean {
    const { policies } = this.actions.context;
    return (
      node.rogues.length > 0 &&
      policies.furtherOn(node).some(({ policy }) => policy && typeof policy === 'object')
    );
  }

  private read(): Map<string, Wanted> {
    const { state } = this.actions;
    const single = [
      ...state.everywhere('warning'),
      ...state.everywhere('reprieve'),
      ...state.everywhere('paused'),
    ]
      .flatMap(({ value }) => parseProcessId(value.processId) ?? [])
      .map((identity) => ({ bootId: identity.bootId, keys: [keyOf(identity)], sessions: [] }));
    const parts = [...single, ...state.everywhere('followed').map(({ value }) => value)];
    return new Map(
      [...groupBy(parts, ({ bootId }) => bootId)].map(([bootId, ofBoot]) => [
        bootId,
        {
          all: false,
          keys: [...new Set(ofBoot.flatMap(({ keys }) => keys))],
          sessions: [...new Set(ofBoot.flatMap(({ sessions }) => sessions))],
        },
      ]),
    );
  }
}

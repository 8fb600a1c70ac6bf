import type { PausedProcess } from '../../../shared/contract/enforcement';
import type { ReapReport } from '../../../shared/contract/reap';
import { messageOf } from '../../../shared/errors';
import { parseProcessId, processKeyOf } from '../../../shared/process';
import { type FleetNode, wouldShow } from '../../fleet/fleet';
import { shardQuery } from '../../fleet/shard-query';
import type { Process } from '../../node/model/snapshot';
import type { ReapOrder } from '../reap/execution';
import type { Actions } from './actions';
import type { Stored } from './state';
import { isOnOwnNodes } from './stored-processes';

/** A frame that arrives this soon after a pause may have been read before it. */
const FRAME_DELAY_MS = 10_000;

export const stoppedQuery = shardQuery('stopped', ({ nodes }, _: null) =>
  [...nodes.values()].flatMap((node) =>
    [...(node.snapshot?.processes.values() ?? [])].flatMap((process) =>
      process.state === 'T' ? [node.idOf(process)] : [],
    ),
  ),
);

/** Keeps paused processes in sight, as one that stops being rogue leaves the inbox but stays stopped. */
export class Pauses {
  constructor(private readonly actions: Actions) {
    actions.events.on('done', (order, report) => {
      try {
        this.note(order, report);
      } catch (error) {
        actions.context.notify(
          'paused',
          `The list of paused processes could not be kept: ${messageOf(error)}`,
        );
      }
    });
  }

  list(): PausedProcess[] {
    const records = this.actions.state.everywhere('paused');
    const isHere = isOnOwnNodes(this.actions.context, records);
    return records
      .filter((record) => isHere(record) && !this.isOver(record))
      .map(({ value }) => {
        const found = this.actions.context.fleet.find(value.processId);
        if (found?.node.state !== 'live') return { ...value, verdict: null };
        const { id: processId, host, verdict } = found.node.view(found.process);
        return { ...value, processId, host, verdict };
      });
  }

  /** By the audit log, which also has the pauses of a request that was cut short. */
  wasPaused(id: string): boolean {
    const key = processKeyOf(id);
    if (this.actions.state.everywhere('paused').some((record) => record.key === key)) return true;
    const last = this.actions
      .pastOf(id)
      .findLast(
        ({ action, outcome }) => action === 'pause' || (action === 'resume' && outcome === 'applied'),
      );
    return last?.action === 'pause' && (last.outcome === 'applied' || last.outcome === 'unconfirmed');
  }

  /** The ids of those that are stopped now, on all nodes. */
  async stopped(): Promise<string[]> {
    return (await this.actions.context.fleet.ask(stoppedQuery, null))
      .flat()
      .filter((id) => this.wasPaused(id));
  }

  on(node: FleetNode): Process[] {
    const stopped = [...(node.snapshot?.processes.values() ?? [])].filter(({ state }) => state === 'T');
    return stopped.filter((process) => this.wasPaused(node.idOf(process)));
  }

  dropEnded(): void {
    this.actions.state.take(
      'paused',
      this.actions.state.everywhere('paused').filter((record) => this.isOver(record)),
    );
  }

  private isOver({ cluster, value: { processId, at } }: Stored<'paused'>): boolean {
    const { fleet } = this.actions.context;
    const identity = parseProcessId(processId);
    const node = identity && fleet.nodeOf(identity);
    if (node?.state !== 'live' || !node.snapshot || node.snapshot.facts.partlyVisible) return false;
    if (node.snapshot.facts.bootId !== identity?.bootId) return cluster === this.actions.context.cluster.id;
    const isTelling = node.snapshot.sampledAt > at + FRAME_DELAY_MS && wouldShow(node, processId);
    return isTelling && fleet.find(processId)?.process.state !== 'T';
  }

  private note({ action, operator }: ReapOrder, { requestId, results }: ReapReport): void {
    const { state, context } = this.actions;
    if (action === 'pause') {
      const stopped = results.filter(({ outcome }) => outcome === 'applied' || outcome === 'unconfirmed');
      const common = { requestId, operator, at: context.clock.now() };
      this.actions.noteMachines();
      return state.put(
        'paused',
        stopped.map(({ id, host, pid, user, args }) => [
          processKeyOf(id),
          { processId: id, host, pid, user: user ?? '', args: args ?? '', ...common },
        ]),
      );
    }
    const freed = results.filter(
      ({ outcome }) => outcome === 'gone' || (action === 'resume' && outcome === 'applied'),
    );
    const keys = new Set(freed.map(({ id }) => processKeyOf(id)));
    state.take(
      'paused',
      state.everywhere('paused').filter(({ key }) => keys.has(key)),
    );
  }
}

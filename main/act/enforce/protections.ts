import { formatDateTime } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { processKeyOf } from '../../../shared/process';
import { cached, memoised } from '../../base/memoise';
import { policyHoldOn } from '../../cluster/policy-check/hold-automation';
import type { FleetNode } from '../../fleet/fleet';
import { type ProcessTree, ruleTreesOf } from '../../fleet/trees/rogue-trees';
import type { Process } from '../../node/model/snapshot';
import { gate, type GateRequest, type Protection } from '../../rules/gate';
import type { ReapScope } from '../reap/reap-scope';
import type { Actions } from './actions';
import { FollowedTrees } from './followed-trees';
import { furtherPoliciesOn } from './further-policies';
import { Maintenance } from './maintenance';
import { ProcessNotes } from './process-notes';
import { howLong, Reprieves } from './reprieves';
import type { Respawns } from './respawns';
import { Snoozes } from './snoozes';
import { unreachedOf } from './unreached';
import { WantedProcesses } from './wanted-processes';

export const MAY_BE_LOGIN_NODE = 'it may be on a login node; list the node under loginNodes or computeNodes';

export const ESCALATION_KEY = 'escalation';

export const warningKeyOf = (requestId: string): string => `warning ${requestId}`;

export type NodeProtections = (process: Process) => Protection[];

/** Gathers all that protects a process, from every console of the data folder, for the gate to decide on. */
export class Protections {
  readonly maintenance: Maintenance;
  readonly snoozes: Snoozes;
  readonly reprieves: Reprieves;
  readonly wanted: WantedProcesses;
  private readonly followed: FollowedTrees;
  private readonly survivors = new ProcessNotes<boolean>();
  private readonly warningsByProcess = cached(
    () => [this.actions.state.everywhere('warning')],
    () =>
      groupBy(
        this.actions.state.everywhere('warning').map(({ value }) => value),
        ({ processId }) => processKeyOf(processId),
      ),
  );
  private readonly returns = cached(
    () => [this.actions.state.everywhere('reaped')],
    () => this.respawns.tooOften(),
  );

  constructor(
    private readonly actions: Actions,
    private readonly respawns: Respawns,
  ) {
    this.followed = new FollowedTrees(actions.state);
    this.wanted = new WantedProcesses(actions);
    this.maintenance = new Maintenance(actions);
    this.snoozes = new Snoozes(actions, this.followed);
    this.reprieves = new Reprieves(actions, this.followed);
    actions.events.on('done', (_order, { results }) => {
      for (const { id, outcome } of results) {
        const found = outcome === 'survived' && actions.context.fleet.find(id);
        if (found) this.survivors.set(found.node, found.process, true);
      }
    });
  }

  /** Those that cover all of a node's processes. */
  ofNode(node: FleetNode): Protection[] {
    const mayBeLoginNode: Protection = {
      kind: 'login-node',
      key: `login-node ${node.host.name}`,
      why: MAY_BE_LOGIN_NODE,
    };
    return [...this.maintenance.on(node), ...(node.suggestedLoginNode ? [mayBeLoginNode] : [])];
  }

  /** Those that cover all of a user's processes on a node, rogue or not. */
  ofUser(node: FleetNode, user: string): Protection[] {
    return [...this.ofNode(node), ...this.mistakeAbout(node, user)];
  }

  /** For the node's current frame, and what is stored at this moment. Throws if any of that cannot be read. */
  on(node: FleetNode): NodeProtections {
    this.actions.context.machines.refresh();
    const ofNode = this.ofNode(node);
    const snoozes = [...this.snoozes.on(node)];
    const reprieves = [...this.reprieves.on(node)];
    const byPolicy = furtherPoliciesOn(this.actions.context, node);
    const warnings = this.warningsByProcess();
    const keyOf = (process: Process): string => processKeyOf(node.idOf(process));
    const warningsOf = (process: Process): Protection[] =>
      (warnings.get(keyOf(process)) ?? []).map(({ requestId, deadline }) => ({
        kind: 'warning',
        key: warningKeyOf(requestId),
        why: `its owner has been given until ${formatDateTime(deadline)}`,
      }));
    const unreached = unreachedOf(this.actions, (process: Process) => warnings.get(keyOf(process)) ?? []);
    const ofTree = memoised((tree: ProcessTree): Protection[] => [
      ...[
        ...groupBy(warnings.size > 0 ? tree.members.flatMap(warningsOf) : [], ({ key }) => key).values(),
      ].map(([warning]): Protection => ({ ...warning, kind: 'warned-tree' })),
      ...unreached(warnings.size > 0 ? tree.members : []),
      ...this.respawnOf(node, tree),
    ]);
    const ofUser = memoised((user: string) => this.mistakeAbout(node, user));
    const trees = new Map(ruleTreesOf(node).flatMap((tree) => tree.members.map((member) => [member, tree])));
    const covering = <Item>(all: [Item, Set<Process>][], process: Process): Item[] =>
      all.flatMap(([item, members]) => (members.has(process) ? [item] : []));
    return (process) => {
      const tree = trees.get(process);
      return [
        ...ofNode,
        ...byPolicy(process),
        ...covering(snoozes, process).map(({ id }): Protection => ({
          kind: 'snooze',
          key: `snooze ${id}`,
          why: 'it is snoozed',
        })),
        ...covering(reprieves, process).map((reprieve): Protection => ({
          kind: 'reprieve',
          key: `reprieve ${reprieve.id}`,
          why: `${reprieve.operator} cancelled its warning; it is spared ${howLong(reprieve)}`,
        })),
        ...warningsOf(process),
        ...(tree ? [...ofTree(tree), ...ofUser(tree.user)] : unreached([process])),
        ...this.ownOf(node, process),
      ];
    };
  }

  /** `further` adds what only the asking engine knows. */
  scopeFor(
    request: GateRequest,
    terms: Pick<ReapScope, 'overrides' | 'takesYoung'>,
    further: (node: FleetNode) => Protection[] = () => [],
  ): ReapScope {
    return {
      ...terms,
      prepare: async () => {
        const { policies } = this.actions.context;
        await policies.review();
        await policies.awaitEdit();
      },
      gateOn: (node) => {
        const [protectionsOf, more] = [this.on(node), further(node)];
        return (process) => gate(request, [...protectionsOf(process), ...more]);
      },
    };
  }

  /** Stores the present members of the protected trees, and drops what has ended. */
  follow(): void {
    this.reprieves.dropEnded();
    const standing = (): Set<string> => new Set([...this.snoozes.ids(), ...this.reprieves.ids()]);
    this.followed.forgetAllBut(standing);
    if (standing().size === 0) return;
    const nodes = [...this.actions.context.fleet.nodes.values()].filter(
      ({ state, rogues }) => state === 'live' && rogues.length > 0,
    );
    this.followed.remember(
      nodes.flatMap((node) =>
        [...this.snoozes.on(node), ...this.reprieves.on(node)].map(([{ id }, members]) => ({
          protection: id,
          node,
          members,
        })),
      ),
    );
  }

  private mistakeAbout(node: FleetNode, user: string): Protection[] {
    const why = policyHoldOn(this.actions.context.fleet, node, user);
    return why === null ? [] : [{ kind: 'policy-mistake', key: 'policy-mistake', why }];
  }

  private respawnOf(node: FleetNode, tree: ProcessTree): Protection[] {
    const times = node.snapshot && this.returns()({ node, snapshot: node.snapshot, tree });
    return times
      ? [
          {
            kind: 'respawn',
            key: 'respawn',
            why: `it has come back after ${times} reaps; remove what restarts it`,
          },
        ]
      : [];
  }

  private ownOf(node: FleetNode, process: Process): Protection[] {
    const id = node.idOf(process);
    const { verdict, reason, caution } = node.judgements.get(process) ?? {};
    const found: Protection[] = [];
    if (caution !== undefined)
      found.push({ kind: 'caution', key: `caution ${processKeyOf(id)}`, why: caution });
    if (reason === 'predates-allocation')
      found.push({ kind: reason, key: reason, why: 'its owner has an allocation here' });
    const { steps } = this.actions.context.fleet.policy.enforcement.escalation;
    if (reason === 'over-limit' && steps.length > 0)
      found.push({
        kind: 'escalation',
        key: ESCALATION_KEY,
        why: "the policy's escalation sees to its owner",
      });
    if (verdict === 'rogue' && this.survivors.get(node, process) === undefined)
      this.survivors.set(
        node,
        process,
        this.actions.pastOf(id).some(({ outcome }) => outcome === 'survived'),
      );
    if (this.survivors.get(node, process))
      found.push({ kind: 'survived', key: 'survived', why: 'it has survived KILL' });
    return found;
  }
}

import type { Outcome, ReapResult, Selection } from '../../shared/contract/reap';
import { InputError } from '../../shared/errors';
import { parseProcessId, type ProcessView } from '../../shared/process';
import type { Fleet, FleetNode } from '../fleet/fleet';
import { expandHostList } from '../inventory/hostlist';
import type { Process } from '../model/snapshot';
import { compileQuery } from '../search/query';
import { obstacleOn } from './mandate';

export interface Finding {
  id: string;
  /** Null for a process that no frame held. */
  view: ProcessView | null;
  outcome: Outcome;
  detail: string | null;
}

export interface Targets {
  idsByNode: Map<FleetNode, string[]>;
  /** Settled without a word to their node. */
  refused: Finding[];
}

export function resultOf({ id, view, outcome, detail }: Finding): ReapResult {
  const { host = '', pid = 0 } = parseProcessId(id) ?? {};
  return { id, outcome, detail, host, pid, user: view?.user ?? null, args: view?.args ?? null };
}

export function targetsOfIds(fleet: Fleet, ids: Iterable<string>): Targets {
  const targets: Targets = { idsByNode: new Map(), refused: [] };
  for (const id of new Set(ids)) {
    const identity = parseProcessId(id);
    if (!identity)
      throw new InputError(`"${id}" is not a process id; scan shows them as HOST:BOOT:PID:START`);
    const node = fleet.nodes.get(identity.host);
    const obstacle = node ? obstacleOn(node) : `${identity.host} is not one of this cluster's nodes`;
    if (!node || obstacle !== null) {
      const found = fleet.find(id);
      const view = found && found.node.view(found.process);
      targets.refused.push({ id, view, outcome: 'denied', detail: obstacle });
    } else if (node.snapshot?.facts.bootId !== identity.bootId) {
      targets.refused.push({ id, view: null, outcome: 'already-gone', detail: 'the node has restarted' });
    } else if (!targets.idsByNode.get(node)?.push(id)) {
      targets.idsByNode.set(node, [id]);
    }
  }
  return targets;
}

export function nodesNamed(fleet: Fleet, names: readonly string[]): FleetNode[] {
  return names.map((name) => {
    const node = fleet.nodes.get(name);
    if (!node) throw new InputError(`${name} is not one of this cluster's nodes`);
    return node;
  });
}

export const MAY_BE_LOGIN_NODE = 'it may be on a login node; list the node under loginNodes or computeNodes';

export function targetsOf(
  fleet: Fleet,
  selection: Selection,
  snoozedOn: (node: FleetNode) => ReadonlySet<Process>,
): Targets {
  if (selection.kind === 'ids') return targetsOfIds(fleet, selection.ids);
  const { user, job, hosts, where } = selection;
  const query = where === undefined ? null : compileQuery(where);
  const ids: string[] = [];
  const leftOut: Finding[] = [];
  for (const node of hosts === undefined ? fleet.nodes.values() : nodesNamed(fleet, expandHostList(hosts))) {
    if (node.rogues.length === 0) continue;
    const matches = query?.(node) ?? (() => true);
    const { suggestedLoginNode } = node.summary();
    const snoozed = snoozedOn(node);
    for (const process of node.rogues.filter(matches)) {
      const view = node.view(process);
      if (user !== undefined && view.user !== user && String(view.uid) !== user) continue;
      if (job !== undefined && view.job !== job) continue;
      const detail = suggestedLoginNode ? MAY_BE_LOGIN_NODE : snoozed.has(process) ? 'it is snoozed' : null;
      if (detail === null) ids.push(view.id);
      else leftOut.push({ id: view.id, view, outcome: 'spared', detail });
    }
  }
  const { idsByNode, refused } = targetsOfIds(fleet, ids);
  return { idsByNode, refused: [...refused, ...leftOut] };
}

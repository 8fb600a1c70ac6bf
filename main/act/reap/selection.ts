import type { Outcome, ReapResult, Selection } from '../../../shared/contract/reap';
import type { ProtectionKind } from '../../../shared/contract/rogues';
import { InputError } from '../../../shared/errors';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { parseProcessId, type ProcessView } from '../../../shared/process';
import { namesUser } from '../../base/names-user';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import { nodesNamed } from '../../fleet/nodes-named';
import { compileQuery } from '../../fleet/search/query';
import type { Process } from '../../node/model/snapshot';
import { obstacleOn } from './reap-scope';

export interface Finding {
  id: string;
  /** Null for a process that no frame held. */
  view: ProcessView | null;
  outcome: Outcome;
  detail: string | null;
  protection?: ProtectionKind;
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
    const node = fleet.nodeOf(identity);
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

/** The processes that meet a bulk selection's conditions, of those that `candidatesOn` gives. */
export function selectedBy(
  fleet: Fleet,
  { user, job, hosts, where }: Extract<Selection, { kind: 'rogues' }>,
  candidatesOn: (node: FleetNode) => readonly Process[],
): string[] {
  const query = where === undefined ? null : compileQuery(where);
  const nodes = hosts === undefined ? [...fleet.nodes.values()] : nodesNamed(fleet, expandHostList(hosts));
  return nodes.flatMap((node) => {
    const candidates = candidatesOn(node);
    if (candidates.length === 0) return [];
    return candidates
      .filter(query?.(node) ?? (() => true))
      .map((process) => node.view(process))
      .filter((view) => user === undefined || namesUser(user, view))
      .filter((view) => job === undefined || view.job === job)
      .map(({ id }) => id);
  });
}

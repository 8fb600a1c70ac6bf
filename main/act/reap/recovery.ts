import type { AuditEntry } from '../../../shared/contract/reap';
import { parseProcessId } from '../../../shared/process';
import type { ClusterContext } from '../../cluster/context';
import { type FleetNode, withAllProcesses } from '../../fleet/fleet';
import type { NewAuditEntry, StoredRequest } from '../audit/audit-log';
import { hasEnded } from './reap-scope';

/** The last intent for each process that has no outcome. */
export function looseEndsIn(entries: readonly AuditEntry[]): AuditEntry[] {
  const loose = new Map<string | null, AuditEntry>();
  for (const entry of entries) if (entry.event === 'intent') loose.set(entry.processId, entry);
  for (const entry of entries) if (entry.event === 'outcome') loose.delete(entry.processId);
  return [...loose.values()];
}

/** Looks at what became of a request that was cut short. Leaves out the nodes that it cannot see. Sends nothing. */
export async function investigate(
  { fleet, cluster, clock }: ClusterContext,
  request: StoredRequest,
  looseEnds: readonly AuditEntry[],
): Promise<NewAuditEntry[]> {
  const nodeOf = ({ host, processId }: AuditEntry): FleetNode | undefined => {
    const bootId = parseProcessId(processId ?? '')?.bootId ?? '';
    const node = fleet.nodeOf({ host: host ?? '', bootId });
    // Another cluster may have a node of the same name.
    const isSameBoot = node?.snapshot?.facts.bootId === bootId;
    return node?.state === 'live' && (isSameBoot || request.clusterId === cluster.id) ? node : undefined;
  };
  const refreshed = new Set<FleetNode | undefined>();
  const nodes = [...new Set(looseEnds.map(nodeOf))].filter((node) => node !== undefined);
  const findingOf = (intent: AuditEntry): NewAuditEntry[] => {
    if (!refreshed.has(nodeOf(intent)) || !nodeOf(intent)?.shows({ all: true })) return [];
    const process = fleet.find(intent.processId ?? '')?.process;
    const runs = process !== undefined && !hasEnded(process);
    const found = runs ? `still there, in state ${process.state}; nothing was sent again` : 'gone';
    return [
      {
        ...intent,
        at: clock.now(),
        event: 'outcome',
        action: request.action,
        outcome: runs ? 'unconfirmed' : 'gone',
        detail: `the request was cut short at ${intent.action}; the process was later found ${found}`,
      },
    ];
  };
  return withAllProcesses(nodes, async () => {
    await Promise.allSettled(nodes.map((node) => node.refresh().then(() => refreshed.add(node))));
    return looseEnds.flatMap(findingOf);
  });
}

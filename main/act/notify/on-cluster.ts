import type { AuditEntry } from '../../../shared/contract/reap';
import { parseProcessId } from '../../../shared/process';
import type { ClusterContext } from '../../cluster/context';

/** A reap with other TARGETS is logged under another name, though it was on these machines. */
export function isOnCluster({ cluster, fleet }: ClusterContext, entry: AuditEntry): boolean {
  if (entry.cluster === cluster.name) return true;
  const bootId = parseProcessId(entry.processId ?? '')?.bootId;
  if (bootId === undefined) return false;
  const node = fleet.nodeOf({ host: entry.host ?? '', bootId });
  return node !== null && (node.snapshot?.facts.bootId ?? bootId) === bootId;
}

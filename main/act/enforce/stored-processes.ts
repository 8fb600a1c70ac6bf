import { parseProcessId } from '../../../shared/process';
import type { ClusterContext } from '../../cluster/context';
import type { FleetNode } from '../../fleet/fleet';

/** A record of one process, which any console of the data folder may have stored. */
interface StoredProcess {
  cluster: string;
  value: { processId: string; host: string };
}

/** Gives a test of whether one of the records is the open cluster's, or may be for one of its nodes. */
export function isOnOwnNodes(
  { fleet, cluster, machines }: ClusterContext,
  records: readonly StoredProcess[],
): (record: StoredProcess) => boolean {
  const foreign = records.filter((record) => record.cluster !== cluster.id);
  const located = machines.locate(
    foreign.map((record) => ({ cluster: record.cluster, host: record.value.host, record })),
  );
  const fits = ({ snapshot }: FleetNode, { value }: StoredProcess): boolean =>
    !snapshot || snapshot.facts.bootId === parseProcessId(value.processId)?.bootId;
  const nodes = foreign.length > 0 ? [...fleet.nodes.values()] : [];
  const found = new Set(
    nodes.flatMap((node) => located(node).flatMap(({ record }) => (fits(node, record) ? [record] : []))),
  );
  return (record) => record.cluster === cluster.id || found.has(record);
}

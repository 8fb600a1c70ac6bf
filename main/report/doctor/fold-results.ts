import {
  DOCTOR_CHECKS,
  type DoctorReport,
  type DoctorResult,
  type DoctorStatus,
} from '../../../shared/contract/doctor';
import { foldHostList } from '../../../shared/hosts/hostlist';

const WORST_FIRST: DoctorStatus[] = ['failed', 'warning', 'ok'];
const CHECK_ORDER = Object.keys(DOCTOR_CHECKS);

export function foldResults(
  resultsByHost: ReadonlyMap<string, readonly DoctorResult[]>,
): Omit<DoctorReport, 'checkedAt'> {
  const counts = { ok: 0, warning: 0, failed: 0 };
  const alike = new Map<string, { result: DoctorResult; hosts: string[] }>();
  for (const [host, results] of resultsByHost) {
    counts[WORST_FIRST.find((worst) => results.some(({ status }) => status === worst)) ?? 'ok']++;
    for (const result of results) {
      const key = JSON.stringify(result);
      const group = alike.get(key) ?? { result, hosts: [] };
      group.hosts.push(host);
      alike.set(key, group);
    }
  }
  const findings = [...alike.values()]
    .map(({ result, hosts }) => ({ ...result, hosts: foldHostList(hosts), nodeCount: hosts.length }))
    .toSorted(
      (a, b) =>
        WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status) ||
        CHECK_ORDER.indexOf(a.check) - CHECK_ORDER.indexOf(b.check) ||
        b.nodeCount - a.nodeCount,
    );
  return { nodeCount: resultsByHost.size, counts, findings };
}

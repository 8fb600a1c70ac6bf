import type { DoctorResult } from '../../shared/contract/doctor';
import type { SchedulerStatus } from '../../shared/scheduler';
import type { SchedulerEvidence } from '../schedulers/evidence';
import { failed, ok, warning } from './result';

const FIXES: Record<SchedulerStatus['state'], string> = {
  pending: 'Check again in a moment.',
  unreachable: 'Check that the scheduler runs, and that the login account can use its commands.',
  stale: 'Check that the scheduler runs and answers in time.',
  partial:
    "Let the login account see every user's jobs. In Slurm, make it an operator, or relax PrivateData.",
  complete: 'If the scheduler calls the node by another name, use that name in the inventory.',
};

export function examineScheduler(
  host: string,
  { mode, testimonies }: SchedulerEvidence,
  statuses: readonly SchedulerStatus[],
): DoctorResult[] {
  if (mode === 'none') return [ok('scheduler', "none: the policy's reservations say who may be here")];
  if (mode === 'searching') return [warning('scheduler', 'still looking for one', FIXES.pending)];
  if (mode === 'undecided') {
    const fix = 'Name the scheduler in the policy file, or set `scheduler: none` and list reservations.';
    return [failed('scheduler', "none found, so users' processes are unknown", fix)];
  }
  const ownName = new RegExp(`(?<![\\w.-])${host.replaceAll(/\W/g, '\\$&')}(?![\\w-])`, 'g');
  return testimonies.map(({ label, doubt }) => {
    if (doubt === null) return ok('scheduler', `${label} answers and knows the node`);
    const state = statuses.find((status) => status.label === label)?.state ?? 'pending';
    // A doubt about the whole answer is the same for every node, even the one that it names.
    const message = state === 'complete' ? doubt.replaceAll(ownName, 'this node') : doubt;
    return failed('scheduler', message, FIXES[state]);
  });
}

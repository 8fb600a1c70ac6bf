import type { DoctorResult } from '../../../shared/contract/doctor';
import type { SchedulerStatus } from '../../../shared/scheduler';
import type { SchedulerEvidence, NodeAllocations } from '../../schedulers/evidence';
import { TESTED_AGAINST } from '../../schedulers/tested-against';
import { failed, ok, warning } from './result';

const FIXES: Record<SchedulerStatus['state'], string> = {
  pending: 'Check again in a moment.',
  unreachable: 'Check that the scheduler runs, and that the login account can use its commands.',
  stale: 'Check that the scheduler runs and answers in time.',
  partial:
    "Let the login account see every user's jobs. In Slurm, make it an operator, or relax PrivateData. In YARN, add it to yarn.admin.acl.",
  complete: 'Nothing on this node is rogue meanwhile. docs/schedulers.md lists each such case with its fix.',
};

const RENAME =
  'If the scheduler calls the node by another name, use that name in the inventory. If it is a login or head node, list it under `loginNodes`.';

function howTested({ kind, label }: NodeAllocations): DoctorResult {
  const { real, what } = TESTED_AGAINST[kind];
  const against = what.replace(/^./, (first) => first.toLowerCase());
  return ok(
    'scheduler',
    real
      ? `Rackwarden was tested against ${against}`
      : `Rackwarden was not tested against the real ${label}, only against ${against}; compare \`scan --all\` with the scheduler's own view before you reap`,
  );
}

export function examineScheduler(
  host: string,
  { mode, answers }: SchedulerEvidence,
  statuses: readonly SchedulerStatus[],
  isLoginNode = false,
): DoctorResult[] {
  if (mode === 'none') return [ok('scheduler', "none: the policy's reservations say who may be here")];
  if (mode === 'searching') return [warning('scheduler', 'still looking for one', FIXES.pending)];
  if (mode === 'undecided') {
    const fix = 'Name the scheduler in the policy file, or set `scheduler: none` and list reservations.';
    return [failed('scheduler', "none found, so users' processes are unknown", fix)];
  }
  const ownName = new RegExp(`(?<![\\w.-])${host.replaceAll(/\W/g, '\\$&')}(?![\\w-])`, 'g');
  const results = answers.map(({ label, doubt, unmatched }) => {
    if (doubt === null) return ok('scheduler', `${label} answers and knows the node`);
    if (isLoginNode && unmatched === 'unknown-node')
      return ok('scheduler', `${label} answers, and need not know a login node`);
    const state = statuses.find((status) => status.label === label)?.state ?? 'pending';
    // A doubt about the whole answer is the same for every node, even the one that it names.
    const message =
      state === 'complete'
        ? doubt.replaceAll(ownName, 'this node').replace('a node named this', 'this')
        : doubt;
    return failed('scheduler', message, unmatched ? RENAME : FIXES[state]);
  });
  return [...results, ...answers.map(howTested)];
}

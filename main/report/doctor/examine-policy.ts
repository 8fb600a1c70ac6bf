import type { DoctorResult } from '../../../shared/contract/doctor';
import { describeFinding, type PolicyCheck } from '../../../shared/contract/policy';
import { plural } from '../../../shared/format';
import { ok, warning } from './result';

const MAX_PROBLEMS = 20;

/** The policy is the cluster's, so these results are those of every node. */
export function examinePolicy({ entryCount, problems, unchecked }: PolicyCheck): DoctorResult[] {
  if (entryCount === 0) return [];
  const rest = unchecked.length > 0 ? `; ${plural(unchecked.length, 'name')} could not be checked` : '';
  if (problems.length === 0) return [ok('policy', `no entry looks mistyped${rest}`)];
  const more = problems.length - MAX_PROBLEMS;
  return [
    ...problems
      .slice(0, MAX_PROBLEMS)
      .map((problem) => warning('policy', describeFinding(problem), 'Mend or remove that entry.')),
    ...(more > 0
      ? [warning('policy', plural(more, 'more problem'), '`rackwarden policy check` lists all.')]
      : []),
  ];
}

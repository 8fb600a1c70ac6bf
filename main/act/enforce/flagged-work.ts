import type { OutsideJob } from '../../../shared/contract/rogues';
import { groupBy } from '../../../shared/group-by';
import { describeOutsideJob } from '../../../shared/outside-job';
import { endsWork, type Rule } from '../../config/policy/enforcement-settings';
import { subjectOfRule } from '../../config/policy/query/where';
import type { Fleet } from '../../fleet/fleet';
import { isNotable, workOf } from '../../fleet/outside-jobs';
import { type LocalNode, shardQuery } from '../../fleet/shard-query';
import type { Process } from '../../node/model/snapshot';
import { ownersIn } from '../../rules/owners';
import { deciderOf } from '../../rules/query/decide';
import { mention } from './events';
import { fitsKeys } from './rule-match';

/** One user's flagged processes on one node that are not rogue, and that a rule matches. */
export interface FlaggedWork extends OutsideJob {
  /** Counted from 0. */
  rule: number;
}

/** What is not rogue can be reported or limited, and never ended. */
function isForFlaggedWork(rule: Rule): boolean {
  return !endsWork(rule) && ['outside-jobs', 'flagged'].includes(subjectOfRule(rule));
}

function flaggedOn({ judgements, outsideJobs }: LocalNode, rules: readonly Rule[]): readonly Process[] {
  const namesGpus = rules.some(({ where }) =>
    where?.clauses.some(({ names }) => names.includes('foreign-gpu')),
  );
  if (!namesGpus) return outsideJobs;
  const flagged: Process[] = [];
  judgements.forEach(({ verdict, flags }, process) => {
    if (flags.length > 0 && (verdict === 'managed' || verdict === 'reserved')) flagged.push(process);
  });
  return flagged;
}

function flaggedWorkOn(node: LocalNode, rules: readonly Rule[]): FlaggedWork[] {
  const { state, snapshot } = node;
  if (state !== 'live' || !snapshot) return [];
  let free = flaggedOn(node, rules);
  return rules.flatMap((rule, index) => {
    if (free.length === 0 || !rule.where || !isForFlaggedWork(rule)) return [];
    const decide = deciderOf(rule.where.clauses, node, snapshot);
    const answers = groupBy(free, decide);
    const rest: Process[] = answers.get(false) ?? [];
    const found = [...groupBy(answers.get(true) ?? [], ownersIn(snapshot)).values()].flatMap((members) => {
      const work = workOf(node, members);
      if (isNotable(work.holdings) && fitsKeys(rule, work.lead, work.holdings, node.names))
        return { ...work, rule: index };
      for (const member of members) rest.push(member);
      return [];
    });
    free = rest;
    return found;
  });
}

export const flaggedWorkQuery = shardQuery('flaggedWork', ({ nodes }, rules: readonly Rule[]) =>
  [...nodes.values()].flatMap((node) => flaggedWorkOn(node, rules)),
);

export async function flaggedWorkIn(fleet: Fleet, rules: readonly Rule[]): Promise<FlaggedWork[]> {
  return rules.some(isForFlaggedWork) ? (await fleet.ask(flaggedWorkQuery, rules)).flat() : [];
}

export function describeFlaggedWork(work: FlaggedWork): string {
  const { lead, user, host } = work;
  return lead.flags.includes('foreign-gpu')
    ? `${mention(lead)} of ${user} on ${host}: ${lead.explanation}`
    : describeOutsideJob(work);
}

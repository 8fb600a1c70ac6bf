import { formatDuration } from '../../shared/format';
import { NOTHING_TO_SIGNAL } from '../../shared/short-lived';
import type { Judgement } from '../../shared/verdict';
import type { Policy } from '../config/policy/policy';
import type { AccountingTerms } from '../node/model/cpu-accounting';
import type { Process } from '../node/model/snapshot';
import { exemptCommandOf } from './exempt-commands';
import { hostsSessions } from './exempt-relatives';
import type { JudgingInput } from './judging';
import { judgement, type RuleContext } from './rule-context';

const LEAST_SUSTAINED_MS = 5000;
const LEAST_PAUSE_SECONDS = 10;

export function accountingTermsOf(policy: Policy, lifetime: JudgingInput['lifetime']): AccountingTerms {
  return {
    // Work whose every process lives for almost `minAge` shows only that often.
    pauseSeconds: Math.max(LEAST_PAUSE_SECONDS, (2 * policy.minAgeMs) / 1000),
    showsAtOnce: lifetime === 'once',
    standsApart(process) {
      const reason = process.judgement?.reason;
      if (reason === 'login-node') return hostsSessions(process);
      const match = reason === 'policy' ? exemptCommandOf(policy, process) : null;
      return match !== null && match.children !== true;
    },
  };
}

/** Short-lived processes that no rule has cleared are rogue once they have kept coming for `minAge`. */
export function shortLivedVerdict(
  { policy, input }: RuleContext,
  { lastedSeconds = 0, gids }: Process,
  ifSustained: Judgement,
): Judgement {
  const sustainedMs = Math.max(policy.minAgeMs, LEAST_SUSTAINED_MS);
  if (lastedSeconds * 1000 < sustainedMs) {
    const time = formatDuration(sustainedMs / 1000);
    return input.lifetime === 'once'
      ? judgement(
          'unknown',
          'unseen-history',
          `They are busy, but one look cannot show that this has lasted ${time}`,
        )
      : judgement('unknown', 'too-young', `They are not judged until they have kept coming for ${time}`);
  }
  if (ifSustained.verdict !== 'rogue') return ifSustained;
  if (policy.exempt.groups.size > 0 && gids.length === 0)
    return judgement('unknown', 'unreadable', 'Their groups are not known, and the policy may exempt one');
  const explanation = `Processes keep coming that end before they can be judged; ${ifSustained.explanation}`;
  return { ...ifSustained, explanation, caution: NOTHING_TO_SIGNAL };
}

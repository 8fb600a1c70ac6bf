import type { Judgement } from '../../shared/verdict';
import {
  accountFindings,
  accountSlipsOn,
  NO_ANSWERS,
  type AccountFindings,
  type Slip,
} from '../config/policy/account-slips';
import { asMeant } from '../config/policy/as-meant';
import { commandSlips } from '../config/policy/command-slips';
import { mayBeMeantFor } from '../config/policy/entries';
import { hostSlipsFor } from '../config/policy/host-slips';
import type { Policy } from '../config/policy/policy';
import type { Process } from '../node/model/snapshot';
import { awaiting } from './doubts';
import { cautionRelatives, mayBeReaped } from './exempt-relatives';
import type { JudgingInput, JudgingResult } from './judging';
import { judgement } from './rule-context';

export interface NodeJudgingInput extends JudgingInput {
  /** The inventory's groups, one of which a host list may name by mistake. */
  hostGroups?: readonly string[];
}

type Judge = (input: JudgingInput) => JudgingResult;

/** A slip's own verdict is found by judging with it alone, which is worth doing for a few. */
const MAX_TRIED_ALONE = 8;
const settled = new WeakMap<Policy, WeakMap<AccountFindings, Policy>>();

/** The policy with what a node's directory has made certain. The same object comes back, since caches hang on it. */
function settledPolicy({ policy, snapshot }: JudgingInput): Policy {
  const findings = accountFindings(policy, snapshot.listedNames);
  if (findings.certain.length === 0) return policy;
  const byFindings = settled.get(policy) ?? new WeakMap<AccountFindings, Policy>();
  const result = byFindings.get(findings) ?? asMeant(policy, findings.certain);
  settled.set(policy, byFindings.set(findings, result));
  return result;
}

function slipsIn(input: NodeJudgingInput, exposed: readonly Process[]): Slip[] {
  const { host, otherNames = [], hostGroups: groups, isKnownHost, policy, snapshot } = input;
  const names = [host, snapshot.facts.hostname, ...otherNames];
  return [
    ...accountSlipsOn(policy, snapshot),
    ...hostSlipsFor(policy, { names, groups, isKnownHost }).map((slip) => ({ ...slip, meant: host })),
    ...commandSlips(policy, snapshot.listedNames ?? NO_ANSWERS, exposed),
  ].filter(({ entry: { key } }) => key !== 'computeNodes' && !key.startsWith('enforcement.'));
}

/** A wider policy has more to look up, and that doubt is not the slip's. */
function isSpared(given: Judgement | undefined): boolean {
  return (
    given !== undefined &&
    !mayBeReaped(given) &&
    given.reason !== 'awaiting-evidence' &&
    given.reason !== 'unreadable'
  );
}

function doubtOf({ entry, typed, meant, isGroup, isPending }: Slip): Judgement {
  if (isPending) return awaiting(`the node to say whether it knows "${typed}", which the policy names`);
  const subject = entry.kind === 'command' ? 'this command' : isGroup ? 'the members of that group' : meant;
  return judgement('unknown', 'policy-mistake', mayBeMeantFor(entry, subject));
}

/**
 * Judges under the policy as it is written, and again as it was plainly meant. What only the second spares is
 * `unknown`, so a slip costs a reap and never someone's work.
 */
export function judgeAllowingForSlips(input: NodeJudgingInput, judge: Judge): JudgingResult {
  const written = settledPolicy(input);
  const under = (slips: readonly Slip[]): JudgingResult => {
    const policy = asMeant(written, slips);
    const result = judge({ ...input, policy });
    cautionRelatives(policy, input.snapshot, result);
    return result;
  };
  const result = under([]);
  if (written.entries.length === 0) return result;
  const exposed: Process[] = [];
  result.judgements.forEach((given, process) => mayBeReaped(given) && exposed.push(process));
  const slips = exposed.length === 0 ? [] : slipsIn(input, exposed);
  const [first] = slips;
  if (!first) return result;

  const meant = under(slips);
  const alone = new Map<Slip, JudgingResult>(slips.length === 1 ? [[first, meant]] : []);
  const causeFor = (process: Process): Slip => {
    const user = input.snapshot.userNames.get(process.uid ?? -1);
    const own = slips.filter(({ meant: name }) => name === user || name === process.args);
    const tried = [...own, ...slips].slice(0, MAX_TRIED_ALONE).find((slip) => {
      if (!alone.has(slip) && alone.size < MAX_TRIED_ALONE) alone.set(slip, under([slip]));
      return isSpared(alone.get(slip)?.judgements.get(process));
    });
    return tried ?? own[0] ?? first;
  };
  for (const process of exposed) {
    const given = meant.judgements.get(process);
    if (isSpared(given)) result.judgements.set(process, doubtOf(causeFor(process)));
    else if (given?.caution !== undefined) result.judgements.set(process, given);
  }
  const missedSince = new Map([...meant.missedSince, ...result.missedSince]);
  return { ...result, missedSince, validUntil: Math.min(result.validUntil, meant.validUntil) };
}

import { formatDuration } from '../../shared/format';
import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import { changesWithTime, fluctuates, type Where } from '../config/policy/query/where';
import { keyOf } from '../node/model/process-keys';
import type { Process } from '../node/model/snapshot';
import { awaiting, WIPED_ARGUMENTS } from './doubts';
import { withGpuFlag } from './gpu-grants';
import { type Decider, deciderOf } from './query/decide';
import { judgement, type RuleContext } from './rule-context';

/** A figure must have missed for this long before it ends an exemption. */
const LONGEST_DIP_MS = 600_000;

export const exemptionBy = ({ text }: Where): string => `The policy exempts ${text}`;

/** `exempt.where`, for the processes of one frame that nothing else has cleared. */
export class ExemptQueries {
  /** For the next frame. */
  readonly missedSince = new Map<string, number>();
  /** Those that are exempt or may be, whose relatives are therefore reaped only by their ids. */
  readonly sheltered = new Set<Process>();
  private readonly otherwise = new Map<Process, Judgement>();
  private readonly decidersOf: (where: Where) => Record<'steady' | 'growing' | 'moving', Decider>;

  constructor(private readonly context: RuleContext) {
    const { host, snapshot, input } = context;
    const node = {
      host: { name: host, groups: [] },
      names: context.hostNames,
      judgements: this.otherwise,
      originOf: input.originOf,
    };
    this.decidersOf = memoised(({ clauses }: Where) => {
      const [steady, changing] = [
        clauses.filter((c) => !changesWithTime(c)),
        clauses.filter(changesWithTime),
      ];
      return {
        steady: deciderOf(steady, node, snapshot),
        growing: deciderOf(
          changing.filter((clause) => !fluctuates(clause)),
          node,
          snapshot,
        ),
        moving: deciderOf(changing.filter(fluctuates), node, snapshot),
      };
    });
  }

  /** `exempt`, `unknown`, or null if no query spares it from the verdict that it would `otherwise` get. */
  about(process: Process, otherwise: Judgement): Judgement | null {
    const { exempt } = this.context.policy;
    if (exempt.where.length === 0) return null;
    this.otherwise.set(process, withGpuFlag(this.context, process, otherwise));
    const answers = exempt.where.flatMap((where) => this.under(where, process) ?? []);
    const given = answers.find(({ verdict }) => verdict === 'exempt') ?? answers[0] ?? null;
    if (given) this.sheltered.add(process);
    return given;
  }

  private under(where: Where, process: Process): Judgement | null {
    const { context } = this;
    const { steady, growing, moving } = this.decidersOf(where);
    const isMeant = steady(process);
    if (isMeant === false) return null;
    // Figures and logins come in with no change to the process table.
    if (isMeant === null || where.clauses.some(changesWithTime))
      context.validUntil = context.snapshot.receivedAt;
    const hasGrown = growing(process);
    if (hasGrown === false) return null;
    const holdsNow = moving(process);
    if (holdsNow === false) return this.duringDip(where, process);
    if (isMeant && hasGrown && holdsNow) return judgement('exempt', 'policy', exemptionBy(where));
    if (isMeant === null && process.args === '') return WIPED_ARGUMENTS;
    return awaiting(`what would show whether the policy's exemption of ${where.text} covers it`);
  }

  private duringDip({ text }: Where, process: Process): Judgement | null {
    const { input, snapshot } = this.context;
    const key = `${keyOf(process)} ${text}`;
    const since = input.missedSince?.get(key) ?? snapshot.receivedAt;
    this.missedSince.set(key, since);
    if (!this.context.isBefore(since + LONGEST_DIP_MS)) return null;
    const longest = formatDuration(LONGEST_DIP_MS / 1000);
    const explanation = `The policy exempts ${text}, which does not hold now; it is judged once that has been so for ${longest}`;
    return judgement('unknown', 'unseen-history', explanation);
  }
}

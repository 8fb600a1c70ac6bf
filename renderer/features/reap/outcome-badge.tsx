import {
  BellRing,
  Check,
  CircleQuestionMark,
  Ban,
  type LucideIcon,
  ShieldCheck,
  TriangleAlert,
} from 'lucide-react';
import type { ReactElement } from 'react';
import { type Outcome, OUTCOMES, type ReapResult } from '../../../shared/contract/reap';
import { formatCount } from '../../../shared/format';
import { Badge } from '../../ui/badge';
import type { Tone } from '../../ui/tone';

/** From the outcome that most needs attention to the one that needs least. */
const LOOKS: Record<Outcome, { tone: Tone; icon: LucideIcon }> = {
  survived: { tone: 'danger', icon: TriangleAlert },
  unconfirmed: { tone: 'warning', icon: CircleQuestionMark },
  denied: { tone: 'warning', icon: Ban },
  spared: { tone: 'accent', icon: ShieldCheck },
  warned: { tone: 'accent', icon: BellRing },
  applied: { tone: 'ok', icon: Check },
  gone: { tone: 'ok', icon: Check },
  'already-gone': { tone: 'neutral', icon: Check },
};
const BY_CONCERN = OUTCOMES.toSorted((a, b) => Object.keys(LOOKS).indexOf(a) - Object.keys(LOOKS).indexOf(b));

export function tally(results: readonly ReapResult[]): { outcome: Outcome; count: number }[] {
  return BY_CONCERN.map((outcome) => ({
    outcome,
    count: results.filter((result) => result.outcome === outcome).length,
  })).filter(({ count }) => count > 0);
}

export function OutcomeBadge({ outcome, count }: { outcome: Outcome; count?: number }): ReactElement {
  const word = outcome.replace('-', ' ');
  return <Badge {...LOOKS[outcome]}>{count === undefined ? word : `${formatCount(count)} ${word}`}</Badge>;
}

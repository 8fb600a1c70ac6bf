import type { Coverage } from './contract/route';
import { formatDateTime } from './format';

const BY_CONCERN: Coverage['known'][] = ['old', 'none', 'part', 'all'];

export function wholeAt(at: number): Coverage {
  return { at, known: 'all', asOf: null, gaps: [] };
}

/** Of figures that rest on several sources. */
export function joinCoverage(first: Coverage, ...others: Coverage[]): Coverage {
  const parts = [first, ...others];
  const times = parts.flatMap(({ asOf }) => asOf ?? []);
  const worst = BY_CONCERN.find((known) => parts.some((part) => part.known === known)) ?? 'all';
  return {
    at: first.at,
    known: worst === 'none' && parts.some(({ known }) => known !== 'none') ? 'part' : worst,
    asOf: times.length > 0 ? Math.min(...times) : null,
    gaps: [...new Set(parts.flatMap(({ gaps }) => gaps))],
  };
}

/** "As of 2027-01-31 14:02:09: Slurm does not answer". Empty if nothing is old or missing. */
export function describeKnown({ asOf, gaps }: Coverage): string {
  return `${asOf === null ? '' : `As of ${formatDateTime(asOf)}: `}${gaps.join('; ')}`;
}

import { Clock, EyeOff } from 'lucide-react';
import { createContext, type ReactElement, type ReactNode, useContext, useMemo } from 'react';
import type { Coverage } from '../../shared/contract/route';
import { describeKnown, joinCoverage, wholeAt } from '../../shared/reply-coverage';
import type { Query } from '../client/use-query';

const WHOLE = wholeAt(0);

/** `outer` is what holds for everything within, such as a lost engine. */
const Known = createContext({ own: WHOLE, outer: WHOLE });

/** What the figures around the component rest on. Tables, tiles, charts, empty states and exports all ask. */
export function useKnown(): Coverage {
  return useContext(Known).own;
}

interface SourcedProps {
  query: Pick<Query<unknown>, 'coverage' | 'stale' | 'error'>;
  /** False where only the engine's silence matters. */
  ownGaps?: boolean;
  children: ReactNode;
}

/** Says that what is within shows this query's data. */
export function Sourced({
  query: { coverage = WHOLE, stale },
  ownGaps = true,
  children,
}: SourcedProps): ReactElement {
  const { outer } = useContext(Known);
  const lost: Coverage = stale
    ? { ...WHOLE, known: 'old', asOf: coverage.at || null, gaps: ['the engine does not answer'] }
    : WHOLE;
  const parts = [outer, lost, ...(ownGaps ? [coverage] : [])].filter(({ known }) => known !== 'all');
  // Each reply has a time of its own, which must not redraw all that is within.
  const text = JSON.stringify(parts.map((part) => ({ ...part, at: 0 })));
  const value = useMemo(() => {
    const [first = WHOLE, ...others] = JSON.parse(text) as Coverage[];
    const own = joinCoverage(first, ...others);
    return { own, outer: ownGaps ? outer : own };
  }, [text, outer, ownGaps]);
  return <Known value={value}>{children}</Known>;
}

/** Nothing while all is current and in sight. */
export function KnownNote(): ReactElement | null {
  const coverage = useKnown();
  if (coverage.known === 'all') return null;
  const text = describeKnown(coverage);
  return (
    <p className="known-note row small" data-known={coverage.known} title={text}>
      {coverage.known === 'old' ? <Clock /> : <EyeOff />}
      <span className="truncate">{text}</span>
    </p>
  );
}

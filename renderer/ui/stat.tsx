import type { ReactElement, ReactNode } from 'react';
import { KnownNote, useKnown } from './known';
import './stat.css';
import type { Tone } from './tone';

interface StatProps {
  label: string;
  value: ReactNode;
  hint?: ReactNode;
  tone?: Tone;
}

export function Stat({ label, value, hint, tone }: StatProps): ReactElement {
  return (
    <div className="stat">
      <dt>{label}</dt>
      <dd className="stat-value truncate" data-tone={tone}>
        {value}
      </dd>
      {hint !== undefined && <dd className="muted small">{hint}</dd>}
    </div>
  );
}

export function StatRow({ children }: { children: ReactNode }): ReactElement {
  return (
    <div className="stat-tiles" data-known={useKnown().known}>
      <dl className="stat-row">{children}</dl>
      <KnownNote />
    </div>
  );
}

interface MeterProps {
  value: number | null;
  max: number | null;
  tone?: Tone;
  /** The figure in words; the bar only illustrates it. */
  children: ReactNode;
}

export function Meter({ value, max, tone = 'accent', children }: MeterProps): ReactElement {
  return (
    <span className="meter">
      <span className="truncate">{children}</span>
      <span className="meter-track" data-tone={tone}>
        {value !== null && max !== null && max > 0 && (
          <span style={{ width: `${Math.min(100, (100 * value) / max)}%` }} />
        )}
      </span>
    </span>
  );
}

/** Labelled facts, one a line. Those with nothing to say are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactElement {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value !== null && value !== undefined && value !== false && value !== '')
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

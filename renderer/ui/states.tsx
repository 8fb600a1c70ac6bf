import { Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import type { Query } from '../client/use-query';
import './states.css';
import type { Tone } from './tone';

interface EmptyStateProps {
  icon?: LucideIcon;
  tone?: Tone;
  title: string;
  /** What to do next. */
  children: ReactNode;
  action?: ReactNode;
}

export function EmptyState({
  icon: Icon = Info,
  tone = 'neutral',
  title,
  children,
  action,
}: EmptyStateProps): ReactElement {
  return (
    <div className="state">
      <span className="state-icon" data-tone={tone}>
        <Icon />
      </span>
      <strong>{title}</strong>
      <p className="muted">{children}</p>
      {action}
    </div>
  );
}

export function Loading({ children = 'Loading…' }: { children?: ReactNode }): ReactElement {
  return (
    <output className="state muted">
      <LoaderCircle className="spin" />
      {children}
    </output>
  );
}

interface CalloutProps {
  tone?: Tone;
  icon?: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}

export function Callout({
  tone = 'warning',
  icon: Icon = TriangleAlert,
  action,
  children,
}: CalloutProps): ReactElement {
  return (
    <div className="callout" data-tone={tone}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

export function Failure({ message }: { message: string | null }): ReactElement | null {
  if (message === null) return null;
  return (
    <div role="alert">
      <Callout>{message}</Callout>
    </div>
  );
}

interface LoadedProps<Data> {
  query: Query<Data>;
  children: (data: Data) => ReactNode;
}

/** Shows a query's data, or that it is loading or has failed. Stale data loses its colour. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactElement {
  if (query.data !== undefined)
    return (
      <div className="loaded" data-stale={query.stale}>
        {children(query.data)}
      </div>
    );
  if (query.error === null) return <Loading />;
  return (
    <EmptyState icon={TriangleAlert} tone="warning" title={query.error}>
      This view keeps asking, and fills in by itself once it gets an answer.
    </EmptyState>
  );
}

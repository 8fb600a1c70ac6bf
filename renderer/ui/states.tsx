import { CircleQuestionMark, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import { createContext, type ReactElement, type ReactNode, useContext } from 'react';
import { describeKnown } from '../../shared/reply-coverage';
import type { Query } from '../client/use-query';
import { Sourced, useKnown } from './known';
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

/** True in a table with no rows, where "there is none" holds only if everything was in sight. An empty state with
 * another tone than the usual or `ok` makes no such claim. */
export const InEmptyTable = createContext(false);

const UNSURE = { part: 'None in sight; the rest is not known', old: 'Not known now', none: 'Not known' };

export function EmptyState(props: EmptyStateProps): ReactElement {
  const coverage = useKnown();
  const isClaim = useContext(InEmptyTable) && (props.tone === undefined || props.tone === 'ok');
  const {
    icon: Icon = Info,
    tone = 'neutral',
    title,
    children,
    action,
  }: EmptyStateProps = isClaim && coverage.known !== 'all'
    ? {
        icon: CircleQuestionMark,
        title: UNSURE[coverage.known],
        children: (
          <>
            {describeKnown(coverage)}. {coverage.known === 'part' && props.tone !== 'ok' && props.children}
          </>
        ),
      }
    : props;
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

/** For the foot of a dialog whose request is under way. */
export function Working({ children }: { children: ReactNode }): ReactElement {
  return (
    <output className="row grow muted">
      <LoaderCircle className="spin" />
      Working… {children}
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

/** Shows a query's data, or that it is loading or has failed. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactElement {
  if (query.data !== undefined)
    return (
      <div className="loaded">
        <Sourced query={query}>{children(query.data)}</Sourced>
      </div>
    );
  if (query.error === null) return <Loading />;
  return (
    <EmptyState icon={TriangleAlert} tone="warning" title={query.error}>
      This view keeps asking, and fills in by itself once it gets an answer.
    </EmptyState>
  );
}

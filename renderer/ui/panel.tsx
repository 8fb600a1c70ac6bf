import { clsx } from 'clsx';
import { ArrowLeft } from 'lucide-react';
import { type ReactElement, type ReactNode, useId } from 'react';
import { IconButton } from './button';
import { useKnown } from './known';
import './panel.css';

interface PanelProps {
  title: string;
  hint?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table or a list that reaches the edges. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, hint, actions, flush, className, children }: PanelProps): ReactElement {
  const titleId = useId();
  return (
    <section className={clsx('panel', className)} aria-labelledby={titleId} data-known={useKnown().known}>
      <header className="row">
        <h2 id={titleId} className="truncate">
          {title}
        </h2>
        <span className="muted small truncate grow">{hint}</span>
        {actions}
      </header>
      <div className="panel-body" data-flush={flush}>
        {children}
      </div>
    </section>
  );
}

interface PageProps {
  title: string;
  subtitle?: ReactNode;
  actions?: ReactNode;
  /** The list that this page is an entry of. */
  parent?: { title: string; open: () => void };
  children: ReactNode;
}

/** A screen's frame. Its body is a column that scrolls; a child with the class `grow` takes what is left. */
export function Page({ title, subtitle, actions, parent, children }: PageProps): ReactElement {
  return (
    <div className="page">
      <header className="row">
        {parent && <IconButton icon={ArrowLeft} label={`Back to ${parent.title}`} onClick={parent.open} />}
        <h1 className="truncate">{title}</h1>
        <div className="row grow muted page-subtitle">{subtitle}</div>
        {actions}
      </header>
      <div className="page-body stack">{children}</div>
    </div>
  );
}

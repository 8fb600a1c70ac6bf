import { X } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { printable } from '../../shared/format';
import { useCommands } from '../state/commands';
import { IconButton } from './button';
import './detail-pane.css';

interface DetailPaneProps {
  heading: ReactNode;
  actions?: ReactNode;
  onClose: () => void;
  /** One child a column. */
  children: ReactNode;
}

/** Below its table and of a fixed height, so that selecting a row moves no row and no column. */
export function DetailPane({ heading, actions, onClose, children }: DetailPaneProps): ReactElement {
  useCommands('Table', [{ id: 'details.close', title: 'Close the details', keys: ['Escape'], run: onClose }]);
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so the keyboard must reach it.
    <section className="panel detail-pane" aria-label="Details" tabIndex={0}>
      <header className="row">
        <h2 className="row grow">{heading}</h2>
        {actions}
        <IconButton icon={X} label="Close the details" onClick={onClose} />
      </header>
      <div className="detail-columns">{children}</div>
    </section>
  );
}

/** A whole command line from a node, with any control character spelled out. */
export function CommandLine({ args }: { args: string }): ReactElement {
  return <code className="command-line">{printable(args)}</code>;
}

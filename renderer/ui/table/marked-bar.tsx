import type { ReactElement, ReactNode } from 'react';
import { formatCount } from '../../../shared/format';
import { useCommands } from '../../state/commands';
import { Button } from '../button';

interface MarkedBarProps {
  count: number;
  onClear: () => void;
  /** The buttons that act on the marked rows. */
  children?: ReactNode;
}

export function MarkedBar({ count, onClear, children }: MarkedBarProps): ReactElement | null {
  useCommands('Table', [{ id: 'marks.clear', title: 'Unmark all', keys: ['U'], run: onClear }], count > 0);
  if (count === 0) return null;
  return (
    <>
      <span className="grow" />
      <span className="muted truncate">{formatCount(count)} marked</span>
      {children}
      <Button variant="ghost" onClick={onClear}>
        Unmark
      </Button>
    </>
  );
}

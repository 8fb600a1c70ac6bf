import { ChevronDown, ChevronRight } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { printable } from '../../../shared/format';

const INDENT = 12;
/** Deeper rows share one indent, or a long chain would push its own text out of sight. */
const DEEPEST = 12;

interface TreeCellProps {
  depth: number;
  /** Absent for a leaf. */
  branch?: { open: boolean; toggle: () => void };
  text: string;
  /** The whole of a text that was shortened. */
  title?: string;
  muted?: boolean;
  children?: ReactNode;
}

export function TreeCell({
  depth,
  branch,
  text,
  title = text,
  muted,
  children,
}: TreeCellProps): ReactElement {
  return (
    <>
      <span className="twisty" style={{ marginLeft: Math.min(depth, DEEPEST) * INDENT }}>
        {branch && (
          <button
            type="button"
            tabIndex={-1}
            aria-label={branch.open ? 'Collapse' : 'Expand'}
            onClick={branch.toggle}
          >
            {branch.open ? <ChevronDown /> : <ChevronRight />}
          </button>
        )}
      </span>
      <code className={muted ? 'truncate muted' : 'truncate'} title={printable(title)}>
        {printable(text)}
      </code>
      {children}
    </>
  );
}

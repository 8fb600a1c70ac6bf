import { type ReactElement, useState } from 'react';
import type { Notice } from '../../../shared/contract/session';
import { printable } from '../../../shared/format';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/states';
import './policy.css';

const SHOWN_AT_FIRST = 2;

export function PolicyProblemsBanner({ problems }: { problems: readonly Notice[] }): ReactElement | null {
  const [isOpen, setOpen] = useState(false);
  if (problems.length === 0) return null;
  const shown = isOpen ? problems : problems.slice(0, SHOWN_AT_FIRST);
  return (
    <Callout
      action={
        problems.length > SHOWN_AT_FIRST && (
          <Button small aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Show fewer' : `Show ${problems.length - SHOWN_AT_FIRST} more`}
          </Button>
        )
      }
    >
      <strong>The policy does not do all that it says.</strong>
      <ul className="policy-problems">
        {shown.map(({ key, message }) => (
          <li key={key}>{printable(message)}</li>
        ))}
      </ul>
    </Callout>
  );
}

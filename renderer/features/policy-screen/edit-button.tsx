import type { ReactElement, ReactNode } from 'react';
import { useReadOnly } from '../../client/use-session';
import { openDialog } from '../../state/dialog';
import { Button } from '../../ui/button';

/** Opens a dialog that edits the policy. A read-only console has it disabled. */
export function EditButton({
  dialog,
  disabled,
  children,
}: {
  dialog: ReactElement;
  disabled?: boolean;
  children: ReactNode;
}): ReactElement {
  return (
    <Button small disabled={useReadOnly() || disabled} onClick={() => openDialog(dialog)}>
      {children}
    </Button>
  );
}

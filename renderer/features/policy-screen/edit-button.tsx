import type { ReactElement, ReactNode } from 'react';
import { openDialog } from '../../state/dialog';
import { RouteButton } from '../../ui/action-button';

/** Opens a dialog that edits the policy. */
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
    <RouteButton route="policy.apply" small disabled={disabled} onClick={() => openDialog(dialog)}>
      {children}
    </RouteButton>
  );
}

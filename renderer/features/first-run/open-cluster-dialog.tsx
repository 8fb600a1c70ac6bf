import type { ReactElement } from 'react';
import { closeDialog } from '../../state/dialog';
import { Dialog } from '../../ui/dialog';
import { useClusterForm } from './cluster-form';

export function OpenClusterDialog(): ReactElement {
  const { fields, submitButton, submit } = useClusterForm();
  return (
    <Dialog
      title="Open a cluster"
      onClose={closeDialog}
      onSubmit={() => void submit().then((opened) => opened && closeDialog())}
      footer={submitButton}
    >
      {fields}
    </Dialog>
  );
}

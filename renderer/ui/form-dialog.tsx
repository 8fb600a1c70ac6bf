import { type ReactElement, type ReactNode, useState } from 'react';
import { closeDialog } from '../state/dialog';
import { showToast } from '../state/toasts';
import { Button } from './button';
import { Dialog } from './dialog';
import { Failure, Working } from './states';
import { useIsShown } from './use-is-shown';

interface FormDialogProps {
  title: string;
  wide?: boolean;
  submitLabel: string;
  ready: boolean;
  /** Resolves with the cause of a failure, which keeps the dialog and what was typed; null closes it. */
  submit: () => Promise<string | null>;
  children: ReactNode;
}

/** For `openDialog`: some fields, Cancel, and one button that acts. */
export function FormDialog({
  title,
  wide,
  submitLabel,
  ready,
  submit,
  children,
}: FormDialogProps): ReactElement {
  const [pending, setPending] = useState(false);
  const [failure, setFailure] = useState<string | null>(null);
  const isShown = useIsShown();
  async function onSubmit(): Promise<void> {
    setPending(true);
    const cause = await submit();
    setPending(false);
    setFailure(cause);
    if (!isShown()) showToast(cause === null ? 'ok' : 'warning', `${title}: ${cause ?? 'done'}`);
    else if (cause === null) closeDialog();
  }
  return (
    <Dialog
      title={title}
      wide={wide}
      onClose={closeDialog}
      onSubmit={() => void onSubmit()}
      footer={
        <>
          {pending && <Working>It cannot be called back now.</Working>}
          <Button onClick={closeDialog}>{pending ? 'Hide' : 'Cancel'}</Button>
          <Button type="submit" variant="primary" data-focus-last disabled={!ready || pending}>
            {submitLabel}
          </Button>
        </>
      }
    >
      {children}
      <Failure message={failure} />
    </Dialog>
  );
}

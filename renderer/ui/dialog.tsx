import { X } from 'lucide-react';
import { createContext, type ReactElement, type ReactNode, useLayoutEffect, useRef } from 'react';
import { IconButton } from './button';
import './dialog.css';

interface ModalProps {
  label: string;
  className: string;
  onClose: () => void;
  children: ReactNode;
}

export const InDialog = createContext(false);

/** Open for as long as it is mounted. The browser traps focus in it and gives focus back afterwards. */
export function Modal({ label, className, onClose, children }: ModalProps): ReactElement {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    const first = (selector: string): HTMLElement | null | undefined =>
      dialog?.querySelector<HTMLElement>(selector);
    (
      first('[data-autofocus]') ??
      first('select, input:not([type=checkbox]), [aria-pressed=true]') ??
      first('[data-focus-last]')
    )?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} className={className} aria-label={label} onCancel={onClose}>
      <InDialog value>{children}</InDialog>
    </dialog>
  );
}

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  /** Called by the footer's button of type `submit`, or by Enter in a field. */
  onSubmit?: () => void;
  footer?: ReactNode;
  children: ReactNode;
}

export function Dialog({ title, wide, onClose, onSubmit, footer, children }: DialogProps): ReactElement {
  return (
    <Modal label={title} className={wide ? 'dialog wide' : 'dialog'} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit?.();
        }}
      >
        <header className="row">
          <h2 className="truncate grow">{title}</h2>
          <IconButton icon={X} label="Close" onClick={onClose} />
        </header>
        <div className="dialog-body stack">{children}</div>
        {footer !== undefined && <footer className="row">{footer}</footer>}
      </form>
    </Modal>
  );
}

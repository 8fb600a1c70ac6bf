import { Copy } from 'lucide-react';
import type { ReactElement } from 'react';
import { showToast } from '../state/toasts';
import { Button } from './button';
import './plain-text.css';

/** Text as it would stand in a mail or a ticket. */
export function PlainText({ children }: { children: string }): ReactElement {
  return <pre className="plain-text">{children}</pre>;
}

export function CopyButton({ text, children }: { text: string; children: string }): ReactElement {
  // A page that is not served over TLS has no clipboard at all.
  const copy = async (): Promise<void> => navigator.clipboard.writeText(text);
  const onClick = (): void =>
    void copy().then(
      () => showToast('ok', 'It is copied.'),
      () => showToast('warning', 'It could not be copied. Select the text, and copy it by hand.'),
    );
  return (
    <Button small icon={Copy} onClick={onClick}>
      {children}
    </Button>
  );
}

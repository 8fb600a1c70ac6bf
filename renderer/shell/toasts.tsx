import { CircleCheck, TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import { ReapTray } from '../features/reap/reap-tray';
import { useToasts } from '../state/toasts';

export function Toasts(): ReactElement {
  const toasts = useToasts();
  return (
    <section className="toasts stack tight" aria-label="Messages" aria-live="polite">
      <ReapTray />
      {toasts.map(({ tone, message }, index) => (
        <div key={index} className="row" data-tone={tone}>
          {tone === 'ok' ? <CircleCheck className="toned" /> : <TriangleAlert className="toned" />}
          {message}
        </div>
      ))}
    </section>
  );
}

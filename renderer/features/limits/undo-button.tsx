import type { ReactElement } from 'react';
import type { InCluster } from '../../../shared/in-cluster';
import { useSend } from '../../client/send';
import { showToast } from '../../state/toasts';
import { RouteButton } from '../../ui/action-button';

interface UndoButtonProps extends InCluster {
  user: string;
  /** With a node it lifts the limits there, and without it forgives. */
  host?: string;
}

export function UndoButton({ user, host, cluster }: UndoButtonProps): ReactElement {
  const route = host === undefined ? 'limits.forgive' : 'limits.lift';
  const { send, pending } = useSend(route);
  async function undo(): Promise<void> {
    const reply = await send({ user, cluster, ...(host !== undefined && { hosts: [host] }) });
    if (!reply.ok) return showToast('warning', reply.message);
    const lines = reply.value.map((result) => `${result.host}: ${result.detail}`);
    showToast(
      reply.value.every(({ outcome }) => outcome === 'lifted') ? 'ok' : 'warning',
      [host === undefined ? `${user} is forgiven` : `Lifting the limit on ${user}`, ...lines].join('. '),
    );
  }
  return (
    <RouteButton small route={route} cluster={cluster} disabled={pending} onClick={() => void undo()}>
      {host === undefined ? 'Forgive' : 'Lift'}
    </RouteButton>
  );
}

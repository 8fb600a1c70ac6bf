import { ChevronsUpDown, LogOut, Plus, Server } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Session } from '../../shared/contract/session';
import { sendOrWarn } from '../client/send';
import { OpenClusterDialog } from '../features/first-run/open-cluster-dialog';
import { useCommands } from '../state/commands';
import { openDialog } from '../state/dialog';
import logo from '../ui/logo.svg';
import { Menu } from '../ui/menu';

export function ClusterSwitcher({
  session: { cluster, saved, fixedCluster },
}: {
  session: Session;
}): ReactElement {
  const commands = [
    ...saved
      .filter(({ id }) => id !== cluster?.id)
      .map(({ id, name }) => ({
        id: `cluster.switch.${id}`,
        title: `Switch to ${name}`,
        icon: Server,
        run: () => void sendOrWarn('session.open', { cluster: id }),
      })),
    {
      id: 'cluster.open',
      title: 'Open another cluster…',
      icon: Plus,
      run: () => openDialog(<OpenClusterDialog />),
    },
    {
      id: 'cluster.close',
      title: 'Close this cluster',
      icon: LogOut,
      run: () => void sendOrWarn('session.close', {}),
    },
  ];
  useCommands('Cluster', commands, !fixedCluster);
  const identity = (
    <>
      <img src={logo} alt="" width={26} height={26} />
      <span className="grow">
        <strong className="truncate" title={cluster?.name}>
          {cluster?.name.replace(' (simulated)', '')}
        </strong>
        <span className="muted small">{cluster?.simulated ? 'Simulated cluster' : 'Rackwarden'}</span>
      </span>
    </>
  );
  if (fixedCluster) return <div className="switcher row">{identity}</div>;
  return (
    <Menu
      items={commands}
      trigger={(props) => (
        <button type="button" className="switcher row" title="Switch cluster" {...props}>
          {identity}
          <ChevronsUpDown className="muted" />
        </button>
      )}
    />
  );
}

import { Boxes, ChevronsUpDown, LogOut, Plus, Server } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Session } from '../../shared/contract/session';
import { plural } from '../../shared/format';
import { sendOrWarn } from '../client/send';
import { useShowsAllClusters } from '../client/use-session';
import { OpenClusterDialog } from '../features/first-run/open-cluster-dialog';
import { useNavigation } from '../state/address-bar';
import { useCommands } from '../state/commands';
import { openDialog } from '../state/dialog';
import { showCluster, useViewedCluster } from '../state/navigation';
import logo from '../ui/logo.svg';
import { Menu } from '../ui/menu';

export function ClusterSwitcher({
  session: { cluster, clusters, saved, fixedCluster },
}: {
  session: Session;
}): ReactElement {
  const viewed = useViewedCluster();
  const showsAll = useShowsAllClusters();
  const screen = useNavigation(({ place }) => place.screen);
  const views = (clusters ? [undefined, ...clusters] : [])
    .filter((name) => name !== viewed)
    .map((name) => ({
      id: `cluster.show.${name ?? ''}`,
      title: `Show ${name ?? 'all clusters'}`,
      icon: name === undefined ? Boxes : Server,
      run: () => showCluster(name, name === undefined ? 'overview' : screen),
    }));
  const openAll = {
    id: 'cluster.all',
    title: 'Open all clusters',
    icon: Boxes,
    run: () => void sendOrWarn('session.open', { allClusters: true }),
  };
  const switches = [
    ...(!clusters && saved.filter(({ site }) => site).length > 1 ? [openAll] : []),
    ...saved
      .filter(({ id, site }) => (clusters ? !site : id !== cluster?.id))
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
      title: clusters ? 'Close these clusters' : 'Close this cluster',
      icon: LogOut,
      run: () => void sendOrWarn('session.close', {}),
    },
  ];
  const commands = [...views, ...(fixedCluster ? [] : switches)];
  useCommands('Cluster', commands);
  const name = showsAll ? 'All clusters' : (viewed ?? cluster?.name);
  const kind = showsAll
    ? plural(clusters?.length ?? 0, 'cluster')
    : cluster?.simulated
      ? 'Simulated cluster'
      : 'Rackwarden';
  const identity = (
    <>
      <img src={logo} alt="" width={26} height={26} />
      <span className="grow">
        <strong className="truncate" title={name}>
          {name?.replace(' (simulated)', '')}
        </strong>
        <span className="muted small">{kind}</span>
      </span>
    </>
  );
  if (commands.length === 0) return <div className="switcher row">{identity}</div>;
  return (
    <Menu
      items={commands}
      trigger={
        <button type="button" className="switcher row" title="Switch cluster">
          {identity}
          <ChevronsUpDown className="muted" />
        </button>
      }
    />
  );
}

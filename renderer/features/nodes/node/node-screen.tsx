import { OctagonAlert } from 'lucide-react';
import { type ReactElement, useEffect } from 'react';
import type { NodeDetail } from '../../../../shared/contract/fleet';
import { plural } from '../../../../shared/format';
import { useQuery } from '../../../client/use-query';
import { useReadOnly } from '../../../client/use-session';
import { setChoices, useChoice } from '../../../state/choices';
import { useCommands } from '../../../state/commands';
import { navigate, useSelection } from '../../../state/navigation';
import { useTime } from '../../../state/time';
import { Badge, NodeStateBadge } from '../../../ui/badge';
import { Segmented } from '../../../ui/fields';
import { Page } from '../../../ui/panel';
import { EmptyState, Loaded } from '../../../ui/states';
import { NodeInThePast } from '../../history/node-in-the-past';
import { RangePicker } from '../../history/range-picker';
import { TimeBar } from '../../history/time-bar';
import { obstacleOnNode } from '../../reap/obstacle';
import { NodeActions } from '../node-actions';
import { placesOf } from '../node-columns';
import { ContainerCharts } from './container-charts';
import { ContainerTable } from './container-table';
import { JobTable } from './job-table';
import { NodeFindings } from './node-findings';
import { NodeNotices } from './node-notices';
import { NodeProcesses, prefetchProcesses } from './node-processes';
import { NodeUsage } from './node-usage';
import './node.css';
import { UserTable } from './user-table';

const TABS = ['Processes', 'Containers', 'Users', 'Jobs'] as const;
type Tab = (typeof TABS)[number];

function LiveNode({ detail, stale, tab }: { detail: NodeDetail; stale: boolean; tab: Tab }): ReactElement {
  const { summary, containers, jobs } = detail;
  const readOnly = useReadOnly();
  const selection = useSelection();
  const ofSchedulers = useQuery(
    'dashboard.jobs',
    { user: '', limit: 0 },
    { enabled: tab === 'Jobs', intervalMs: 2000 },
  );
  const alone = containers.filter(({ id }) => tab === 'Containers' && id === selection);
  return (
    <>
      <NodeNotices detail={detail} />
      {summary.sampledAt !== null && <NodeFindings summary={summary} stale={stale} />}
      {summary.sampledAt !== null && (
        <div className={summary.state === 'live' ? 'node-figures' : 'node-figures stale'}>
          <NodeUsage detail={detail} />
          <ContainerCharts
            host={summary.name}
            containers={alone.length > 0 ? alone : containers}
            sampledAt={summary.sampledAt}
          />
        </div>
      )}
      {tab === 'Processes' && (
        <NodeProcesses host={summary.name} obstacle={obstacleOnNode(summary, { readOnly, stale })} />
      )}
      {tab === 'Containers' && <ContainerTable containers={containers} />}
      {tab === 'Users' && <UserTable host={summary.name} />}
      {tab === 'Jobs' && <Loaded query={ofSchedulers}>{() => <JobTable jobs={jobs} />}</Loaded>}
    </>
  );
}

export function NodeScreen({ host }: { host: string }): ReactElement {
  // Asked first, so that the screen's first drawing has its rows.
  useEffect(() => prefetchProcesses(host), [host]);
  const node = useQuery('fleet.node', { name: host });
  const [tab] = useChoice('tab', TABS);
  // The filter and the order are the last tab's.
  const setTab = (next: Tab): void => {
    if (next !== tab) setChoices({ tab: next.toLowerCase(), q: undefined, sort: undefined });
  };
  useCommands(
    'Node',
    TABS.map((name, index) => ({
      id: `node.tab.${name}`,
      title: `Show its ${name.toLowerCase()}`,
      keys: [`${index + 1}`],
      run: () => setTab(name),
    })),
  );
  const cursor = useTime((time) => time.cursor);
  const summary = cursor === null ? node.data?.summary : undefined;
  return (
    <Page
      title={host}
      parent={{ title: 'Nodes', open: () => navigate('nodes', null, host) }}
      subtitle={
        summary && (
          <>
            <NodeStateBadge state={node.stale && summary.state === 'live' ? 'stale' : summary.state} />
            {summary.counts.rogue > 0 && (
              <button
                type="button"
                title="List only these"
                onClick={() => setChoices({ tab: undefined, q: 'verdict:rogue' })}
              >
                <Badge tone="danger" icon={OctagonAlert}>
                  {plural(summary.counts.rogue, 'rogue')}
                </Badge>
              </button>
            )}
            <span className="truncate">{placesOf(summary)}</span>
          </>
        )
      }
      actions={
        cursor !== null ? (
          <RangePicker />
        ) : (
          <>
            <Segmented
              label="Show"
              value={tab}
              options={TABS.map((value) => ({ value, label: value }))}
              onChange={setTab}
            />
            {summary && <NodeActions nodes={[summary]} />}
          </>
        )
      }
    >
      {cursor !== null ? (
        <NodeInThePast host={host} at={cursor} />
      ) : (
        <Loaded query={node}>
          {(detail) =>
            detail ? (
              <LiveNode detail={detail} stale={node.stale} tab={tab} />
            ) : (
              <EmptyState title={`${host} is not in this cluster`}>
                It may have left the inventory. Go back to the list of nodes.
              </EmptyState>
            )
          }
        </Loaded>
      )}
      <TimeBar />
    </Page>
  );
}

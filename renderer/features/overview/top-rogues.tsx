import type { ReactElement } from 'react';
import { formatBytes, formatCount, formatDecimal, plural, printable } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { navigate } from '../../state/navigation';
import { useTime } from '../../state/time';
import { Link } from '../../ui/button';
import { Panel } from '../../ui/panel';
import { EmptyState, Loaded } from '../../ui/states';

const SHOWN = 16;

interface Entry {
  key: string;
  command: string;
  user: string;
  hosts: string;
  figure: string;
  detail: string;
  open: () => void;
}

function RogueList({ entries, empty }: { entries: Entry[]; empty: string }): ReactElement {
  if (entries.length === 0) return <EmptyState title="No rogues to list">{empty}</EmptyState>;
  return (
    <ul className="top-rogues">
      {entries.map(({ key, command, user, hosts, figure, detail, open }) => (
        <li key={key}>
          <button type="button" onClick={open}>
            <span className="mono truncate">{printable(command)}</span>
            <strong>{figure}</strong>
            <span className="muted small truncate">
              {printable(user)} on {hosts}
            </span>
            <span className="muted small">{detail}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

function RoguesNow(): ReactElement {
  const inbox = useQuery('rogues.inbox', { limit: SHOWN }, { intervalMs: 2000 });
  return (
    <Panel
      title="Holding most"
      flush
      className="grow"
      actions={<Link onClick={() => navigate('rogues')}>Open the inbox</Link>}
    >
      <Loaded query={inbox}>
        {({ rows, snoozedTrees }) => (
          <RogueList
            empty={
              snoozedTrees > 0
                ? `The inbox lists ${formatCount(snoozedTrees)} that are snoozed.`
                : 'A rogue shows here as soon as it is flagged.'
            }
            entries={rows.map(
              ({ key, cluster, command, user, hosts, hostCount, holdings, treeCount, top }) => ({
                key,
                command,
                user,
                hosts: `${hostCount > 2 ? plural(hostCount, 'node') : hosts}${cluster ? ` of ${cluster}` : ''}`,
                figure: `${formatDecimal(holdings.cpuPercent / 100)} cores`,
                detail: holdings.gpus > 0 ? plural(holdings.gpus, 'GPU') : formatBytes(holdings.rssBytes),
                open: () => navigate('rogues', null, treeCount === 1 ? top.id : key),
              }),
            )}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function RoguesThen({ at }: { at: number }): ReactElement {
  const lives = useQuery('history.rogues', { until: at, rangeMs: 1000, limit: SHOWN }, { intervalMs: false });
  return (
    <Panel title="Rogues then" hint="newest first, with their peaks" flush className="grow">
      <Loaded query={lives}>
        {({ rows }) => (
          <RogueList
            empty="None was recorded at this moment. The map shows which nodes could be judged then."
            entries={rows.map(({ id, command, user, host, peakBytes, peakProcesses }) => ({
              key: id,
              command,
              user,
              hosts: host,
              figure: formatBytes(peakBytes),
              detail: plural(peakProcesses, 'process'),
              open: () => navigate('nodes', host),
            }))}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function TopRogues(): ReactElement {
  const at = useTime((time) => time.cursor);
  return at === null ? <RoguesNow /> : <RoguesThen at={at} />;
}

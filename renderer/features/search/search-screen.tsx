import { SearchX } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { formatCount, plural } from '../../../shared/format';
import { placeOf } from '../../../shared/in-cluster';
import type { ProcessView } from '../../../shared/process';
import { allRows } from '../../client/all-rows';
import { call } from '../../client/bridge';
import { useQuery } from '../../client/use-query';
import { useReadOnly } from '../../client/use-session';
import { useText } from '../../state/choices';
import { useCommands } from '../../state/commands';
import { navigateFrom } from '../../state/navigation';
import { Button, Link } from '../../ui/button';
import { FilterInput } from '../../ui/fields';
import { Page } from '../../ui/panel';
import { EmptyState } from '../../ui/states';
import { useClusterColumn } from '../../ui/table/cluster-column';
import type { Column, Sort } from '../../ui/table/column';
import { engineOrderOf, PROCESS_COLUMNS, PROCESS_FIGURE_COLUMNS } from '../../ui/table/process-columns';
import { useRowWindow } from '../../ui/table/use-row-window';
import { useSort } from '../../ui/table/use-sort';
import { ProcessTable } from '../processes/process-table';
import { obstacleOnNode } from '../reap/obstacle';
import { openReapDialog } from '../reap/reap-dialog';

const EXAMPLES = ['verdict:rogue', 'verdict:unknown', 'cpu>50', 'mem>4GiB', 'age>1d'];

const BY_CPU: Sort = { column: 'cpuPercent', descending: true };

const showOnNode = ({ cluster, host, id }: ProcessView): void => navigateFrom({ cluster }, 'nodes', host, id);

const { host, pid, user, verdict, command, age, reason, evidence, identity } = PROCESS_COLUMNS;
const COLUMNS: Column<ProcessView>[] = [
  { ...host, cell: (process) => <Link onClick={() => showOnNode(process)}>{process.host}</Link> },
  pid,
  user,
  verdict,
  command,
  ...PROCESS_FIGURE_COLUMNS,
  age,
  reason,
  evidence,
  identity,
];

export function SearchScreen(): ReactElement {
  const columns = useClusterColumn(COLUMNS);
  const [query, setQuery] = useText('q');
  const [sort, setSort] = useSort('sort', BY_CPU);
  const choice = { query, ...engineOrderOf(sort) };
  const found = useRowWindow('processes.search', choice, { intervalMs: 2000 });

  const readOnly = useReadOnly();
  const nodes = useQuery('fleet.nodes', {}, { intervalMs: 5000 }).data;
  const obstacleOn = useMemo(() => {
    const byName = new Map(nodes?.map((node) => [placeOf({ cluster: node.cluster, host: node.name }), node]));
    return (name: string) => obstacleOnNode(byName.get(name), { readOnly, stale: found.stale });
  }, [nodes, readOnly, found.stale]);

  const reapMatches = (): void =>
    openReapDialog({ selection: { kind: 'rogues', where: query.trim() || undefined } });
  useCommands('Reap', [
    { id: 'reap.matches', title: 'Reap the rogues that match…', keys: ['R'], run: reapMatches },
  ]);
  return (
    <Page
      title="Search"
      subtitle="Every process of the fleet"
      actions={
        <Button disabled={readOnly || found.error !== null} onClick={reapMatches}>
          Reap matching rogues…
        </Button>
      }
    >
      <ProcessTable
        page={found}
        listing={query}
        columns={columns}
        obstacleOn={obstacleOn}
        sorting={{ sort, onSort: setSort }}
        onOpen={showOnNode}
        allRows={() => allRows((each) => call('processes.search', { ...choice, ...each }))}
        toolbar={
          <>
            <FilterInput
              label="Search processes"
              placeholder="user:u2001 cpu>50 verdict:rogue python"
              wide
              value={query}
              onChange={setQuery}
            />
            {query === '' &&
              EXAMPLES.map((example) => (
                <Button key={example} small variant="ghost" onClick={() => setQuery(example)}>
                  {example}
                </Button>
              ))}
          </>
        }
        footer={
          found.data
            ? `${formatCount(found.data.total)} of ${plural(found.data.searched, 'process')}, on ${plural(found.data.hostCount, 'node')}`
            : ''
        }
        empty={
          <EmptyState icon={SearchX} title="No process matches">
            Every term must hold. Try fewer, or press Esc in the field to clear it.
          </EmptyState>
        }
      />
    </Page>
  );
}

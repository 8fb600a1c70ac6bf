import { RotateCw } from 'lucide-react';
import type { ReactElement } from 'react';
import { formatCount, printable } from '../../../shared/format';
import type { NodeState, NodeSummary } from '../../../shared/node';
import { sendOrWarn } from '../../client/send';
import { useQuery } from '../../client/use-query';
import { useRefusal } from '../../client/use-role';
import { useText } from '../../state/choices';
import { useCommands } from '../../state/commands';
import { navigate, type ScreenProps, select, useSelection } from '../../state/navigation';
import { RouteButton } from '../../ui/action-button';
import { Page } from '../../ui/panel';
import { EmptyState, Loaded } from '../../ui/states';
import { filterRows } from '../../ui/table/arrange-rows';
import { DataTable } from '../../ui/table/data-table';
import { MarkedBar } from '../../ui/table/marked-bar';
import { useMarks } from '../../ui/table/use-marks';
import { NodeActions } from './node-actions';
import { NODE_COLUMNS, notesOn } from './node-columns';
import { NodeScreen } from './node/node-screen';

const STATES: NodeState[] = ['live', 'connecting', 'stale', 'offline'];
const nameOf = ({ name }: NodeSummary): string => name;
const reconnect = (): void => void sendOrWarn('fleet.reconnect', {});

function describeStates(nodes: readonly NodeSummary[]): string {
  return STATES.map((state) => [nodes.filter((node) => node.state === state).length, state] as const)
    .filter(([count]) => count > 0)
    .map(([count, state]) => `${formatCount(count)} ${state}`)
    .join(', ');
}

function NodeList(): ReactElement {
  const nodes = useQuery('fleet.nodes', {}, { intervalMs: 2000 });
  const selected = useSelection();
  const [filter] = useText('q');
  const marks = useMarks(filter);
  const inSight = filterRows(nodes.data ?? [], NODE_COLUMNS, filter);
  const chosen = inSight.filter(({ name }) => (marks.ids.size > 0 ? marks.ids.has(name) : name === selected));
  const withNotes = inSight.find(({ name }) => name === selected);
  const someOffline = nodes.data?.some(({ state }) => state === 'offline');
  useCommands(
    'Node',
    [{ id: 'fleet.reconnect', title: 'Try offline nodes again', run: reconnect }],
    useRefusal('fleet.reconnect') === null,
  );
  return (
    <Page
      title="Nodes"
      subtitle={nodes.data && describeStates(nodes.data)}
      actions={
        <>
          {someOffline && (
            <RouteButton route="fleet.reconnect" icon={RotateCw} onClick={reconnect}>
              Try offline nodes again
            </RouteButton>
          )}
          {chosen.length > 0 && <NodeActions nodes={chosen} />}
        </>
      }
    >
      <Loaded query={nodes}>
        {(rows) => (
          <DataTable
            label="Nodes"
            rows={rows}
            columns={NODE_COLUMNS}
            rowId={nameOf}
            rowTone={({ state }) => (state === 'live' ? undefined : 'stale')}
            defaultSort={{ column: 'name', descending: false }}
            primary
            filterable
            selection={{ id: selected, onSelect: select }}
            marks={marks}
            onOpen={({ name }) => navigate('nodes', name)}
            toolbar={<MarkedBar count={marks.ids.size} onClear={marks.clear} />}
            footer={
              withNotes && notesOn(withNotes) ? (
                <p className="wrapping">
                  {withNotes.name}: {printable(notesOn(withNotes))}
                </p>
              ) : undefined
            }
            empty={
              <EmptyState title="This cluster lists no nodes">
                Add some to its inventory; the edit is picked up by itself.
              </EmptyState>
            }
          />
        )}
      </Loaded>
    </Page>
  );
}

export function NodesScreen({ subject }: ScreenProps): ReactElement {
  return subject === null ? <NodeList /> : <NodeScreen host={subject} />;
}

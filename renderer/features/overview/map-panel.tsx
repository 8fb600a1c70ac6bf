import { History } from 'lucide-react';
import type { ReactElement } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { useQuery } from '../../client/use-query';
import { useCommands } from '../../state/commands';
import { useTime } from '../../state/time';
import { Segmented, Select } from '../../ui/fields';
import { Panel } from '../../ui/panel';
import { EmptyState, Loaded } from '../../ui/states';
import { PAST_REFRESH_MS } from '../history/use-series';
import { FleetMap } from './fleet-map';
import { defaultGrouping, type Grouping } from './map-layout';
import type { Colouring } from './map-shades';

const GROUPINGS: { value: Grouping; label: string }[] = [
  { value: 'rack', label: 'By rack' },
  { value: 'partition', label: 'By partition' },
  { value: 'group', label: 'By inventory group' },
];
const COLOURINGS: { value: Colouring; label: string }[] = [
  { value: 'rogues', label: 'Rogues' },
  { value: 'cpu', label: 'CPU' },
  { value: 'memory', label: 'Memory' },
  { value: 'waiting', label: 'Waiting' },
  { value: 'state', label: 'State' },
];

const useChoices = create<{ grouping: Grouping | null; colouring: Colouring }>()(
  persist(() => ({ grouping: null as Grouping | null, colouring: 'rogues' as Colouring }), {
    name: 'rackwarden.map',
    version: 1,
  }),
);

function after<Value>(options: { value: Value }[], current: Value): Value {
  return (
    options[(options.findIndex(({ value }) => value === current) + 1) % options.length]?.value ?? current
  );
}

export function MapPanel(): ReactElement {
  const at = useTime((time) => time.cursor);
  const live = useQuery('dashboard.map', {}, { intervalMs: 2000, enabled: at === null });
  const past = useQuery(
    'history.map',
    { at: at ?? 0 },
    { intervalMs: PAST_REFRESH_MS, enabled: at !== null },
  );
  const shown = at === null || (past.data === undefined && past.error === null) ? live : past;
  const { colouring, grouping: chosen } = useChoices();
  const grouping = chosen ?? defaultGrouping(shown.data ?? []);
  const setGrouping = (next: Grouping): void => void useChoices.setState({ grouping: next });
  const setColouring = (next: Colouring): void => void useChoices.setState({ colouring: next });
  useCommands('Fleet map', [
    {
      id: 'map.colour',
      title: 'Colour the map by the next figure',
      keys: ['c'],
      run: () => setColouring(after(COLOURINGS, colouring)),
    },
    {
      id: 'map.group',
      title: 'Group the map another way',
      keys: ['b'],
      run: () => setGrouping(after(GROUPINGS, grouping)),
    },
  ]);
  return (
    <Panel
      title="Fleet map"
      className="grow"
      actions={
        <>
          <Select label="Group nodes" value={grouping} options={GROUPINGS} onChange={setGrouping} />
          <Segmented label="Colour nodes" value={colouring} options={COLOURINGS} onChange={setColouring} />
        </>
      }
    >
      <Loaded query={shown}>
        {(nodes) =>
          nodes === null ? (
            <EmptyState icon={History} title="Nothing was recorded at this moment">
              No console was watching this cluster. Drag to another time, or go back to now.
            </EmptyState>
          ) : (
            <FleetMap nodes={nodes} grouping={grouping} colouring={colouring} />
          )
        }
      </Loaded>
    </Panel>
  );
}

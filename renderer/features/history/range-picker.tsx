import type { ReactElement } from 'react';
import { useCommands } from '../../state/commands';
import { setRange, useTime } from '../../state/time';
import { Segmented } from '../../ui/fields';

const RANGES = Object.entries({
  '1m': 1,
  '5m': 5,
  '15m': 15,
  '1h': 60,
  '6h': 360,
  '24h': 1440,
  '7d': 10_080,
}).map(([label, minutes]) => ({ label, value: minutes * 60_000 }));

export function RangePicker(): ReactElement {
  const rangeMs = useTime((time) => time.rangeMs);
  const zoom = (by: number): void =>
    setRange(RANGES[RANGES.findIndex(({ value }) => value === rangeMs) + by]?.value ?? rangeMs);
  useCommands('Time', [
    { id: 'time.shorter', title: 'Shorter time range', keys: ['+'], run: () => zoom(-1) },
    { id: 'time.longer', title: 'Longer time range', keys: ['-'], run: () => zoom(1) },
  ]);
  return <Segmented label="Time range" value={rangeMs} options={RANGES} onChange={setRange} />;
}

import type { ReactElement } from 'react';
import type { ClusterView } from '../../../shared/contract/dashboard';
import { formatCount, NOT_MEASURED } from '../../../shared/format';
import type { SchedulerVitals as Vitals } from '../../../shared/scheduler';
import { FORMATS } from '../../ui/charts/axes';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { ChartPanel, type ChartSpec, highestLines, metricLines } from '../history/series-chart';
import { useSeries } from '../history/use-series';

type Operation = Vitals['operations'][number];

const TIMES: ChartSpec = {
  title: 'Time of operations',
  hint: 'the slowest, by their mean',
  unit: 'milliseconds',
  linesOf: highestLines('meanMs'),
};
const HEAP: ChartSpec = {
  title: 'Scheduler heap',
  unit: 'bytes',
  linesOf: metricLines({
    freeBytes: { label: 'Free', look: 'area' },
    totalBytes: { label: 'Total' },
    maxBytes: { label: 'Maximum', look: 'limit' },
  }),
};

const nameOf = ({ name }: Operation): string => name;
const COLUMNS: Column<Operation>[] = [
  { id: 'name', header: 'Operation', width: 160, grow: 1, value: nameOf },
  figureColumn({ id: 'count', header: 'Count', width: 100 }, ({ count }) => count, formatCount),
  figureColumn(
    { id: 'meanMs', header: 'Mean', width: 90 },
    ({ meanMs }) => meanMs,
    (ms) => (ms === null ? NOT_MEASURED : FORMATS.milliseconds(ms)),
  ),
];

function Heap({ label }: { label: string }): ReactElement {
  return <ChartPanel spec={HEAP} series={useSeries('heap', label)} />;
}

export function SchedulerVitals({
  scheduler: { label, vitals },
}: {
  scheduler: ClusterView['schedulers'][number];
}): ReactElement {
  return (
    <div className="pair">
      <ChartPanel spec={TIMES} series={useSeries('operation', label)} height={150} />
      <DataTable
        label={`${label} operations`}
        toolbar={<h2>{label}’s operations now</h2>}
        rows={vitals?.operations ?? []}
        columns={COLUMNS}
        rowId={nameOf}
        defaultSort={{ column: 'meanMs', descending: true }}
        maxRows={7}
        empty={
          <EmptyState title="No operations are reported">
            They appear once the scheduler has done some work.
          </EmptyState>
        }
      />
      {vitals?.heap && <Heap label={label} />}
    </div>
  );
}

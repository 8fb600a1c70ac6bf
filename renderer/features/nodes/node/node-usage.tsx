import type { ReactElement, ReactNode } from 'react';
import type { NodeDetail } from '../../../../shared/contract/fleet';
import { inBaseUnit, NODE_FIGURES } from '../../../../shared/figures';
import { formatBytes, formatCount, formatDecimal, NOT_MEASURED } from '../../../../shared/format';
import { Badge } from '../../../ui/badge';
import { Panel } from '../../../ui/panel';
import { busyCores } from '../node-columns';

type Amount = number | null | undefined;

function share(part: Amount, whole: Amount, format: (value: number | null) => string): ReactNode {
  if (part === null || part === undefined) return NOT_MEASURED;
  return (
    <>
      {format(part)} <span className="muted">/ {format(whole ?? null)}</span>
    </>
  );
}

/** What is in use, beside what the scheduler has granted. */
export function NodeUsage({
  detail: { summary, report, jobs, containers },
}: {
  detail: NodeDetail;
}): ReactElement {
  const { usage } = summary;
  const jobsSeen = usage && new Set(containers.flatMap(({ job }) => job ?? [])).size;
  const busyGpus = inBaseUnit(NODE_FIGURES.gpuPercent, usage?.gpuPercent);
  const rows: [name: string, measured: ReactNode, allocated: ReactNode][] = [
    [
      'Cores',
      share(busyCores(summary), usage?.cores, formatDecimal),
      share(report?.allocated.cores, report?.total.cores, formatCount),
    ],
    [
      'Memory',
      share(usage?.memoryUsedBytes, usage?.memoryTotalBytes, formatBytes),
      share(report?.allocated.memoryBytes, report?.total.memoryBytes, formatBytes),
    ],
    ['Jobs', formatCount(jobsSeen), formatCount(jobs.filter(({ phase }) => phase === 'live').length)],
    report?.total.gpus
      ? [
          'GPUs',
          share(busyGpus, report.total.gpus, formatDecimal),
          share(report.allocated.gpus, report.total.gpus, formatCount),
        ]
      : ['Swap', formatBytes(usage?.swapUsedBytes ?? null), null],
    ['Load', formatDecimal(usage?.load ?? null), null],
  ];
  return (
    <Panel
      title="Usage"
      actions={
        report && (
          <Badge tone={report.drained ? 'warning' : 'neutral'} title="The scheduler’s state for this node">
            {report.state}
          </Badge>
        )
      }
    >
      <table className="node-usage">
        <thead>
          <tr>
            <th scope="col">
              <span className="visually-hidden">Resource</span>
            </th>
            <th scope="col">Measured</th>
            {report && <th scope="col">Allocated</th>}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, measured, allocated]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{measured}</td>
              {report && <td>{allocated}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}

import { type ChartSpec, metricLines } from './series-chart';

const waitingShares = metricLines({
  cpuStall: { label: 'CPU' },
  memoryStall: { label: 'Memory' },
  ioStall: { label: 'I/O' },
});

/** What explains a node that was slow, in pairs. */
export const SLOWNESS_CHARTS: [ChartSpec, ChartSpec][] = [
  [
    {
      title: 'Time spent waiting',
      unit: 'percent',
      linesOf: (set) =>
        waitingShares(set).map((line) => ({
          ...line,
          points: line.points.map(({ at, value }) => ({ at, value: value === null ? null : 100 * value })),
        })),
    },
    {
      title: 'Disk traffic a second',
      unit: 'bytes',
      linesOf: metricLines({
        diskReads: { label: 'Reads' },
        diskWrites: { label: 'Writes' },
        swapping: { label: 'Swapping' },
      }),
    },
  ],
  [
    {
      title: 'Processes in trouble',
      unit: 'count',
      linesOf: metricLines({ stuck: { label: 'Stuck' }, oomKills: { label: 'OOM kills since boot' } }),
    },
    { title: 'Busy GPUs', unit: 'cores', linesOf: metricLines({ usedGpus: { label: 'Busy' } }) },
  ],
];

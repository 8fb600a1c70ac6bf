import type { ReactElement } from 'react';
import type { JobFlag } from '../../../shared/contract/dashboard';
import type { EndedJob } from '../../../shared/contract/history';
import { formatBytes, formatCount, formatDecimal, formatDuration } from '../../../shared/format';
import { Stat, StatRow } from '../../ui/stat';

export function EndedUse({ job }: { job: EndedJob }): ReactElement {
  const { cores, memoryBytes, gpus } = job.allocated;
  const mean = (label: string, used: number | null, granted: number | null, idle: JobFlag): ReactElement => (
    <Stat
      label={label}
      value={formatDecimal(used)}
      hint={`of ${formatCount(granted)}, on average${job.flags.includes(idle) ? ': idle' : ''}`}
      tone={job.flags.includes(idle) ? 'warning' : undefined}
    />
  );
  return (
    <StatRow>
      {mean('Cores used', job.usedCores, cores, 'idle')}
      <Stat label="Peak memory" value={formatBytes(job.peakBytes)} hint={`of ${formatBytes(memoryBytes)}`} />
      {Boolean(gpus) && mean('GPUs used', job.usedGpus, gpus, 'idle-gpus')}
      <Stat label="Time" value={formatDuration(job.elapsedSeconds)} />
      <Stat label="Watched" value={formatDuration(job.watchedSeconds)} hint="only this time counts" />
      <Stat label="OOM kills" value={formatCount(job.oomKills)} tone={job.oomKills ? 'warning' : undefined} />
    </StatRow>
  );
}

import { ArrowDownUp, CirclePause, Cpu, Gauge, type LucideIcon, MemoryStick, Timer, Zap } from 'lucide-react';
import type { ReactElement } from 'react';
import type { JobFlag } from '../../../shared/contract/dashboard';
import { Badge } from '../../ui/badge';

export const FLAGS: Record<JobFlag, { label: string; icon: LucideIcon; meaning: string }> = {
  'oom-kills': {
    label: 'OOM kills',
    icon: Zap,
    meaning: 'The kernel has killed a process of this job for lack of memory.',
  },
  'over-time': { label: 'over time', icon: Timer, meaning: 'It is running past its time limit.' },
  'over-cores': { label: 'over cores', icon: Cpu, meaning: 'It uses more cores than it was granted.' },
  'over-memory': {
    label: 'over memory',
    icon: MemoryStick,
    meaning: 'It uses more memory than it was granted.',
  },
  'idle-gpus': { label: 'idle GPUs', icon: CirclePause, meaning: 'It leaves most of its GPUs idle.' },
  idle: {
    label: 'idle',
    icon: CirclePause,
    meaning: 'It uses next to none of its cores, now and on average.',
  },
  throttled: {
    label: 'throttled',
    icon: Gauge,
    meaning: 'Its CPU limit has held it back for much of its run.',
  },
  swapping: { label: 'swapping', icon: ArrowDownUp, meaning: 'Part of its memory is in swap.' },
};

/** The gravest by name, and how many more there are. */
export function JobFlags({ flags: [gravest, ...rest] }: { flags: readonly JobFlag[] }): ReactElement | null {
  if (gravest === undefined) return null;
  const { label, icon } = FLAGS[gravest];
  return (
    <Badge
      tone="warning"
      icon={icon}
      title={[gravest, ...rest].map((flag) => FLAGS[flag].meaning).join('\n')}
    >
      {label}
      {rest.length > 0 && ` +${rest.length}`}
    </Badge>
  );
}

import { z } from 'zod';
import type { SchedulerVitals } from '../../../shared/scheduler';
import { amount } from './replies';

/** Each group's operations are named with its prefix. */
const GROUPS = [
  ['CapacitySchedulerMetrics', ''],
  ['FSOpDurations', ''],
  ['GenericEventTypeMetrics', 'Event '],
  ['RpcDetailedActivity', 'Request '],
] as const;

export const JMX_PATHS = [
  'java.lang:type=Memory',
  ...GROUPS.map(([group]) => `Hadoop:service=ResourceManager,name=${group}*`),
].map((query) => `jmx?qry=${query}`);

export const beansSchema = z
  .object({ beans: z.array(z.looseObject({ name: z.string() })) })
  .transform(({ beans }) => beans);
type Bean = z.output<typeof beansSchema>[number];

const heapSchema = z.object({ used: z.number(), committed: z.number(), max: amount });

/** A rate has a count and a mean; an event type has a count and a total. All times are milliseconds. */
function operationsOf(bean: Bean): SchedulerVitals['operations'] {
  const prefix = GROUPS.find(([group]) => bean.name.includes(`name=${group}`))?.[1] ?? '';
  return Object.entries(bean).flatMap(([key, value]) => {
    const [, name, suffix] = /^(\w+?)(NumOps|_event_count)$/.exec(key) ?? [];
    const count = amount.parse(value);
    if (name === undefined || !count) return [];
    const time = amount.parse(bean[name + (suffix === 'NumOps' ? 'AvgTime' : '_processing_time')]);
    return { name: prefix + name, count, meanMs: suffix === 'NumOps' ? time : time && time / count };
  });
}

export function vitalsOf(beans: Bean[]): SchedulerVitals | null {
  if (beans.length === 0) return null;
  const heap = heapSchema.safeParse(beans.find((bean) => 'HeapMemoryUsage' in bean)?.HeapMemoryUsage).data;
  return {
    heap: heap
      ? { freeBytes: heap.committed - heap.used, totalBytes: heap.committed, maxBytes: heap.max }
      : null,
    operations: [...new Map(beans.flatMap(operationsOf).map((each) => [each.name, each])).values()],
  };
}

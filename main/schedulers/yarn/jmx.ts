import { z } from 'zod';
import type { SchedulerVitals } from '../../../shared/scheduler';
import { amount } from './replies';

const NANOSECONDS_PER_MS = 1e6;

/** Only the capacity scheduler does not time its operations in milliseconds. */
const GROUPS = [
  { group: 'CapacitySchedulerMetrics', prefix: '', unitsPerMs: NANOSECONDS_PER_MS },
  { group: 'FSOpDurations', prefix: '', unitsPerMs: 1 },
  { group: 'GenericEventTypeMetrics', prefix: 'Event ', unitsPerMs: 1 },
  { group: 'RpcDetailedActivity', prefix: 'Request ', unitsPerMs: 1 },
];

export const JMX_PATHS = [
  'java.lang:type=Memory',
  ...GROUPS.map(({ group }) => `Hadoop:service=ResourceManager,name=${group}*`),
].map((query) => `jmx?qry=${query}`);

export const beansSchema = z
  .object({ beans: z.array(z.looseObject({ name: z.string() })) })
  .transform(({ beans }) => beans);
type Bean = z.output<typeof beansSchema>[number];

const heapSchema = z.object({ used: z.number(), committed: z.number(), max: amount });

/**
 * A rate has a count and a mean; an event type has a count and a total. `Overall` and `Deferred` repeat a request.
 * A failover's `TransitionTo` takes seconds once, and would top the chart for good.
 */
const COUNT = /^(?!Overall|Deferred|TransitionTo)(\w+?)(NumOps|_event_count)$/;

function operationsOf(bean: Bean): SchedulerVitals['operations'] {
  const { prefix = '', unitsPerMs = 1 } =
    GROUPS.find(({ group }) => bean.name.includes(`name=${group}`)) ?? {};
  // Applications, attempts and nodes have events of the same names.
  const subject = /(\w+)EventType$/.exec(bean.name)?.[1];
  return Object.entries(bean).flatMap(([key, value]) => {
    const [, name, suffix] = COUNT.exec(key) ?? [];
    const count = amount.parse(value);
    if (name === undefined || !count) return [];
    const time = amount.parse(bean[name + (suffix === 'NumOps' ? 'AvgTime' : '_processing_time')]);
    if (time === null) return [];
    const meanMs = (suffix === 'NumOps' ? time : time / count) / unitsPerMs;
    return { name: prefix + name + (subject ? ` (${subject})` : ''), count, meanMs };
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

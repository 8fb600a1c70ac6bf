import type { SchedulerVitals } from '../../../shared/scheduler';
import { figure } from '../resources';
import { readTime } from './fields';

const MS_PER_MICROSECOND = 0.001;
const CYCLES = [
  ['Main scheduling cycle', 'Main schedule statistics'],
  ['Backfill cycle', 'Backfilling stats'],
] as const;

/** The controller's own clock, which the asking node's may differ from. */
export function readControllerTime(text: string): number | null {
  return readTime(/^sdiag output at .*\((\d+)\)$/m.exec(text)?.[1]);
}

export function readVitals(text: string): SchedulerVitals | null {
  const paragraphs = text.split('\n\n').map((paragraph) => paragraph.trim());
  const under = (heading: string): string => paragraphs.find((each) => each.startsWith(heading)) ?? '';
  const cycles = CYCLES.filter(([, heading]) => under(heading) !== '').map(([name, heading]) => ({
    name,
    count: figure(/Total cycles:\s*(\d+)/.exec(under(heading))?.[1]),
    meanMs: figure(/Mean cycle:\s*(\d+)/.exec(under(heading))?.[1], MS_PER_MICROSECOND),
  }));
  const requests = Array.from(
    under('Remote Procedure Call statistics by message type').matchAll(
      /^\s(\w+) +\( *\d+\) count:(\d+) +ave_time:(\d+)/gm,
    ),
    ([, name = '', count, mean]) => ({
      name,
      count: figure(count),
      meanMs: figure(mean, MS_PER_MICROSECOND),
    }),
  );
  const operations = [...cycles, ...requests];
  return operations.length === 0 ? null : { heap: null, operations };
}

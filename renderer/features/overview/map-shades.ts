import type { MapNode } from '../../../shared/contract/dashboard';
import { plural } from '../../../shared/format';

export type Colouring = 'rogues' | 'cpu' | 'memory' | 'waiting' | 'state';

/** Each has its look in the style sheet. */
export type Shade = MapNode['state'] | 'rogue' | 'uncertain' | 'clear' | 'drained' | `level-${number}`;

const NOT_LIVE: [Shade, string][] = [
  ['stale', 'Stale'],
  ['offline', 'Offline'],
  ['connecting', 'No data'],
];
const LEVELS: [Shade, string][] = [
  ['level-0', '0%'],
  ['level-1', '20'],
  ['level-2', '40'],
  ['level-3', '60'],
  ['level-4', '80+'],
];

export const LEGENDS: Record<Colouring, [Shade, string][]> = {
  rogues: [['rogue', 'Rogues'], ['uncertain', 'Not fully known'], ['clear', 'Clear'], ...NOT_LIVE],
  cpu: [...LEVELS, ...NOT_LIVE],
  memory: [...LEVELS, ...NOT_LIVE],
  waiting: [...LEVELS, ...NOT_LIVE],
  state: [['live', 'Live'], ['drained', 'Drained'], ...NOT_LIVE],
};

function percentShown(node: MapNode, colouring: Colouring): number | null {
  if (colouring === 'waiting') return node.stallPercent ?? null;
  return colouring === 'cpu' ? node.cpuPercent : node.memoryPercent;
}

export function shadeOf(node: MapNode, colouring: Colouring): Shade {
  if (node.state !== 'live') return node.state;
  if (colouring === 'state') return node.drained ? 'drained' : 'live';
  if (colouring === 'rogues') return node.rogues ? 'rogue' : node.uncertain ? 'uncertain' : 'clear';
  const percent = percentShown(node, colouring);
  return percent === null ? 'connecting' : `level-${Math.min(4, Math.floor(percent / 20))}`;
}

/** What a cell says where it has room, so that colour is never the only sign. */
export function markOf(node: MapNode, colouring: Colouring): string {
  if (node.state !== 'live') return '';
  if (colouring === 'state') return node.drained ? 'D' : '';
  if (colouring === 'rogues')
    return node.rogues ? String(Math.min(99, node.rogues)) : node.uncertain ? '?' : '';
  return String(percentShown(node, colouring) ?? '');
}

export function factsOf({
  state,
  drained,
  rogues,
  uncertain,
  cpuPercent,
  memoryPercent,
  stallPercent,
}: MapNode): string[] {
  return [
    state === 'connecting' ? 'no data' : state,
    drained && 'drained',
    rogues && plural(rogues, 'rogue'),
    uncertain && 'not fully known',
    cpuPercent !== null && `CPU ${cpuPercent}%`,
    memoryPercent !== null && `memory ${memoryPercent}%`,
    (stallPercent ?? 0) > 0 && `work waits ${stallPercent}% of the time`,
  ].filter((fact) => typeof fact === 'string');
}

/** "live, 3 rogues, CPU 71%, memory 40%" */
export function describeNode(node: MapNode): string {
  return factsOf(node).join(', ');
}

import { Check, EyeOff, OctagonAlert } from 'lucide-react';
import type { RogueLife } from '../../../shared/contract/history';
import { formatBytes, formatDateTime, formatDuration } from '../../../shared/format';
import { Badge } from '../../ui/badge';
import type { Column } from '../../ui/table/column';
import { figureColumn } from '../../ui/table/figure-column';

/** Longer than any wait for a frame and its write. */
const STILL_SEEN_MS = 60_000;

const FATES = {
  running: { tone: 'danger', icon: OctagonAlert, quiet: true },
  ended: { icon: Check, quiet: true },
  'lost sight': { icon: EyeOff, quiet: true },
} as const;

function fateOf({ ended, lastSeenAt }: RogueLife): keyof typeof FATES {
  if (ended) return 'ended';
  return Date.now() - lastSeenAt < STILL_SEEN_MS ? 'running' : 'lost sight';
}

export const LIFE = {
  firstSeen: {
    id: 'firstSeenAt',
    header: 'First flagged',
    width: 156,
    value: (life) => formatDateTime(life.firstSeenAt),
  },
  host: { id: 'host', header: 'Node', width: 76, grow: 0.5, value: ({ host }) => host },
  user: { id: 'user', header: 'User', width: 112, grow: 0.5, value: ({ user }) => user },
  command: { id: 'command', header: 'Command', width: 130, grow: 2, value: ({ command }) => command },
  origin: { id: 'origin', header: 'Origin', width: 124, grow: 1.5, value: ({ origin }) => origin },
  explanation: {
    id: 'explanation',
    header: 'Evidence',
    width: 160,
    grow: 3,
    value: ({ explanation }) => explanation,
  },
  age: figureColumn(
    { id: 'ageSeconds', header: 'Lived', width: 78 },
    ({ startedAt, lastSeenAt }: RogueLife) => Math.round((lastSeenAt - startedAt) / 1000),
    formatDuration,
  ),
  cpuTime: figureColumn(
    { id: 'cpuSeconds', header: 'CPU time', width: 88 },
    (life: RogueLife) => life.cpuSeconds,
    formatDuration,
  ),
  peak: figureColumn(
    { id: 'peakBytes', header: 'Peak memory', width: 108 },
    (life: RogueLife) => life.peakBytes,
    formatBytes,
  ),
  fate: {
    id: 'fate',
    header: 'Now',
    width: 100,
    value: fateOf,
    cell: (life) => <Badge {...FATES[fateOf(life)]}>{fateOf(life)}</Badge>,
  },
} satisfies Record<string, Column<RogueLife>>;

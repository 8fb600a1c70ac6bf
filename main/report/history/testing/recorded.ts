import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { RogueLife } from '../../../../shared/contract/history';
import { Batch } from '../batch';
import { storedSpans, toSeriesSet, type SeriesQuery } from '../read-series';
import type { HistoryFile } from '../store/history-file';
import { Track, type Sample } from '../track';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const START = Date.UTC(2027, 0, 4);
export const GIB = 2 ** 30;

export function newHome() {
  const home = mkdtempSync(join(tmpdir(), 'rackwarden-history-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return home;
}

export function life(id: string, more: Partial<RogueLife> = {}): RogueLife {
  return {
    id,
    host: 'n01',
    user: 'u2001',
    command: 'python train.py',
    args: 'python train.py',
    explanation: 'u2001 has no job on n01',
    origin: 'tmux',
    startedAt: START,
    firstSeenAt: START,
    lastSeenAt: START + 30 * 24 * HOUR,
    ended: false,
    peakProcesses: 1,
    peakBytes: GIB,
    peakGpus: 0,
    cpuSeconds: 1,
    ...more,
  };
}

export function on(kind: Sample['kind'], subject: string, figures: Sample['figures'], part = ''): Sample {
  return { kind, subject, part, figures };
}

/** Does what a console does that watches from `from` until `to`, and then closes. */
export function watch(
  file: HistoryFile,
  from: number,
  to: number,
  samples: Sample[],
  lives: RogueLife[] = [],
) {
  const batch = new Batch();
  const track = new Track((kind, row) => batch.addRow(kind, row));
  track.cover(from, to, [on('cluster', '', { liveNodes: 1 }), ...samples]);
  track.flush();
  for (const each of lives) batch.addLife(each);
  batch.writeTo(file, to, to - 80_000);
}

export function seriesIn(file: HistoryFile, query: SeriesQuery) {
  return toSeriesSet(
    query,
    file.read((sql) => storedSpans(sql, query)),
    [],
  );
}

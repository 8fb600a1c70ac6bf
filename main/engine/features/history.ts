import type { historyRoutes } from '../../../shared/contract/history';
import { InputError } from '../../../shared/errors';
import type { SeriesKind } from '../../../shared/series';
import type { Feature, ClusterContext } from '../../cluster/context';
import { mapAt, nodeAt } from '../../report/history/read-past';
import { storedSpans, toSeriesSet } from '../../report/history/read-series';
import { wasteIn } from '../../report/history/read-waste';
import { startRecording } from '../../report/history/recording';
import { HistoryFile, historyPath } from '../../report/history/store/history-file';
import { bytesInUse, oldestRecord, readLimits, saveLimits } from '../../report/history/store/limits';
import { livesSeen } from '../../report/history/store/lives';
import { mapNodes } from '../../report/views/dashboard-map';

const NEED_SUBJECT: readonly SeriesKind[] = ['node', 'container', 'job', 'user'];
/** A step is written once it is over, so a later moment is answered with this one. */
const WRITTEN_AFTER_MS = 15_000;

export function historyFeature(context: ClusterContext): Feature<typeof historyRoutes> {
  const { fleet, clock } = context;
  const file = new HistoryFile(historyPath(context.home, context.cluster.id), (keptAs) =>
    context.notify(
      'history-damaged',
      `The history file was damaged. It is kept as ${keptAs}, and a new one is begun.`,
    ),
  );
  const recording = context.lifetime === 'standing' ? startRecording(context, file) : null;
  const written = (at: number): number => Math.floor(Math.min(at, clock.now() - WRITTEN_AFTER_MS));
  const periodOf = (period: { rangeMs: number; until: number | null }): { from: number; to: number } => {
    const to = Math.floor(Math.min(period.until ?? Infinity, clock.now()));
    return { from: Math.max(0, to - period.rangeMs), to };
  };

  return {
    handlers: {
      'history.status': () =>
        file.read((sql) => ({
          ...readLimits(sql),
          oldestAt: oldestRecord(sql),
          now: clock.now(),
          bytes: bytesInUse(sql),
        })),
      'history.configure': (limits) => {
        file.write((sql) => saveLimits(sql, limits));
        return null;
      },
      'history.series': ({ kind, subject, ...period }) => {
        if (subject === undefined && NEED_SUBJECT.includes(kind))
          throw new InputError(`a ${kind} series needs a subject`);
        const query = { kind, subject, ...periodOf(period) };
        const recent = recording?.recorder.recent.spans(query, clock.now()) ?? [];
        const spans = recording?.recorder.unwritten(query) ?? [];
        try {
          return toSeriesSet(query, file.read((sql) => storedSpans(sql, query)).concat(spans), recent);
        } catch (error) {
          // Live charts go on while the file cannot be read; the recording's notice gives the cause.
          if (recent.length + spans.length === 0) throw error;
          return toSeriesSet(query, spans, recent);
        }
      },
      'history.map': ({ at }) => file.read((sql) => mapAt(sql, written(at), mapNodes(fleet))),
      'history.node': ({ host, at }) => file.read((sql) => nodeAt(sql, host, written(at))),
      'history.rogues': (query) => file.read((sql) => livesSeen(sql, { ...query, ...periodOf(query) })),
      'history.waste': (period) => {
        const { from, to } = periodOf(period);
        return file.read((sql) => wasteIn(sql, from, to));
      },
    },
    close() {
      recording?.stop();
      file.close();
    },
  };
}

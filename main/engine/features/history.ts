import type { historyRoutes } from '../../../shared/contract/history';
import { InputError } from '../../../shared/errors';
import type { SeriesKind, SeriesSet } from '../../../shared/series';
import { enforcerOf } from '../../act/enforce/enforcer';
import { HelperThread } from '../../base/helper-thread';
import type { Feature, ClusterContext } from '../../cluster/context';
import { listedAsEnded } from '../../report/history/job-recorder';
import { untakenHistoryQuery } from '../../report/history/node-recorder';
import { type SeriesQuery, toSeriesSet } from '../../report/history/read-series';
import { withReaps } from '../../report/history/read-waste';
import { startRecording } from '../../report/history/recording';
import type { HistoryApi, HistoryListener } from '../../report/history/serve-history';
import { historyPath } from '../../report/history/store/history-file';
import { mapNodes } from '../../report/views/dashboard-map';

const NEED_SUBJECT: readonly SeriesKind[] = ['node', 'container', 'job', 'user'];
/** A step is written once it is over, so a later moment is answered with this one. */
const WRITTEN_AFTER_MS = 15_000;

export function historyFeature(context: ClusterContext): Feature<typeof historyRoutes> {
  const { fleet, clock } = context;
  const path = historyPath(context.home, context.cluster.id);
  const listener: HistoryListener = {
    setAside: (keptAs) =>
      context.notify(
        'history-damaged',
        `The history file was damaged. It is kept as ${keptAs}, and a new one is begun.`,
      ),
  };
  const history = new HelperThread<HistoryApi>({
    purpose: 'holds the history',
    start: () => context.startThread('history'),
    listener,
    prepare: (remote) => remote.open(path),
  });
  const recording = context.lifetime === 'standing' ? startRecording(context, history, path) : null;
  let demoPast: Promise<void> | undefined;
  // A demo that cannot write its history still has its present.
  const addDemoPast = async (): Promise<void> => {
    if (!context.cluster.simulated) return;
    demoPast ??= import('../../simulator/past')
      .then(({ simulatePast }) => history.remote.addMadeUpDays(simulatePast(fleet.nodes.size, clock.now())))
      .catch(() => {});
    await demoPast;
  };
  const written = (at: number): number => Math.floor(Math.min(at, clock.now() - WRITTEN_AFTER_MS));
  const periodOf = (period: { rangeMs: number; until: number | null }): { from: number; to: number } => {
    const to = Math.floor(Math.min(period.until ?? Infinity, clock.now()));
    return { from: Math.max(0, to - period.rangeMs), to };
  };

  async function series(query: SeriesQuery): Promise<SeriesSet> {
    const { kind, subject = '' } = query;
    const recent = recording?.recent.spans(query, clock.now()) ?? [];
    const node =
      recording && (kind === 'node' || kind === 'container') ? fleet.nodes.get(subject) : undefined;
    // Rows go from the shard to the file, so in this order none is missed or counted twice.
    const untaken = (await node?.ask(untakenHistoryQuery, kind)) ?? [];
    const [stored, unwritten] = await Promise.allSettled([
      history.remote.storedSpans(query),
      node ? history.remote.unwrittenSpans(query) : [],
    ]);
    const spans = [...(unwritten.status === 'fulfilled' ? unwritten.value : []), ...untaken];
    if (stored.status === 'fulfilled') return toSeriesSet(query, stored.value.concat(spans), recent);
    // Live charts go on while the file cannot be read; the recording's notice gives the cause.
    if (recent.length + spans.length === 0) throw stored.reason;
    return toSeriesSet(query, spans, recent);
  }

  return {
    handlers: {
      'history.status': async () => ({ ...(await history.remote.status()), now: clock.now() }),
      'history.configure': (limits) => history.remote.saveLimits(limits).then(() => null),
      'history.series': ({ kind, subject, ...period }) => {
        if (subject === undefined && NEED_SUBJECT.includes(kind))
          throw new InputError(`a ${kind} series needs a subject`);
        return series({ kind, subject, ...periodOf(period) });
      },
      'history.map': ({ at }) => history.remote.mapAt(written(at), mapNodes(fleet)),
      'history.node': ({ host, at }) => history.remote.nodeAt(host, written(at)),
      'history.rogues': (query, { role }) =>
        history.remote.livesSeen({
          ...query,
          ...periodOf(query),
          ...(role === 'viewer' && { secretPatterns: context.fleet.policy.secretPatterns }),
        }),
      'history.waste': async (period) => {
        if (recording) await addDemoPast();
        const { from, to } = periodOf(period);
        return history.remote.wasteIn(from, to);
      },
      'history.report': async (period) => {
        await addDemoPast();
        const { from, to } = periodOf(period);
        const reaps = enforcerOf(context).actions.auditReader.reaps(from, to);
        return withReaps(
          ...(await Promise.all([history.remote.reportIn(from, to), reaps.catch(() => null)])),
        );
      },
      'history.jobs': async (query) => {
        await addDemoPast();
        // The scheduler's clock may be ahead of ours.
        const period = { ...periodOf(query), ...(query.until === null && { to: Number.MAX_SAFE_INTEGER }) };
        return history.remote.endedJobs({ ...query, ...period }, listedAsEnded(fleet, clock.now()));
      },
    },
    async close() {
      await recording?.stop();
      await history.close((remote) => remote.close());
    },
  };
}

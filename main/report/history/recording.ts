import { messageOf } from '../../../shared/errors';
import type { HelperThread } from '../../base/helper-thread';
import type { ClusterContext } from '../../cluster/context';
import { ClusterRecorder } from './cluster-recorder';
import { takeHistoryQuery } from './node-recorder';
import type { RecentSamples } from './recent-samples';
import type { HistoryApi } from './serve-history';
import { FINEST_STEP_MS } from './store/tiers';
import { longestSpanMs } from './track';

export interface Recording {
  recent: RecentSamples;
  stop(): Promise<void>;
}

const TICK_MS = 1000;
const WRITE_EVERY_MS = 2000;
const RETRY_AFTER_MS = 15_000;

/** Records until stopped. A write that fails raises a notice, and never reaches the rest of the engine. */
export function startRecording(
  context: ClusterContext,
  history: HelperThread<HistoryApi>,
  path: string,
): Recording {
  const { fleet, clock } = context;
  const recorder = new ClusterRecorder(fleet, clock);
  let nextWriteAt = 0;
  const attempt = async (key: string, work: () => Promise<unknown>): Promise<boolean> => {
    try {
      await work();
      context.notify(key, null);
      return true;
    } catch (error) {
      context.notify(key, `History is not being saved to ${path}: ${messageOf(error)}`);
      return false;
    }
  };
  const write = async (all: boolean): Promise<void> => {
    const written = await attempt('history', async () => {
      const batches = [...(await fleet.ask(takeHistoryQuery, { all })), recorder.take(all)];
      const now = Math.round(clock.now());
      await history.remote.write(batches, now, now - longestSpanMs(fleet.intervalMs) - 2 * FINEST_STEP_MS);
    });
    nextWriteAt = clock.monotonic() + (written ? WRITE_EVERY_MS - TICK_MS / 2 : RETRY_AFTER_MS);
  };

  let sampling: Promise<unknown> | null = attempt('history-sampling', () =>
    fleet.ask(takeHistoryQuery, { all: false }),
  );
  let writing: Promise<void> | null = null;
  void sampling.then(() => (sampling = null));
  const timer = setInterval(() => {
    sampling ??= attempt('history-sampling', () => recorder.tick()).then(() => (sampling = null));
    if (clock.monotonic() >= nextWriteAt) writing ??= write(false).then(() => void (writing = null));
  }, TICK_MS);
  return {
    recent: recorder.recent,
    async stop() {
      clearInterval(timer);
      await Promise.all([sampling, writing]);
      await write(true);
    },
  };
}

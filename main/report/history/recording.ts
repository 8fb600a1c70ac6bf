import { messageOf } from '../../../shared/errors';
import type { ClusterContext } from '../../cluster/context';
import type { FleetNode } from '../../fleet/fleet';
import { Recorder } from './recorder';
import type { HistoryFile } from './store/history-file';

export interface Recording {
  recorder: Recorder;
  stop(): void;
}

const TICK_MS = 1000;
const WRITE_EVERY_MS = 2000;
const RETRY_AFTER_MS = 15_000;

/** Records until stopped. A write that fails raises a notice, and never reaches the rest of the engine. */
export function startRecording(context: ClusterContext, file: HistoryFile): Recording {
  const { fleet, clock } = context;
  const recorder = new Recorder(fleet, clock);
  let nextWriteAt = 0;
  const attempt = (key: string, work: () => void): boolean => {
    try {
      work();
      context.notify(key, null);
      return true;
    } catch (error) {
      context.notify(key, `History is not being saved to ${file.path}: ${messageOf(error)}`);
      return false;
    }
  };
  const write = (all: boolean): void => {
    const written = attempt('history', () => recorder.write(file, { all }));
    nextWriteAt = clock.monotonic() + (written ? WRITE_EVERY_MS - TICK_MS / 2 : RETRY_AFTER_MS);
  };
  const noteFrame = (node: FleetNode): void => recorder.noteFrame(node);
  const forget = (node: FleetNode): void => recorder.forget(node);
  fleet.events.on('judged', noteFrame).on('removed', forget);
  const timer = setInterval(() => {
    attempt('history-sampling', () => recorder.tick());
    if (clock.monotonic() >= nextWriteAt) write(false);
  }, TICK_MS);
  return {
    recorder,
    stop() {
      clearInterval(timer);
      fleet.events.off('judged', noteFrame).off('removed', forget);
      write(true);
    },
  };
}

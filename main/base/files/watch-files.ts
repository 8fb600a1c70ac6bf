import { stat, unwatchFile, watchFile, type Stats } from 'node:fs';

const POLL_MS = 500;
/** Longer than a poll, so that a file still being written is not reported until it rests. */
const QUIET_MS = POLL_MS + 100;

/**
 * Calls `onChange` once after each burst of changes since `readAt`; the result stops watching. It polls by path,
 * which survives an editor's rename, a swapped link and a folder made later, and sees edits made across NFS.
 */
export function watchFiles(
  paths: readonly string[],
  readAt: number,
  onChange: () => void,
): () => Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  const notice = (current: Stats, previous?: Stats): void => {
    const stillAbsent = current.nlink === 0 && previous?.nlink === 0;
    if (stopped || stillAbsent || current.isFIFO()) return;
    clearTimeout(timer);
    timer = setTimeout(onChange, QUIET_MS);
  };
  for (const path of paths) watchFile(path, { interval: POLL_MS, persistent: false }, notice);
  // Polling compares with its own first look, which may come after an edit. A file server's clock may be ahead.
  const catchUp = setTimeout(() => {
    for (const path of paths) {
      stat(path, (error, current) => {
        if (!error && Math.floor(current.ctimeMs) > readAt && current.ctimeMs < Date.now()) notice(current);
      });
    }
  }, POLL_MS).unref();
  return () => {
    stopped = true;
    clearTimeout(catchUp);
    clearTimeout(timer);
    for (const path of paths) unwatchFile(path, notice);
    return Promise.resolve();
  };
}

import { messageOf } from '../../../shared/errors';
import { watchFiles } from './watch-files';

export interface FollowedFile {
  reload(): Promise<void>;
  stop(): Promise<void>;
}

export interface Following<Content> {
  load: () => Promise<Content>;
  apply: (content: Content) => void;
  /** Null once the file is sound again. */
  report: (problem: string | null) => void;
}

/** Applies each edit of a file and of those that it names. After a broken edit the last good content stays. */
export function followFile<Content extends { files: string[] }>(
  first: Content,
  firstReadAt: number,
  { load, apply, report }: Following<Content>,
): FollowedFile {
  let latest = 0;
  let stopped = false;
  let unwatch = watchFiles(first.files, firstReadAt, () => void reload());

  async function reload(): Promise<void> {
    const attempt = ++latest;
    const isSuperseded = (): boolean => stopped || attempt !== latest;
    try {
      const readAt = Date.now();
      const content = await load();
      if (isSuperseded()) return;
      const unwatchOld = unwatch;
      unwatch = watchFiles(content.files, readAt, () => void reload());
      void unwatchOld();
      apply(content);
      report(null);
    } catch (error) {
      if (!isSuperseded()) report(messageOf(error));
    }
  }

  return {
    reload,
    stop: () => {
      stopped = true;
      return unwatch();
    },
  };
}

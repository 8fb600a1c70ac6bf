import type { FileWatch } from '../collect/link';

export interface FileWatcher {
  watch(handle: number, watch: FileWatch): void;
  unwatch(handle: number): void;
}

export interface WatchedFile {
  readonly handle: number;
  /** One value a key, or the first line. Empty until the node has read it. */
  values: readonly string[];
  readonly onChange: (() => void) | undefined;
}

/** The kernel files that a node's collector reads for us, with their latest values. */
export class WatchedFiles {
  private readonly files = new Map<number, WatchedFile>();
  private lastHandle = 0;

  constructor(private readonly watcher: FileWatcher) {}

  watch(watch: FileWatch, onChange?: () => void): WatchedFile {
    const file = { handle: ++this.lastHandle, values: [], onChange };
    this.files.set(file.handle, file);
    this.watcher.watch(file.handle, watch);
    return file;
  }

  unwatch({ handle }: WatchedFile): void {
    this.files.delete(handle);
    this.watcher.unwatch(handle);
  }

  apply(lines: readonly string[]): void {
    for (const line of lines) {
      if (line[0] !== 'f') continue;
      const divide = line.indexOf(' ', 2);
      const file = this.files.get(Number(line.slice(2, divide)));
      if (!file) continue;
      file.values = line.slice(divide + 1).split('\t');
      file.onChange?.();
    }
  }
}

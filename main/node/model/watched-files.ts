import { ownCopyOf, sharedText } from '../../base/shared-text';
import type { FileWatch } from '../collect/link';
import { parseNumber } from '../parse/numbers';

export interface FileWatcher {
  watch(handle: number, watch: FileWatch): void;
  unwatch(handle: number): void;
  findSlicesIn?(folders: readonly string[]): void;
}

export class WatchedFile {
  /** The values with tabs between them. Null until the node has read it. */
  private text: string | null = null;
  /** The first value, since counters are asked for several times a frame. NaN if it is no number. */
  private first = NaN;

  watchers = 0;

  constructor(
    readonly handle: number,
    readonly key: string,
  ) {}

  set(text: string): void {
    this.text = text;
    this.first = parseNumber(this.value()) ?? NaN;
  }

  number(index = 0): number | null {
    if (index > 0) return parseNumber(this.value(index));
    return Number.isNaN(this.first) ? null : this.first;
  }

  /** One value a key, or the first line. */
  value(index = 0): string | undefined {
    const { text } = this;
    if (text === null) return undefined;
    let start = 0;
    for (let skipped = 0; skipped < index; skipped++) {
      start = text.indexOf('\t', start) + 1;
      if (start === 0) return undefined;
    }
    const end = text.indexOf('\t', start);
    return text.slice(start, end === -1 ? undefined : end);
  }
}

/** The kernel files that a node's collector reads for us, with their latest values. */
export class WatchedFiles {
  private readonly files = new Map<number, WatchedFile>();
  private readonly byKey = new Map<string, WatchedFile>();
  private lastHandle = 0;

  constructor(private readonly watcher: FileWatcher) {}

  /** The node reads a file once for all who ask alike. */
  watch(watch: FileWatch): WatchedFile {
    const key = sharedText(`${watch.pace} ${watch.keys.join()} ${watch.path}`);
    let file = this.byKey.get(key);
    if (!file) {
      file = new WatchedFile(++this.lastHandle, key);
      this.files.set(file.handle, file);
      this.byKey.set(key, file);
      this.watcher.watch(file.handle, watch);
    }
    file.watchers++;
    return file;
  }

  unwatch(file: WatchedFile): void {
    if (--file.watchers > 0) return;
    this.files.delete(file.handle);
    this.byKey.delete(file.key);
    this.watcher.unwatch(file.handle);
  }

  apply(lines: readonly string[]): void {
    for (const line of lines) {
      if (line[0] !== 'f') continue;
      const divide = line.indexOf(' ', 2);
      const file = this.files.get(Number(line.slice(2, divide)));
      file?.set(ownCopyOf(line.slice(divide + 1)));
    }
  }
}

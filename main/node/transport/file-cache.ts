import { readFileSync, statSync } from 'node:fs';

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
  } catch {
    return '';
  }
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Parses a file once, and again when it changes. One that is missing or unreadable is empty, as it is to OpenSSH. */
export class FileCache<Parsed> {
  private readonly files = new Map<string, { stamp: string; parsed: Parsed }>();

  constructor(private readonly parse: (text: string, path: string) => Parsed) {}

  get(path: string): Parsed {
    const stamp = stampOf(path);
    let file = this.files.get(path);
    if (file?.stamp !== stamp) {
      file = { stamp, parsed: this.parse(stamp === '' ? '' : textOf(path), path) };
      this.files.set(path, file);
    }
    return file.parsed;
  }

  /** For a change that `edit` makes both to the file and to what was parsed from it. */
  update(path: string, edit: (parsed: Parsed) => void): void {
    const parsed = this.get(path);
    edit(parsed);
    this.files.set(path, { stamp: stampOf(path), parsed });
  }
}

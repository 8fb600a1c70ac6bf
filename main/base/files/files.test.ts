import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { InputError } from '../../../shared/errors';
import { folderWith } from '../../config/inventory/testing/files';
import { readTextFile } from './read-text-file';
import { watchFiles } from './watch-files';

describe('readTextFile', () => {
  it('drops a BOM, and takes a file of exactly the limit', async () => {
    expect(await readTextFile(join(folderWith({ a: '\uFEFFé' }), 'a'), 5)).toBe('é');
  });

  it.each([
    ['gone', 'no such file'],
    ['.', 'is a folder, not a file'],
    ['big', 'is larger than the limit of 10 B'],
    ['utf16', 'is not UTF-8 text; save it as plain text in UTF-8'],
  ])('names the file and the cause: %s', async (name, cause) => {
    const file = join(folderWith({ big: 'x'.repeat(11), utf16: 'n\0' }), name);
    await expect(readTextFile(file, 10)).rejects.toEqual(new InputError(`${file}: ${cause}`));
  });

  it('refuses a device', () => expect(readTextFile('/dev/zero', 10)).rejects.toThrow('is a device'));

  it('waits for the writer of a pipe', async () => {
    const pipe = join(folderWith({}), 'pipe');
    execFileSync('mkfifo', [pipe]);
    const [text] = await Promise.all([readTextFile(pipe, 10), writeFile(pipe, 'n01')]);
    expect(text).toBe('n01');
  });
});

it('watchFiles sees a file appear in a new folder, be replaced by a rename, and go', async () => {
  const folder = join(folderWith({}), 'later');
  const file = join(folder, 'hosts');
  const onChange = vi.fn();
  onTestFinished(watchFiles([file], Date.now() - 1000, onChange));
  const calls = (count: number) => vi.waitFor(() => expect(onChange).toHaveBeenCalledTimes(count), 20_000);
  mkdirSync(folder);
  writeFileSync(file, 'n1');
  await calls(1);
  writeFileSync(`${file}~`, 'n2');
  renameSync(`${file}~`, file);
  await calls(2);
  rmSync(file);
  await calls(3);
});

it('watchFiles reports an edit that came between the reading and the watch', async () => {
  const file = join(folderWith({ hosts: 'n1' }), 'hosts');
  const [missed, seen] = [vi.fn(), vi.fn()];
  onTestFinished(watchFiles([file], Date.now(), seen));
  onTestFinished(watchFiles([file], Date.now() - 1000, missed));
  await vi.waitFor(() => expect(missed).toHaveBeenCalledOnce(), 20_000);
  expect(seen).not.toHaveBeenCalled();
});

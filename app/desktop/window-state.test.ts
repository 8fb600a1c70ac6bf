import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readWindowState, writeWindowState } from './window-state';

const folder = mkdtempSync(join(tmpdir(), 'rackwarden-window-'));
const file = join(folder, 'window.json');
const laptop = { x: 0, y: 0, width: 1440, height: 900 };
const monitor = { x: 1440, y: 0, width: 2560, height: 1440 };
afterAll(() => rmSync(folder, { recursive: true }));

test('a window comes back to its display, unless that has been unplugged', () => {
  const state = { bounds: { x: 2000, y: 100, width: 1600, height: 1000 }, maximized: true };
  writeWindowState(file, state);
  expect(readWindowState(file, [laptop, monitor])).toEqual(state);
  expect(readWindowState(file, [laptop]).bounds).toEqual({ width: 1280, height: 820 });
});

test.each(['', '{"version":1,"bou', '{"version":1,"bounds":null}'])(
  'the damaged file %j gives the first window',
  (text) => {
    writeFileSync(file, text);
    expect(readWindowState(file, [laptop])).toEqual({
      bounds: { width: 1280, height: 820 },
      maximized: false,
    });
  },
);

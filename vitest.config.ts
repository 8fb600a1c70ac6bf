import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';
import { LongestFirst } from './e2e/real/support/longest-first.ts';

const UNIT = '{app,main,renderer,scripts,shared}/**/*.test.ts';
/** A mocked module would outlive its file in a shared worker. */
const mocking = globSync(UNIT).filter((file) => readFileSync(file, 'utf8').includes('vi.mock('));

export default defineConfig({
  test: {
    reporters: ['default', './e2e/support/vitest-skips.ts', './e2e/support/vitest-failures.ts'],
    // Lab tests mostly wait, so they gain from more workers than a small machine has cores.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          name: 'unit',
          // Loading the engine again for each file would take longer than the tests.
          isolate: false,
          unstubEnvs: true,
          include: [UNIT],
          exclude: mocking,
          testTimeout: 30_000,
        },
      },
      { test: { name: 'unit with mocks', include: mocking, testTimeout: 30_000 } },
      {
        test: {
          name: 'lab',
          include: ['e2e/engine/**/*.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
      {
        test: {
          name: 'real',
          include: ['e2e/real/**/*.test.ts'],
          testTimeout: 600_000,
          hookTimeout: 1_200_000,
          expect: { poll: { timeout: 120_000, interval: 500 } },
        },
      },
    ],
  },
});

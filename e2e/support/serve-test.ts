import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { builtCli } from './command-line';
import { whenServing, type Served } from './served';

/** `serve` starts the built command on a free port, and fails the test unless it stops cleanly. */
export const test = base.extend<{ home: string; serve: (...args: string[]) => Promise<Served> }>({
  home: async ({}, use) => {
    const home = mkdtempSync(join(tmpdir(), 'rackwarden-serve-'));
    await use(home);
    rmSync(home, { recursive: true });
  },
  serve: async ({ home }, use) => {
    const started: Served[] = [];
    await use(async (...args) => {
      const env = { ...process.env, RACKWARDEN_HOME: home };
      started.push(
        await whenServing(spawn(builtCli[0]!, [builtCli[1]!, 'serve', '--port', '0', ...args], { env })),
      );
      return started.at(-1)!;
    });
    for (const served of started) expect(await served.stop()).toBe(0);
  },
});

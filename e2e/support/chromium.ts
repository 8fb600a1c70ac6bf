import { spawnSync } from 'node:child_process';
import { test, type LaunchOptions } from '@playwright/test';

const onPath = spawnSync('sh', ['-c', 'command -v chromium || command -v chromium-browser'], {
  encoding: 'utf8',
});
const executablePath = process.env.CHROMIUM || onPath.stdout?.trim() || undefined;

/** The machine's own browser, so that nothing is downloaded. CHROMIUM names another. */
export function chromiumOptions(): LaunchOptions {
  return { executablePath, args: ['--disable-gpu', '--disable-quic', '--disable-smooth-scrolling'] };
}

export function needsChromium(): void {
  test.skip(executablePath === undefined, 'needs chromium on the PATH, or in CHROMIUM');
}

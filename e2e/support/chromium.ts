import { execFileSync } from 'node:child_process';
import type { LaunchOptions } from '@playwright/test';

/** The machine's own browser, so that nothing is downloaded. CHROMIUM names another. */
export function chromiumOptions(): LaunchOptions {
  const onPath = () =>
    execFileSync('sh', ['-c', 'command -v chromium || command -v chromium-browser || true'])
      .toString()
      .trim();
  return { executablePath: process.env.CHROMIUM ?? (onPath() || undefined), args: ['--disable-quic'] };
}

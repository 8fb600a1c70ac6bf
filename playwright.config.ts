import { defineConfig } from '@playwright/test';

export default defineConfig({
  projects: [
    { name: 'console', testDir: 'e2e/specs' },
    { name: 'real', testDir: 'e2e/real', testMatch: '*.spec.ts' },
  ],
  globalSetup: './e2e/support/global-setup.ts',
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: [['list'], ['./e2e/support/playwright-skips.ts'], ['./e2e/support/playwright-failures.ts']],
});

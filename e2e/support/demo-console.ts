import { expect, type Page } from '@playwright/test';
import { ConsolePage } from '../pages/console';
import type { Served } from './served';

/** The console in a browser, on a small simulated cluster. */
export async function openDemo(page: Page, serve: (...args: string[]) => Promise<Served>, ...args: string[]) {
  const served = await serve('--demo', '--demo-nodes', '12', '--interval', '0.5', ...args);
  const app = new ConsolePage(page);
  await page.goto(served.url);
  await served.ask('fleet.wait');
  // A key does not wait as a click does: one pressed before the first screen is drawn is lost.
  await expect(app.heading).toBeVisible();
  return { app, served };
}

import { expect } from '@playwright/test';
import { Desktop } from '../e2e/support/desktop';
import { ensureDisplay } from './setup/display';

/** The charts show the last minute, so the demo runs for that long first. */
const CHARTED_MS = 60_000;
/** Longer than a poll, so that every panel of a screen has its data. */
const SETTLE_MS = 2500;

async function capture(app: Desktop, name: string): Promise<void> {
  await app.lookAway();
  await app.page.waitForTimeout(SETTLE_MS);
  await app.page.screenshot({ path: `docs/images/${name}.png` });
  console.log(`docs/images/${name}.png`);
}

async function tour(app: Desktop): Promise<void> {
  await app.resize(1440, 900);
  await app.useTheme('dark');
  await expect(app.statusBar).toContainText('rogue processes', { timeout: 120_000 });
  await app.button('1m').click();
  await app.page.waitForTimeout(CHARTED_MS);
  await capture(app, 'overview');

  await app.goTo('Dashboard');
  await capture(app, 'dashboard');

  await app.goTo('Rogues');
  const largest = app.inbox.rows.first();
  await app.inbox.select(largest);
  await app.press('l');
  await capture(app, 'rogues');

  await app.press('Shift+K');
  await app.reaping.chooseAction('Warn, then reap');
  await capture(app, 'reap');
  await app.press('Escape');

  await app.details.getByRole('definition').nth(1).getByRole('button').click();
  await capture(app, 'node');
}

const stopDisplay = await ensureDisplay();
const app = await Desktop.launch(['--demo']);
try {
  await tour(app);
} finally {
  await app.close();
  stopDisplay();
}

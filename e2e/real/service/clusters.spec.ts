import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { stringify } from 'yaml';
import { ConsolePage } from '../../pages/console';
import { chromiumOptions, needsChromium } from '../../support/chromium';
import { test } from '../../support/serve-test';

test.use({ launchOptions: chromiumOptions() });
needsChromium();

test('one console shows, searches and reaps two clusters, and says when one is out of reach', async ({
  page,
  home,
  serve,
}) => {
  const other = await serve('--demo', '--demo-nodes', '10', '--interval', '0.5');
  const clusters = { alpha: { demo: 6, interval: 0.5 }, beta: { service: other.origin } };
  writeFileSync(join(home, 'site.yaml'), stringify({ clusters }));
  const app = new ConsolePage(page);
  await page.goto((await serve('--all-clusters')).url);
  const table = app.table('Clusters');
  await expect(table.row('beta')).toContainText(/rogue process.* of 10 nodes/);
  await expect(table.row('alpha')).toContainText(/rogue process.* of 6 nodes/);
  await app.expectAccessible();

  await app.goTo('Rogues');
  const row = app.inbox.row('beta', 'train.py').first();
  await expect(app.reaping.buttonIn(row)).toBeInViewport({ ratio: 1 });
  await app.reaping.buttonIn(row).click();
  await expect(app.reaping.outcomeIn(row)).toContainText('gone');
  expect((await other.ask('audit.query', { outcome: 'gone' })).entries).not.toEqual([]);

  const found = await app.search('name:slurmd');
  await found.row('beta', 'slurmd').first().getByRole('button', { name: /\d/ }).first().click();
  await expect(page.getByTitle('Switch cluster')).toContainText('beta');
  await expect(app.table('Processes').selectedRow).toContainText('slurmd');
  await app.switchCluster('Show all clusters');
  await app.goTo('Jobs');
  await app.button('alpha').click();
  await expect(app.heading).toHaveText('Jobs');
  await app.switchCluster('Show all clusters');
  expect(app.errors).toEqual([]);

  await other.stop();
  await expect(table.row('beta')).toContainText('Out of reach');
  await expect(app.statusBar).toContainText('beta out of reach');
});

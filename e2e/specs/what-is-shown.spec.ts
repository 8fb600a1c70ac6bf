import { expect } from '@playwright/test';
import { chromiumOptions, needsChromium } from '../support/chromium';
import { openDemo } from '../support/demo-console';
import { test } from '../support/serve-test';

test.use({ launchOptions: chromiumOptions() });
needsChromium();

test('an action takes the row that is shown, and Esc or a snooze always stops a reap', async ({
  page,
  serve,
}) => {
  const { app, served } = await openDemo(page, serve);
  await app.goTo('Rogues');
  const [first, second] = [app.inbox.rows.nth(0), app.inbox.rows.nth(1)];
  await first.getByRole('checkbox').check();
  await app.inbox.select(second);
  const user = (await app.inbox.column('User'))[1]!;
  await app.button('Act').click();
  await page.getByRole('menuitem', { name: 'Pause…' }).click();
  await expect.poll(async () => [...new Set(await app.reaping.targets.column('User'))]).toEqual([user]);
  await app.button('Cancel').click();
  await app.button('Unmark').click();

  const undo = page.getByRole('button', { name: /^Undo/ });
  const reap = app.reaping.buttonIn(app.inbox.selectedRow);
  await reap.dblclick();
  await expect(undo).toHaveCount(1);
  await app.inbox.filter.click();
  await app.press('Escape');
  await expect(undo).toHaveCount(0);
  await reap.click();
  await app.button('Reap by…').click();
  await app.press('Escape');
  await expect(app.inbox.grid.locator('[data-countdown]')).toHaveCount(0);
  await app.button('Cancel').click();
  await reap.click();
  await app.button('Snooze…').click();
  await expect(app.inbox.grid.locator('[data-countdown]')).toHaveCount(0);
  await app.button('Cancel').click();
  expect((await served.ask('audit.query')).entries).toEqual([]);

  await test.step('a reply that is lost is looked up', async () => {
    await page.route('**/api/reap.run', (route) => route.fetch().then(() => route.abort()));
    await reap.click();
    await expect(app.reaping.outcomeIn(app.inbox.grid)).toContainText('gone');
  });
});

test('a drain takes only nodes in sight, shows its progress, and keeps an earlier reason', async ({
  page,
  serve,
}) => {
  const { app, served } = await openDemo(page, serve);
  await app.goTo('Nodes');
  const filter = page.getByRole('searchbox');
  await app.nodes.select(app.nodes.row('n01'));
  await filter.fill('n[02-03]');
  await expect(app.nodes.rows).toHaveCount(2);
  await expect(app.button('Node actions')).toBeHidden();
  await app.nodes.select(app.nodes.row('n02'));
  await app.button('Node actions').click();
  await expect(page.getByRole('menuitem', { name: 'Resume scheduling…' })).toBeDisabled();
  await page.getByRole('menuitem', { name: 'Drain…' }).click();

  let release;
  const slow = new Promise((resolve) => (release = resolve));
  await page.route('**/api/nodes.drain', (route) => slow.then(() => route.continue()));
  await page.getByLabel('Reason').fill('bad fan');
  await app.button('Drain 1 node').click();
  await expect(app.dialog).toContainText('Working…');
  await expect(app.button('Cancel')).toBeHidden();
  await app.button('Hide').click();
  await app.button('Keyboard shortcuts').click();
  release();
  await expect(page.locator('.toasts')).toContainText('n02: drained');
  await app.button('Close').click();

  await filter.fill('drain');
  await expect(app.nodes.row('n02')).toContainText('drained');
  await app.node.act('Drain…');
  await expect(app.dialog).toContainText('n02 is drained: bad fan');
  await expect(app.button('Drain 0 nodes')).toBeDisabled();
  await app.button('Cancel').click();
  await app.node.act('Resume scheduling…');
  await expect(app.dialog).toContainText('bad fan');
  await app.press('Enter');
  await expect
    .poll(async () => (await served.ask('fleet.node', { name: 'n02' })).summary.drainReason)
    .toBeNull();
});

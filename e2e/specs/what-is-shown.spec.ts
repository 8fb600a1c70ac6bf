import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { ConsolePage } from '../pages/console';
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

  await test.step('a warning that a node refuses is not called told', async () => {
    const results = [
      { id: 'x', host: 'n01', pid: 7, user, args: 'x', outcome: 'denied', detail: 'n01 is stale' },
    ];
    const json = { ok: true, value: { results, deadline: Date.now(), drainable: [] } };
    await page.route('**/api/reap.run', (route) => route.fulfill({ json }), { times: 1 });
    await app.press('w');
    await app.dialog.getByRole('button', { name: /^Warn the owners of [1-9]/ }).click();
    await expect(app.dialog).toContainText('Nobody was warned');
    await app.reaping.dismissOutcome();
  });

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

test('a large export has each row once, and what is long or old is shown as it is', async ({
  page,
  serve,
}) => {
  const served = await serve('--demo', '--demo-nodes', '200');
  const app = new ConsolePage(page);
  await served.ask('fleet.wait');
  await page.goto(served.url);
  const edit = (route: string, change: (value) => void) =>
    page.route(`**/api/${route}`, async (request) => {
      const json = await (await request.fetch()).json();
      change(json.value);
      await request.fulfill({ json });
    });

  const found = await app.search('');
  await expect(found.rows.first()).toBeVisible();
  await app.press('Enter');
  const [download] = await Promise.all([page.waitForEvent('download'), app.press('E')]);
  const ids = JSON.parse(readFileSync(await download.path(), 'utf8')).map(({ id }) => id);
  expect(ids.length).toBeGreaterThan(11_000);
  expect(new Set(ids).size).toBe(ids.length);

  const { rows: ranked } = await served.ask('rogues.inbox');
  const hog = ranked.find(({ command }) => command === 'cc1plus');
  await page.goto(`${served.origin}/#/nodes/${hog.hosts}`);
  const finding = page.getByLabel('Findings').getByRole('listitem').first();
  await expect(finding).toContainText(/job \d+ waits for CPU .* rogue \(cc1plus\) takes \d+ of 64 cores/);
  await finding.getByText('Show processes').click();
  await expect(page.getByLabel('Filter processes')).toHaveValue(/^pid:\d+(,\d+){7}$/);
  await app.expectAccessible();

  await page.goto(`${served.origin}/#/nodes?q=offline`);
  await app.nodes.select(app.nodes.rows.first());
  await expect(app.main.locator('.table-footer')).toContainText('closed the connection during the handshake');

  await edit('dashboard.jobs', ({ rows }) =>
    rows.forEach((row, index) => (row.id = `${87_654_321 + index}_15`)),
  );
  await app.goTo('Jobs');
  const link = app.table('Jobs').rows.first().getByRole('button');
  expect(await link.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);

  await edit('history.series', ({ series }) => {
    for (const { values } of series)
      values.runningJobs &&= [...values.runningJobs.map(() => null).slice(2), 2, null];
  });
  await page.goto(`${served.origin}/#/dashboard?range=10080m`);
  await expect(app.main.locator('[data-line=Running]')).toHaveText(/^Running2at \d\d:\d\d$/);
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});

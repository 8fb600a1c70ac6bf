import { expect } from '@playwright/test';
import { ConsolePage } from '../pages/console';
import { chromiumOptions, needsChromium } from '../support/chromium';
import { openDemo } from '../support/demo-console';
import { test } from '../support/serve-test';

test.use({ launchOptions: chromiumOptions() });
needsChromium();

test('reload, Back, Forward, Esc, a second tab and a copied link all keep the place', async ({
  page,
  context,
  browser,
  serve,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const { app, served } = await openDemo(page, serve);
  await app.button('1h').click();
  const found = await app.search('name:kworker*');
  await found.sortBy('PID');
  const expectSearch = async (shown: ConsolePage) => {
    await expect(shown.page.getByRole('searchbox')).toHaveValue('name:kworker*');
    await expect(shown.table('Processes').grid.locator('[aria-sort=descending]')).toHaveText('PID');
  };
  await expect(page).toHaveURL(/#\/search\?q=name%3Akworker\*&sort=-pid&range=60m$/);
  await page.reload();
  await expectSearch(app);

  await found.rows.first().getByRole('button').first().click();
  await expect(app.node.processes.selectedRow).toBeInViewport();
  await page.reload();
  await expect(app.node.processes.selectedRow).toContainText('kworker');
  await page.goBack();
  await expectSearch(app);
  await page.goForward();
  await expect(app.details).toBeVisible();
  await app.press('Escape');
  await expect(app.details).toBeHidden();
  await app.press('Escape');
  await expectSearch(app);

  await app.button('Copy link').click();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).toBe(page.url());
  const tab = await context.newPage();
  await tab.goto(link);
  await expectSearch(new ConsolePage(tab));

  const colleague = new ConsolePage(await browser.newPage());
  await colleague.page.goto(link);
  await colleague.page.getByLabel('Address or token').fill('wrong');
  await colleague.press('Enter');
  await expect(colleague.main).toContainText('refuses that token');
  await colleague.page.goto(served.url);
  await expectSearch(colleague);
  expect(colleague.page.url()).toBe(link);
  await colleague.page.close();

  await page.goto(`${served.origin}/#/nodez`);
  await expect(app.main).toContainText('There is no screen called nodez');
  await page.goto(`${served.origin}/#/dashboard?at=2020-01-01T00:00Z`);
  await expect(app.main).toContainText('Showing 20');
  expect(app.errors).toEqual([]);
});

test('at the smallest size, a node opens on its rogue, and the keyboard reaches everything', async ({
  page,
  serve,
}) => {
  await page.setViewportSize({ width: 1000, height: 640 });
  const { app } = await openDemo(page, serve);
  await app.press('g', 'n');
  await app.nodes.grid
    .getByTitle(/Show the rogues/)
    .first()
    .click();
  const rogue = app.node.processes.row('rogue').first();
  await expect(app.reaping.buttonIn(rogue)).toBeInViewport({ ratio: 1 });
  await app.node.processes.select(rogue);
  await app.press('F9');
  await expect(page.getByRole('button', { name: /^Undo/ })).toBeInViewport({ ratio: 1 });
  await app.press('Escape', 'Tab');
  await expect(app.details).toBeFocused();
  const selected = await app.node.processes.selectedRow.getAttribute('aria-rowindex');
  await app.press('End');
  await expect.poll(() => app.details.evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(0);
  await expect(app.node.processes.selectedRow).toHaveAttribute('aria-rowindex', selected!);

  await app.button('Act').press('Enter');
  await expect(page.getByRole('menuitem').first()).toBeFocused();
  await app.press('ArrowDown');
  await expect(page.getByRole('menuitem', { name: 'Warn, then reap…' })).toBeFocused();
  await app.press('Escape');
  await expect(app.button('Act')).toBeFocused();
  await app.press('F2');
  await expect(app.node.processes.selectedRow.getByRole('checkbox')).toBeFocused();
});

test('on a phone, a rogue can be read, snoozed and reaped', async ({ page, serve }) => {
  await page.setViewportSize({ width: 390, height: 760 });
  const { app, served } = await openDemo(page, serve);
  await app.goTo('Rogues');
  await app.inbox.select(app.inbox.rows.first());
  await expect(app.button('Snooze…')).toBeInViewport({ ratio: 1 });
  await app.button('Snooze…').click();
  await app.button('Snooze').click();
  await expect.poll(() => served.ask('rogues.snoozes')).toHaveLength(1);
  await app.inbox.filter.fill('verdict:rogue');
  const reap = app.inbox.grid.getByRole('button', { name: 'Reap', exact: true }).last();
  await expect(reap).toBeInViewport({ ratio: 1 });
  await reap.click();
  await expect(app.reaping.outcomeIn(app.inbox.grid)).toContainText('gone');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

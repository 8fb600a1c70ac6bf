import { expect, type Route } from '@playwright/test';
import { ConsolePage } from '../pages/console';
import { chromiumOptions, needsChromium } from '../support/chromium';
import { test } from '../support/serve-test';

// In a browser, where the test can hold the engine's replies back.
test.use({ launchOptions: chromiumOptions() });
needsChromium();

async function searchOf(page, serve) {
  await page.goto((await serve('--demo', '--demo-nodes', '40')).url);
  const app = new ConsolePage(page);
  const found = await app.search('verdict:system');
  await found.sortBy('PID');
  await app.lookAway();
  await expect.poll(async () => Number(await found.grid.getAttribute('aria-rowcount'))).toBeGreaterThan(1000);
  return found;
}

test('a drag over a slow engine queues no requests, and the rows that stand in take no click', async ({
  page,
  serve,
}) => {
  const found = await searchOf(page, serve);
  const held: Route[] = [];
  await page.route('**/api/processes.search', (route) =>
    route.request().postDataJSON().offset > 0 ? void held.push(route) : route.continue(),
  );
  for (const row of [200, 400, 600, 800]) {
    await found.grid.evaluate((view, top) => view.scrollTo({ top }), row * 28);
    await page.waitForTimeout(300);
    await expect(found.rows.nth(10)).toBeInViewport();
  }
  expect(held).toHaveLength(1);
  const standIn = (await found.rows.nth(10).boundingBox())!;
  await page.mouse.click(standIn.x + 3, standIn.y + 10);
  await expect(found.grid.locator('[aria-selected=true]')).toHaveCount(0);

  await page.unrouteAll();
  const arrived = found.grid.locator('[aria-rowindex="805"]');
  await expect(arrived).toBeInViewport();
  await found.select(arrived);
  await expect(found.selectedRow).toHaveCount(1);
});

test('a window taller than a page of rows is filled when a short list grows', async ({ page, serve }) => {
  await page.setViewportSize({ width: 1280, height: 4000 });
  const found = await searchOf(page, serve);
  await page.getByRole('searchbox').fill('pid:1');
  await expect.poll(() => found.rows.count()).toBeLessThanOrEqual(40);
  await page.getByRole('searchbox').fill('verdict:system');
  const low = found.grid.locator('[aria-rowindex="125"]');
  await expect(low).toBeInViewport();
  await found.select(low);
  await expect(found.selectedRow).toHaveCount(1);
});

test('a row that is being reaped does not follow into a list that it is not part of', async ({
  page,
  serve,
}) => {
  await page.goto((await serve('--demo', '--demo-nodes', '40')).url);
  const app = new ConsolePage(page);
  const tray = page.getByRole('region', { name: 'Messages' });
  async function reapThenFilter(table) {
    await app.reaping.buttonIn(table.rows).first().click();
    await expect(app.reaping.undoIn(table.rows)).toHaveCount(1);
    await page.getByRole('searchbox').fill('user:nobody-at-all');
    await app.reaping.undoIn(tray).click();
    await expect(table.rows).toHaveCount(0);
  }
  await app.goTo('Rogues');
  await reapThenFilter(app.inbox);
  await reapThenFilter(await app.search('verdict:rogue'));
});

import { expect, test } from '@playwright/test';
import { Charts } from '../pages/charts';
import { FleetMap } from '../pages/fleet-map';
import { Desktop } from '../support/desktop';

test.describe.configure({ mode: 'serial' });

let app: Desktop;
let charts: Charts;
let map: FleetMap;

test.beforeAll(async () => {
  app = await Desktop.launch(['--demo', '--demo-nodes', '24']);
  charts = new Charts(app.page);
  map = new FleetMap(app.page);
  await app.resize(1280, 800);
  await expect(charts.stat('Live nodes')).toHaveText('24', { timeout: 120_000 });
});

test.afterEach(() => expect(app.errors).toEqual([]));
test.afterAll(() => app.close());

test('the overview says what rogues hold, and its map is grouped, coloured and walked by keyboard', async () => {
  await expect(charts.stat('GPUs held')).toHaveText('1');
  await expect(charts.panel('Holding most').getByRole('listitem').first()).toContainText('python train.py');
  await expect(map.group('rack01')).toHaveCount(20);
  await app.expectAccessible();

  await app.press('ArrowRight', 'ArrowRight', 'ArrowDown');
  await expect(map.focused).toHaveAccessibleName(/^n07: live/);
  await map.groupBy('By partition');
  await expect(map.group('gpu')).toHaveCount(4);
  await map.colourBy('CPU');
  await expect(map.cell('n01')).toHaveAttribute('data-shade', /^level-/);
  await app.expectAccessible();
  await map.colourBy('Rogues');

  await app.press('n');
  await expect(map.focused).toHaveAccessibleName(/\d rogue/);
  const name = await map.focused.getAttribute('data-node');
  await app.press('Enter');
  await expect(app.heading).toHaveText(name!);
});

test('the dashboard charts the cluster under one crosshair, and tracks a queue', async () => {
  await app.goTo('Dashboard');
  await charts.chooseRange('1m');
  await expect(charts.stat('Racks')).toHaveText('2');
  await expect(charts.stat('Queues')).toHaveText('4');
  await expect
    .poll(async () => (await charts.value('Cores', 'Allocated')) + (await charts.value('Cores', 'Available')))
    .toBeCloseTo(17 * 64 + 32 + 2 * 96 + 4 * 48, 0);
  await expect.poll(() => charts.value('Allocated against used', 'Cores')).toBeGreaterThan(20);
  await expect.poll(() => charts.value('Time of operations', 'Backfill cycle')).toBeGreaterThan(5);

  await charts.pointAt('Memory');
  await expect(charts.crosshairs).toHaveCount(7);
  expect(new Set(await charts.crosshairs.allTextContents()).size).toBe(1);

  await app.table('Queues').row('gpu').getByRole('button', { name: 'Track' }).click();
  await expect.poll(() => charts.value('Queue gpu', 'Maximum')).toBe(4 * 48);
  await app.expectAccessible();
});

test('a job that stands out shows its containers against their limits, and can be tracked', async () => {
  await app.goTo('Jobs');
  await app.page.getByRole('searchbox').fill('idle');
  const jobs = app.table('Jobs');
  await expect(jobs.rows.filter({ hasNotText: 'idle' })).toHaveCount(0);
  await expect(jobs.rows.first()).toContainText('idle GPUs');
  await app.expectAccessible();
  await app.page.getByRole('searchbox').fill('idle notebook');
  await expect(jobs.rows.filter({ hasNotText: 'notebook' })).toHaveCount(0);

  await jobs.rows.first().getByRole('button').click();
  await expect(app.main).toContainText('It uses next to none of its cores');
  await expect(app.table('Containers').rows.first()).toContainText(/0\.\d \/ \d+.*GiB.*cgroup-v2/);
  await expect.poll(() => charts.value('Cores', 'Used')).toBeLessThan(1);
  await app.expectAccessible();

  const [title, allocated] = [await app.heading.innerText(), await charts.value('Cores', 'Allocated')];
  await app.button('Track on the dashboard').click();
  await app.goTo('Dashboard');
  await expect.poll(() => charts.value(title, 'Demand')).toBe(allocated);
});

test('ended jobs keep their use, and no table of jobs scrolls sideways in a narrow window', async () => {
  const overflowOf = (name: string) =>
    app.table(name).grid.evaluate((grid) => grid.scrollWidth - grid.clientWidth);
  const jobs = app.table('Jobs');
  await app.goTo('Jobs');
  await app.page.getByRole('searchbox').fill('');
  for (const width of [1000, 1280]) {
    await app.resize(width, 800);
    await app.page.getByRole('button', { name: /^Running/ }).click();
    await expect.poll(() => overflowOf('Jobs')).toBe(0);
    await jobs.rows.first().getByRole('button').click();
    await expect.poll(() => overflowOf('Containers')).toBe(0);
    await app.page.goBack();
    await app.page.getByRole('button', { name: /^Ended/ }).click();
    await expect(jobs.grid).toContainText('Peak memory');
    await expect.poll(() => overflowOf('Jobs')).toBe(0);
  }
  await app.expectAccessible();
  await app.page.getByRole('searchbox').fill('completed batch');
  await expect(jobs.rows.filter({ hasText: 'GPUs' })).toHaveCount(0);
  await jobs.rows
    .filter({ hasText: /GiB \// })
    .first()
    .getByRole('button')
    .click();
  await expect(charts.stat('Peak memory')).toHaveText(/\d GiB/);
  await app.expectAccessible();
});

test('a user’s footprint leads to reaping their rogues, and dragging back shows them again', async () => {
  await app.goTo('Overview');
  await expect(charts.slider).toBeEnabled();
  await app.goTo('Users');
  const users = app.table('Users');
  await expect(users.rows.first()).toContainText('research_');
  await app.expectAccessible();
  await users.rows.first().getByRole('button').click();
  await expect(charts.stat('Rogue processes')).toHaveText('6');
  const host = await app.table('Footprint by node').rows.first().getByRole('button').innerText();
  await expect.poll(() => charts.value('Cores', 'Rogues')).toBeGreaterThan(2);
  await app.expectAccessible();

  const user = await app.heading.innerText();
  const seenAt = new Date();
  await app.button('Reap their rogues…').click();
  await app.dialog.getByRole('button', { name: /^Reap/ }).click();
  await expect(app.dialog).toContainText('gone');
  await app.press('Escape');
  await expect(app.button('Reap their rogues…')).toBeHidden();

  await app.goTo('Overview');
  await expect(charts.stat('GPUs held')).toHaveText('0');
  await charts.dragToOldest();
  await expect(app.main).toContainText(/Showing \d{4}-/);
  await charts.goToTime(new Date(seenAt.getTime() - 2000).toTimeString().slice(0, 8));
  await expect(charts.stat('GPUs held')).toHaveText('1');
  await expect(charts.panel('Rogues then')).toContainText('python train.py');
  await expect(map.cell(host)).toHaveAttribute('data-shade', 'rogue');
  await map.cell(host).click();
  await expect(app.table('Rogues then').row(user, 'python train.py', 'tmux')).toBeVisible();
  await expect(app.table('Busiest processes then').rows.first()).toBeVisible();
  await app.expectAccessible();
  await app.button('Live').click();
  await expect(app.table('Rogues then').grid).toBeHidden();
});

test('history lists each rogue’s life and the waste, and its limits can be changed', async () => {
  await app.goTo('History');
  await app.button('1 hour').click();
  await expect(charts.stat('Watched')).toHaveText(/\d\ds$/);
  await expect(app.table('Rogues seen').row('python train.py', 'ended')).toHaveCount(1);
  await expect(app.table('Rogues seen').row('MATLAB', 'running')).toHaveCount(1);
  await expect(app.table('Waste by user').row('research_')).toHaveCount(1);
  await app.expectAccessible();

  await app.button('Unused').click();
  await app.button('13 months').click();
  await expect(app.main).toContainText('The record is shorter than the period');
  await expect(charts.stat('Reaps')).toHaveText('1');
  await expect(app.table('Unused by account').row('physics')).toHaveCount(1);
  await app.expectAccessible();

  await app.button('Limits…').click();
  await app.dialog.getByLabel('Days to keep').fill('30');
  await app.button('Save').click();
  await expect(app.main).toContainText('kept for 30 days');
});

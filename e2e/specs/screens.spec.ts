import { Desktop, expect, test } from '../support/desktop';

test.describe.configure({ mode: 'serial' });

let app: Desktop;
test.beforeAll(async () => {
  app = await Desktop.launch(['--demo', '--demo-nodes', '12']);
  await expect(app.statusBar).toContainText(/on \d+ of 12 nodes/);
});
test.afterEach(() => expect(app.errors).toEqual([]));
test.afterAll(() => app?.close());

test('the demo says that it is simulated: in the title, on the page and in exports', async () => {
  await expect(app.page).toHaveTitle(/simulated/);
  await expect(app.statusBar).toContainText('Simulated');
  await app.goTo('Nodes');
  await expect(app.nodes.rows).toHaveCount(12);
  const { name, text } = await app.exported(() => app.press('e'));
  expect(name).toBe('simulated-nodes.csv');
  expect(text.trimEnd().split('\n')).toHaveLength(13);
  await app.expectAccessible();
});

test('the keyboard alone sorts, filters, marks, opens a node and comes back', async () => {
  await app.press('g', 'n', 'Shift+P');
  await expect(app.nodes.grid.locator('[aria-sort=descending]')).toHaveText('Busy cores');
  await app.press('Shift+N', 'j', 'Space');
  await expect(app.main).toContainText('1 marked');
  const second = (await app.nodes.column('Node'))[1]!;
  await app.press('Enter');
  await expect(app.heading).toHaveText(second);
  await app.press('Escape');
  await expect(app.nodes.selectedRow).toContainText(second);

  await app.press('/');
  await app.page.keyboard.type(second);
  await expect(app.nodes.rows).toHaveCount(1);
  await app.press('Escape', '?');
  await expect(app.dialog).toContainText('Mark the row');
  await app.expectAccessible();
  await app.press('Escape');
  await expect(app.nodes.rows).toHaveCount(12);
});

test('the palette switches the theme, and hands what it does not know to the search', async () => {
  await app.press('Control+k');
  await app.page.keyboard.type('light and');
  await app.expectAccessible();
  await app.press('Enter');
  await expect(app.page.locator('html')).toHaveCSS('color-scheme', 'dark');
  for (const text of ['system’s theme', 'verdict:managed']) {
    await app.press(':');
    await app.page.keyboard.type(text);
    await app.press('Enter');
  }
  await expect(app.page.getByRole('searchbox')).toHaveValue('verdict:managed');
  await expect(app.table('Processes').rows.first()).toContainText('managed');
});

test('a search draws only the rows in view, reaches its last row, and explains a bad query', async () => {
  const found = await app.search('verdict:system');
  await found.sortBy('PID');
  await app.lookAway();
  await expect.poll(async () => Number(await found.grid.getAttribute('aria-rowcount'))).toBeGreaterThan(301);
  expect(await found.rows.count()).toBeLessThan(60);
  await app.press('End');
  await expect(found.selectedRow.getByRole('gridcell').nth(2)).toHaveText('1');
  await expect(app.details).toContainText('protected');
  await app.expectAccessible();

  await app.page.getByRole('searchbox').fill('cpu>lots');
  await expect(app.main).toContainText('"lots" is not a percentage');
  await app.page.getByRole('searchbox').fill('pid:1');
  await expect(found.rows.first()).toBeInViewport();
});

test('a node shows its tree with totals, its containers, users and jobs beside the scheduler’s report', async () => {
  const found = await app.search('verdict:managed cpu>20');
  await found.rows.first().dblclick({ position: { x: 3, y: 10 } });
  await app.lookAway();
  const { processes, containers, users, jobs } = app.node;
  await expect(processes.selectedRow).toBeInViewport();
  await expect(app.details).toContainText('slurmstepd');
  await expect(app.node.usage.getByRole('row', { name: 'Cores' })).toHaveText(/[\d.]+ \/ \d+\d+ \/ \d+/);
  await app.expectAccessible();

  await app.press('Home');
  await expect(processes.selectedRow.getByRole('gridcell').nth(1)).toHaveText('1');
  await app.press('h');
  await expect(processes.rows).toHaveText([/\+\d+.*%.*[MG]iB/]);
  await app.press('t');
  await expect(processes.grid.getByRole('button', { name: /Expand|Collapse/ })).toHaveCount(0);
  await expect(processes.rows.nth(5)).toBeVisible();

  await app.node.show('Containers');
  await containers.select(containers.row('slurm', 'cgroup v').first());
  await expect(app.node.chart('Memory by container')).toContainText('Limit');
  await app.node.show('Users');
  await expect(users.rows.first()).toContainText(/u20\d\d|research_/);
  await app.node.show('Jobs');
  await expect(jobs.row('RUNNING').first()).toBeVisible();
});

test('a node is drained with a reason, resumed, and set aside for maintenance', async () => {
  await app.node.act('Drain…');
  await expect(app.button('Drain 1 node')).toBeDisabled();
  await app.dialog.getByLabel('Reason').fill('bad DIMM');
  await app.button('Drain 1 node').click();
  await expect(app.main).toContainText('The scheduler reports: bad DIMM');
  await app.node.act('Resume scheduling…');
  await app.button('Resume 1 node').click();
  await expect(app.main).not.toContainText('bad DIMM');

  const node = (await app.heading.textContent())!;
  await app.node.act('Start maintenance…');
  await app.dialog.getByLabel('Reason').fill('firmware');
  await app.press('Enter');
  await expect(app.main).toContainText('In maintenance');
  await app.goTo('Enforcement');
  const end = app.table('Maintenance').row(node, 'firmware').getByRole('button', { name: 'End' });
  await end.click();
  await expect(end).toHaveCount(0);
  await app.lookAway();
  await expect(app.main).toContainText('No node is in maintenance');
});

test('leftovers are listed by owner, with the command that would remove them', async () => {
  await app.goTo('Leftovers');
  await app.main.getByRole('row').filter({ hasText: 'Select for the command' }).first().click();
  const details = app.main.getByRole('region', { name: 'Details' });
  await expect(details.locator('code')).toContainText(/^sudo sh -c .* \/dev\/shm\/torch_/);
  await app.expectAccessible();
});

test("a limit leads to its user's step and chart; they are forgiven, limited by hand, and freed", async () => {
  await app.goTo('Limits');
  const limits = app.table('Limits');
  await expect(limits.row('Active', 'policy:escalation')).toContainText(/\dm \d\ds/);
  await app.expectAccessible();
  await app.table('Steps').rows.first().dblclick();
  const step = app.main.getByRole('region', { name: 'Step 2' });
  await expect(step.locator('[data-line=Allowed]')).toContainText('%');
  await app.expectAccessible();
  await app.button('Forgive').click();
  await expect(step).toBeHidden();

  await app.button('Limit…').click();
  await app.dialog.getByLabel('CPU, in percent').fill('lots');
  await expect(app.dialog).toContainText('Give a CPU cap');
  await app.dialog.getByLabel('CPU, in percent').fill('25');
  await expect(app.dialog).toContainText('25% CPU');
  await app.expectAccessible();
  await app.dialog.getByRole('button', { name: /^Limit on/ }).click();
  await expect(limits.rows.first()).toContainText('25%');
  const count = await limits.rows.count();
  await app.button('Lift').first().click();
  await app.lookAway();
  await expect(limits.row('Active')).toHaveCount(count - 1);
});

test("a notice is previewed and tested, and leads to its owner's story, which can be copied", async () => {
  await app.goTo('Notices');
  await app.button('Reaped').click();
  await expect(app.main).toContainText('1 process of alice on n07 was ended');
  await app.button('Send a test…').click();
  await app.dialog.getByLabel('User').fill('u2003');
  await app.press('Enter');
  await expect(app.table('Notices').row('test', 'u2003@example.org')).toContainText('simulated');
  await app.expectAccessible();

  await app.table('Notices').row('test', 'u2003@example.org').dblclick();
  const story = app.main.getByRole('region', { name: 'Why was my process killed?' });
  await story.getByLabel('PID or job').fill('job 1');
  await expect(story).toContainText('no warning, signal or limit for job 1 of u2003');
  await story.getByLabel('PID or job').fill('job 9003');
  await expect(story).toContainText(/did to job 9003.*the rule "leftovers".*550 no such mailbox/s);
  await app.button('Copy for a ticket').click();
  await expect
    .poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText()))
    .toBe(await story.locator('pre').textContent());
  await app.expectAccessible();
});

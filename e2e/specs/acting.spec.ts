import { readFileSync } from 'node:fs';
import { type Lab, startLab } from '../lab';
import { needsLab } from '../lab/playwright';
import { Desktop, expect, test } from '../support/desktop';

needsLab();
test.describe.configure({ mode: 'serial' });

const POLICY = `# Booked by hand
scheduler: none
minAge: 1s
reservations:
  - { user: research_alpha, hosts: n01 }
`;
const MARKUP = '=1+1 <img src=x onerror=alert(1)> \u202Egnp';

let lab: Lab;
let app: Desktop;
let policy: string;
const pids: Record<string, number> = {};

/** A process that is only told apart by its name. */
function plant(node: string, user: string, name: string): Promise<number> {
  return lab.node(node).daemon(`exec -a '${name}' sleep 9000`, { user });
}

test.beforeAll(async () => {
  lab = await startLab({ nodes: 3 });
  const planted = [
    ['n01', 'u2001', 'undone'],
    ['n01', 'u2002', 'spread'],
    ['n02', 'u2002', 'spread'],
    ['n01', 'u2003', 'tuned'],
    ['n01', 'u2004', 'tolerated'],
    ['n01', 'u2005', MARKUP],
    ['n01', 'research_alpha', 'booked'],
    ['n02', 'research_beta', 'stranded'],
    ['n03', 'research_beta', 'unreachable'],
  ] as const;
  for (const [node, user, name] of planted) pids[`${name}@${node}`] = await plant(node, user, name);
  policy = lab.write('policy.yaml', POLICY);
  const inventory = lab.write('hosts', 'root@n01\nn02\nviewer@n03');
  app = await Desktop.launch(['-i', inventory, '-F', lab.sshConfig, '--policy', policy]);
  await app.goTo('Rogues');
  await expect(app.statusBar).toContainText('8 rogue processes on 3 of 3 nodes');
});

test.beforeEach(async () => {
  await app.goTo('Rogues');
  await app.inbox.filter.fill('');
});

test.afterEach(() => expect(app.errors).toEqual([]));

test.afterAll(async () => {
  await app?.close();
  await lab.close();
});

test('Undo stops the countdown, in its row or from another screen', async () => {
  const row = app.inbox.row('undone');
  await app.reaping.buttonIn(row).click();
  await app.reaping.undoIn(row).dblclick({ position: { x: 80, y: 10 } });
  await expect(app.reaping.buttonIn(row)).toBeVisible();

  await app.inbox.select(row);
  await app.press('F9', 'g', 'a');
  await expect(app.page.getByRole('region', { name: 'Messages' })).toContainText('undone on n01');
  await app.press('Escape');
  await expect(app.page.getByRole('button', { name: /^Undo/ })).toHaveCount(0);
  // The audit test, long after the five seconds, finds that nothing was sent.
});

test('text from a node stays text in the page and in an export', async () => {
  await app.inbox.select(app.inbox.row('u2005'));
  await expect(app.details).toContainText('=1+1 <img src=x onerror=alert(1)>');
  await app.expectAccessible();
  const found = await app.search('user:u2005');
  await expect(found.rows).toHaveText([/<img src=x onerror=alert\(1\)> \\u202egnp/]);
  await expect(app.main.locator('img')).toHaveCount(0);

  const csv = await app.exported(() => app.chooseFromMenu('table.export-csv'));
  expect(csv.name).toBe('processes.csv');
  expect(csv.text).toContain(",u2005,rogue,'=1+1 <img");
  const json = await app.exported(() => app.press('Enter', 'Shift+E'));
  expect(JSON.parse(json.text)).toMatchObject([{ host: 'n01', user: 'u2005', args: `${MARKUP} 9000` }]);
});

test('a bulk reap takes what its dialog lists, and not a rogue that came after', async () => {
  const fold = app.inbox.row('spread').first();
  await expect(fold).toContainText('n[01-02]');
  await app.inbox.unfold(fold);
  await expect(app.inbox.row('spread')).toHaveCount(3);

  await app.button('Reap by…').click();
  await app.dialog.getByLabel('User', { exact: true }).fill('u2002');
  await app.press('Enter');
  await app.reaping.chooseAction('Kill at once');
  await expect(app.button('Kill 2 processes')).toBeEnabled();
  await expect(app.reaping.targets.rows).toHaveText([/n01.*spread/, /n02.*spread/]);
  const late = await plant('n02', 'u2002', 'late');
  await app.expectAccessible();
  await expect(app.statusBar).toContainText('9 rogue processes');

  await app.reaping.confirm('Kill 2 processes');
  await expect(app.reaping.outcomes.row('gone')).toHaveCount(2);
  await app.reaping.dismissOutcome();
  expect(lab.node('n01').isAlive(pids['spread@n01']!)).toBe(false);
  expect(lab.node('n02').isAlive(pids['spread@n02']!)).toBe(false);
  expect(lab.node('n02').isAlive(late)).toBe(true);
});

test('a rogue is paused, resumed, reniced, warned and signalled', async () => {
  const tuned = () => lab.node('n01').process(pids['tuned@n01']!);
  async function act(action: string, button: string, prepare?: () => Promise<unknown>) {
    await app.inbox.select(app.inbox.row('tuned'));
    await app.details.getByRole('button', { name: 'Act' }).click();
    await app.page.getByRole('menuitem', { name: action }).click();
    await prepare?.();
    await app.reaping.confirm(`${button} 1 process`);
    if (action.startsWith('Warn'))
      await expect(app.dialog).toContainText(/Reached on no terminal: u2003 on n01.* at \d{4}-\d\d-\d\d /);
    await app.reaping.dismissOutcome();
  }
  await act('Pause', 'Pause');
  expect(tuned()?.state).toBe('T');
  await act('Resume', 'Resume');
  expect(tuned()?.state).toBe('S');
  await act('Renice', 'Renice', () => app.dialog.getByLabel('Nice value').fill('7'));
  expect(tuned()?.nice).toBe(7);

  await act('Warn, then reap', 'Warn the owners of');
  await expect(app.inbox.row('tuned')).toContainText('Warned');
  await app.goTo('Enforcement');
  const warnings = app.table('Warnings');
  await expect(warnings.rows).toHaveText([/n01.*u2003.*tuned/]);
  await app.expectAccessible();
  await app.button('Cancel request').click();
  await app.lookAway();
  await expect(warnings.rows).toHaveCount(0);

  await app.goTo('Rogues');
  await act('Send a signal', 'Signal', () =>
    app.dialog.getByLabel('Signal', { exact: true }).selectOption('USR1'),
  );
  await expect.poll(() => lab.node('n01').isAlive(pids['tuned@n01']!)).toBe(false);
});

test('work that is not rogue goes only with an override', async () => {
  await app.openNode('n01');
  await app.node.processes.select(app.node.processes.row('booked'));
  await app.press('F9');
  await expect(app.reaping.leftAlone.rows).toHaveText([/booked.*spared/]);
  await expect(app.button('Reap 0 processes')).toBeDisabled();
  await app.dialog.getByLabel('Override the verdict').check();
  await expect(app.reaping.targets.rows).toHaveText([/reserved.*booked/]);
  await app.reaping.confirm('Reap 1 process');
  await app.reaping.dismissOutcome();
  expect(lab.node('n01').isAlive(pids['booked@n01']!)).toBe(false);
});

test('a snooze hides a rogue; an exemption is previewed, then written with the comments kept', async () => {
  const row = app.inbox.row('tolerated');
  await app.inbox.select(row);
  await app.lookAway();
  await app.press('s');
  await app.dialog.getByLabel('Note').fill('thesis due');
  await app.press('Enter');
  await expect(row).toHaveCount(0);
  await app.inbox.show('Snoozed');
  await expect(app.inbox.snoozes.rows).toHaveText([/tolerated.*u2004.*n01.*thesis due/]);
  await app.button('End snooze').click();
  await app.inbox.show('Inbox');

  await app.inbox.select(row);
  await app.lookAway();
  await app.press('x');
  await app.dialog.getByLabel('What to allow').selectOption({ label: 'Exempt the user u2004, everywhere' });
  await expect(app.table('Verdict changes').rows).toHaveText([/u2004.*tolerated.*n01.*rogue.*exempt/]);
  expect(readFileSync(policy, 'utf8')).toBe(POLICY);
  await app.button('Write to the policy').click();
  await expect(row).toHaveCount(0);
  expect(readFileSync(policy, 'utf8')).toMatch(/^# Booked by hand\n.*exempt:.*u2004/s);
});

test('rows hold still under the pointer, and move once it leaves', async () => {
  const row = app.inbox.row('u2005');
  await row.hover();
  const before = await app.inbox.column('User');
  await lab.node('n01').run(`kill ${pids[`${MARKUP}@n01`]}`);
  await expect(app.reaping.buttonIn(row)).toHaveCount(0);
  expect(await app.inbox.column('User')).toEqual(before);
  await app.lookAway();
  await expect(row).toHaveCount(0);
});

test('view-only and stale are said in place of the button', async () => {
  await expect(app.inbox.row('unreachable')).toContainText('View-only');
  await expect(app.reaping.buttonIn(app.inbox.row('unreachable'))).toHaveCount(0);

  const stranded = app.inbox.row('stranded');
  await expect(app.reaping.buttonIn(stranded)).toBeVisible();
  await lab.node('n02').freeze();
  await expect(stranded).toContainText('Stale');
  await app.inbox.select(stranded);
  await app.press('F9');
  await expect(app.page.getByRole('region', { name: 'Messages' })).toContainText('last known state');
  await expect(app.reaping.undoIn(stranded)).toHaveCount(0);
});

test('the doctor names what is wrong on which node', async () => {
  lab.node('n02').thaw();
  await lab.node('n02').stop();
  await expect(app.statusBar).toContainText('1 offline');
  await app.goTo('Doctor');
  const problems = app.page.getByRole('region', { name: 'What to fix' }).getByRole('listitem');
  await expect(problems.filter({ hasText: 'n02:' })).toContainText('failed');
  await expect(problems.filter({ hasText: 'n03:' })).toContainText('sudo');
  await expect(app.table('Checks').row('Right to signal', 'n01')).toContainText('ok');
  await app.expectAccessible();
});

test('the audit log is filtered and exported, and has nothing of what was undone', async () => {
  await app.goTo('Audit log');
  await app.page.getByRole('searchbox').fill('u2002');
  await app.page.getByLabel('Event').selectOption('outcome');
  await expect(app.audit.rows).toHaveText([/kill.*spread.*gone/, /kill.*spread.*gone/]);
  await app.audit.select(app.audit.row('n01'));
  await expect(app.details).toContainText(/u2002 has no .* on n01/);
  await app.expectAccessible();
  const { text } = await app.exported(() => app.press('Shift+E'));
  expect(JSON.parse(text)).toMatchObject(
    [1, 2].map(() => ({ user: 'u2002', outcome: 'gone', verdict: 'rogue' })),
  );

  await app.page.getByLabel('Event').selectOption('');
  await app.page.getByRole('searchbox').fill('undone');
  await expect(app.main).toContainText('No entry matches');
  expect(lab.node('n01').isAlive(pids['undone@n01']!)).toBe(true);
});

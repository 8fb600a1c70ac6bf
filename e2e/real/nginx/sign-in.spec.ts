import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Browser, expect, test } from '@playwright/test';
import { stringify } from 'yaml';
import { needsLab } from '../../lab/playwright';
import { ConsolePage } from '../../pages/console';
import { chromiumOptions, needsChromium } from '../../support/chromium';
import { builtCli, runToEnd } from '../../support/command-line';
import { type RogueLab, startRogueLab } from '../../support/rogue-lab';
import { type Served, whenServing } from '../../support/served';
import { hasNginx, passwordOf, startNginx } from './nginx';

needsLab();
needsChromium();
test.skip(!hasNginx, 'needs nginx');
test.use({ launchOptions: chromiumOptions(), ignoreHTTPSErrors: true });

let lab: RogueLab;
let nginx: Awaited<ReturnType<typeof startNginx>>;
let served: Served;
let home: string;
let url: string;

function writeSite(owners: boolean): void {
  const proxy = { url, socket: nginx.socket, group: 'www-data', groupsHeader: 'X-Remote-Groups' };
  const roles = [
    { role: 'admin', groups: ['hpcadmin'] },
    { role: 'operator', users: ['olga'], clusters: ['alpha'] },
    { role: 'viewer', groups: ['helpdesk'] },
  ];
  const clusters = { alpha: { hosts: 'n01', sshConfig: lab.sshConfig, policy: lab.policy, interval: 0.5 } };
  writeFileSync(
    join(home, 'site.yaml'),
    stringify({ default: 'alpha', clusters, access: { proxy, roles, owners } }),
  );
}

test.beforeAll(async () => {
  home = mkdtempSync(join(tmpdir(), 'rackwarden-sign-in-'));
  [lab, nginx] = await Promise.all([
    startRogueLab(),
    startNginx({ ada: 'staff,hpcadmin', olga: 'staff', vera: 'helpdesk', u2001: '' }),
  ]);
  url = `${nginx.origin}/rackwarden/`;
  writeSite(true);
  const env = { ...process.env, RACKWARDEN_HOME: home };
  served = await whenServing(
    spawn(builtCli[0]!, [builtCli[1]!, 'serve', '--port', '0', '--behind-proxy'], { env }),
  );
});

test.afterAll(async () => {
  await served?.stop();
  await Promise.all([nginx?.close(), lab?.close()]);
  rmSync(home, { recursive: true });
});

async function signIn(browser: Browser, username: string, place = '') {
  const context = await browser.newContext({ httpCredentials: { username, password: passwordOf(username) } });
  const app = new ConsolePage(await context.newPage());
  // As people type it, without the last slash.
  await app.page.goto(`${url.slice(0, -1)}${place}`);
  const post = (route: string, data: object = {}, headers = {}) =>
    context.request.post(`${url}api/${route}`, { data, headers });
  return Object.assign(app, { post, close: () => context.close() });
}

const rogueUsers = async () => (await served.ask('rogues.trees')).rows.map(({ root }) => root.user);

test('a viewer looks, an operator reaps, and an admin edits the policy', async ({ browser }) => {
  const [first, second] = await Promise.all(
    ['u2003', 'u2004'].map((user) => lab.n01.daemon('sleep 9100', { user })),
  );

  const viewer = await signIn(browser, 'vera', '#/rogues');
  await expect(viewer.statusBar).toContainText('vera, viewer');
  await expect(viewer.inbox.row('u2003')).toContainText('Read-only');
  await expect(viewer.button('Reap by…')).toHaveAttribute('title', /takes an operator/);
  const everything = { requestId: 'r1', selection: { kind: 'rogues' } };
  const refused = await viewer.post('reap.run', everything, {
    'X-Remote-User': 'ada',
    'X-Remote-Groups': 'hpcadmin',
  });
  expect([refused.status(), await refused.json()]).toMatchObject([403, { code: 'forbidden' }]);
  expect(viewer.errors).toEqual([]);
  await viewer.close();

  const operator = await signIn(browser, 'olga', '#/rogues');
  await expect(operator.statusBar).toContainText('olga, operator');
  expect((await operator.post('reap.run', everything, { Origin: 'https://localhost' })).status()).toBe(403);
  await operator.inbox.row('u2004').getByText('sleep').click();
  await expect(operator.button('Snooze…')).toBeEnabled();
  await expect(operator.button('Exempt…')).toBeDisabled();
  await operator.reaping.buttonIn(operator.inbox.row('u2003')).click();
  await expect(operator.reaping.outcomeIn(operator.inbox.row('u2003'))).toContainText('gone');
  expect([lab.n01.isAlive(first!), lab.n01.isAlive(second!)]).toEqual([false, true]);
  await operator.close();

  const admin = await signIn(browser, 'ada', '#/rogues');
  await expect(admin.statusBar).toContainText('ada, admin');
  await admin.inbox.row('u2004').getByText('sleep').click();
  await admin.button('Exempt…').click();
  await admin.dialog.locator('[type=submit]').click();
  await expect.poll(rogueUsers).toEqual([]);
  await admin.goTo('Audit log');
  await expect(admin.audit.row('olga', 'outcome', 'u2003', 'gone')).toHaveCount(1);
  await expect(admin.audit.row('vera', 'reap.run', 'denied')).toHaveCount(1);
  await expect(admin.audit.row('ada', 'protection')).not.toHaveCount(0);
  expect(admin.errors).toEqual([]);
  await admin.close();
});

test('an owner sees only their own, gets more time from an operator, and ends it', async ({ browser }) => {
  const [own, other] = [
    await lab.plantRogue(9201),
    await lab.n01.daemon('tail -f /dev/null', { user: 'u2005' }),
  ];
  await expect.poll(rogueUsers).toEqual(expect.arrayContaining(['u2001', 'u2005']));
  await served.ask('reap.run', { requestId: 'w1', selection: { kind: 'rogues' }, warnSeconds: 3600 });

  const owner = await signIn(browser, 'u2001', '#/audit');
  await expect(owner.heading).toHaveText('Your processes');
  await expect(owner.main).toContainText('You have a warning for 1 process on n01');
  await expect(owner.main).not.toContainText(/u200[2-5]|tail/);
  await owner.button('Ask for more time…').click();
  await owner.dialog.getByLabel('Reason').fill('My thesis is due');
  await owner.button('Ask').click();
  await expect(owner.main).toContainText('No answer yet');
  await owner.expectAccessible();

  const operator = await signIn(browser, 'olga');
  await operator.button('Review').click();
  await operator.button('Grant…').click();
  await expect(operator.dialog).toContainText('My thesis is due');
  await operator.dialog.locator('[type=submit]').click();
  await expect(owner.main).toContainText('May run until');
  await expect(owner.main).not.toContainText('You have a warning');
  await operator.close();

  await owner.button('End…').click();
  await owner.button('End 1 process').click();
  await expect(owner.table('What was done').row('you', 'gone')).toHaveCount(1);
  expect([lab.n01.isAlive(own), lab.n01.isAlive(other)]).toEqual([false, true]);
  expect(owner.errors).toEqual([]);

  writeSite(false);
  await expect.poll(async () => (await owner.post('own.get')).status()).toBe(403);
  await expect(owner.page.getByText('u2001 has no role here')).toBeVisible();
  await owner.close();
});

test('a script gets through with a named token until it is revoked, and other users cannot open the socket', async ({
  request,
}) => {
  const token = (...args: string[]) => runToEnd([...builtCli, 'token', ...args], { RACKWARDEN_HOME: home });
  const { stdout } = await token('create', 'grafana', '--role', 'viewer');
  expect(stdout).toMatch(/^[\w-]+\n$/);
  const headers = { Authorization: `Bearer ${stdout.trim()}`, 'X-Remote-User': 'ada' };
  const scripts = `${nginx.origin}/rackwarden-scripts`;
  expect(await (await request.get(`${scripts}/metrics`, { headers })).text()).toContain('rackwarden_nodes');
  expect((await request.post(`${scripts}/api/enforcement.resetBreaker`, { headers })).status()).toBe(403);
  expect(JSON.parse((await token('list', '--json')).stdout).tokens).toMatchObject([
    { name: 'grafana', role: 'viewer' },
  ]);
  expect((await token('revoke', 'grafana')).code).toBe(0);
  expect((await request.get(`${scripts}/metrics`, { headers })).status()).toBe(401);

  const mayOpen = async (user: string) =>
    (await runToEnd(['runuser', '-u', user, '--', 'test', '-w', nginx.socket], {})).code === 0;
  expect([await mayOpen('www-data'), await mayOpen('nobody')]).toEqual([true, false]);
});

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, fstatSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { waitFor } from '../lab';
import { needsLab } from '../lab/playwright';
import { ConsolePage } from '../pages/console';
import { chromiumOptions, needsChromium } from '../support/chromium';
import { builtCli, runToEnd } from '../support/command-line';
import { startRogueLab, type RogueLab } from '../support/rogue-lab';
import { test } from '../support/serve-test';

test.use({ launchOptions: chromiumOptions() });

const smallDemo = ['--demo', '--demo-nodes', '10', '--interval', '0.5'];

test.describe('in a browser', () => {
  needsLab();
  needsChromium();
  let lab: RogueLab;
  test.beforeAll(async () => {
    lab = await startRogueLab();
  });
  test.afterAll(() => lab.close());

  test('the console reaps a rogue, and opens only with the token', async ({ page, browser, serve }) => {
    const pid = await lab.plantRogue(9003);
    const served = await serve(...lab.targets);
    const app = new ConsolePage(page);
    await page.goto(served.url);
    await app.goTo('Rogues');
    expect(page.url()).not.toContain('token');
    await page.reload();
    await app.goTo('Rogues');

    const row = app.inbox.row('u2001');
    await app.reaping.buttonIn(row).click();
    await expect(app.reaping.outcomeIn(row)).toContainText('gone');
    expect([lab.n01.isAlive(pid), lab.n01.isAlive(lab.reservedPid)]).toEqual([false, true]);
    await app.goTo('Audit log');
    await expect(app.audit.row('outcome', 'u2001', 'gone', '(serve)')).toHaveCount(1);
    expect(app.errors).toEqual([]);

    const stranger = await browser.newPage();
    await stranger.goto(served.origin);
    await expect(stranger.getByText('The token is missing')).toBeVisible();
  });

  test('read-only mode offers no reap, and refuses one sent by hand', async ({ page, serve }) => {
    const pid = await lab.plantRogue(9004);
    const served = await serve(...lab.targets, '--read-only');
    const app = new ConsolePage(page);
    await page.goto(served.url);
    await app.goTo('Rogues');
    await expect(app.inbox.row('u2001')).toContainText('Read-only');
    await expect(app.reaping.buttonIn(app.inbox.row('u2001'))).toHaveCount(0);

    const response = await served.post('reap.run', { requestId: 'r1', selection: { kind: 'rogues' } });
    expect([response.status, await response.json()]).toMatchObject([403, { code: 'read-only' }]);
    expect((await served.post('session.open', { targets: { kind: 'demo' } })).status).toBe(400);
    expect(lab.n01.isAlive(pid)).toBe(true);
  });
});

test("the API gives the cluster's, a queue's and a job's figures", async ({ serve }) => {
  const served = await serve(...smallDemo);
  const { figures, queues } = await waitFor('measured use', async () => {
    const cluster = await served.ask('dashboard.cluster');
    return cluster.figures.usedCores > 0 && cluster.figures.runningJobs > 0 ? cluster : null;
  });
  expect(figures.allocatedCores).toBe(queues.reduce((sum, queue) => sum + queue.allocated.cores, 0));

  const job = await waitFor('a measured job', async () =>
    (await served.ask('dashboard.jobs')).rows.find(({ usedCores }) => usedCores > 0),
  );
  expect(await served.ask('dashboard.job', { id: job.id })).toMatchObject({
    user: job.user,
    allocated: job.allocated,
  });
  expect((await served.ask('dashboard.queue', { name: job.queue })).allocated.cores).toBeGreaterThanOrEqual(
    job.allocated.cores,
  );
  const recorded = async () => {
    const { series } = await served.ask('history.series', {
      kind: 'queue',
      subject: job.queue,
      rangeMs: 60_000,
    });
    return series[0]?.values.allocatedCores.findLast((cores) => cores !== null) ?? 0;
  };
  await expect.poll(recorded).toBeGreaterThan(0);
});

test('promtool accepts the metrics, the manual lists each, and no label names a user', async ({
  serve,
  home,
}) => {
  test.skip(!process.env.CI && spawnSync('promtool').error !== undefined, 'needs promtool');
  const token = 'a-token-for-the-scraper';
  writeFileSync(join(home, 'token'), `${token}\r\n`);
  const served = await serve(...smallDemo, '--metrics-token-file', join(home, 'token'));
  const metrics = await waitFor('measured queues', async () => {
    const response = await fetch(`${served.origin}/metrics`, {
      headers: { authorization: `Bearer ${token}` },
    });
    const body = await response.text();
    return /rackwarden_queue_cores\{.*kind="used"/.test(body) ? body : null;
  });

  const check = spawnSync('promtool', ['check', 'metrics'], { input: metrics, encoding: 'utf8' });
  expect(check).toMatchObject({ status: 0, stderr: '' });
  const manual = ['api', 'reference'].map((page) => readFileSync(`docs/${page}.md`, 'utf8')).join();
  for (const [, name] of metrics.matchAll(/^# TYPE rackwarden_(\w+)/gm))
    expect(manual).toContain(`\`${name}\``);
  const users = await served.ask('dashboard.users');
  expect(users.length).toBeGreaterThan(0);
  for (const { user } of users) expect(metrics).not.toContain(`"${user}"`);
});

test('each launch has a new token, whose file goes with it', async ({ serve, home }) => {
  const first = await serve(...smallDemo);
  const { port } = new URL(first.origin);
  const file = join(home, 'serve', hostname(), `${port}.json`);
  expect(first.url).toContain(JSON.parse(readFileSync(file, 'utf8')).token);

  const clash = await runToEnd([...builtCli, 'serve', ...smallDemo, '--port', port], {
    RACKWARDEN_HOME: home,
  });
  expect(clash).toMatchObject({ code: 2, stderr: expect.stringContaining('choose another with --port') });
  await first.stop();
  expect(existsSync(file)).toBe(false);

  const second = await serve(...smallDemo);
  expect((await fetch(`${second.origin}/api`, { headers: first.headers })).status).toBe(401);
});

test('the token stays out of the systemd journal', async ({ home }) => {
  const journal = join(home, 'journal');
  const descriptor = openSync(journal, 'w');
  const { dev, ino } = fstatSync(descriptor, { bigint: true });
  const child = spawn(builtCli[0]!, [builtCli[1]!, 'serve', ...smallDemo, '--port', '0'], {
    env: { ...process.env, RACKWARDEN_HOME: home, JOURNAL_STREAM: `${dev}:${ino}` },
    stdio: ['ignore', descriptor, descriptor],
  });
  closeSync(descriptor);
  const exited = once(child, 'exit');
  try {
    const [, file] = await waitFor('the address', () =>
      /the token in (.+)\n/.exec(readFileSync(journal, 'utf8')),
    );
    expect(readFileSync(journal, 'utf8')).not.toContain(JSON.parse(readFileSync(file!, 'utf8')).token);
  } finally {
    child.kill();
    await exited;
  }
});

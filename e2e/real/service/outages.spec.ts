import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { needsLab } from '../../lab/playwright';
import { type SlurmLab, startSlurmLab } from '../../lab/slurm';
import { ConsolePage } from '../../pages/console';
import { chromiumOptions, needsChromium } from '../../support/chromium';
import { test } from '../../support/serve-test';

test.use({ launchOptions: chromiumOptions() });
needsChromium();
needsLab();

const FIGURES = '.data-table, .stat-tiles, .chart';

let lab: SlurmLab;
test.beforeAll(async () => {
  lab = await startSlurmLab({ nodes: ['n01', 'n02'] });
});
test.afterAll(() => lab.close());

test('no figure is shown as current while the scheduler, a node or the engine is away', async ({
  page,
  serve,
}) => {
  const job = await lab.startJob('u2001', 'sleep 7001', '-w n02');
  const suspended = await lab.startJob('u2002', 'sleep 7002', '-w n01');
  await lab.head.run(`scontrol suspend ${suspended}`);
  await lab.submit('u2003', 'true', '--hold --array=1-50%4 -c 2');
  const policy = lab.write(
    'policy.yaml',
    'scheduler: [{ kind: slurm, host: n01, interval: 2s }]\nenforcement: { rules: [{ action: notify }] }',
  );
  const served = await serve(
    '-i',
    lab.inventory,
    '-F',
    lab.sshConfig,
    '--policy',
    policy,
    '--interval',
    '0.5',
  );
  const app = new ConsolePage(page);
  await page.goto(served.url);
  await served.ask('fleet.wait');
  const open = (address: string) => page.goto(`${served.origin}/#/${address}`);
  async function expectAll(known: string, addresses: string[], figures = FIGURES) {
    for (const address of addresses) {
      await open(address);
      const shown = app.main.locator(figures);
      const states = () =>
        shown.evaluateAll((all) => [...new Set(all.map((each) => each.getAttribute('data-known')))]);
      await expect.poll(states, address).toEqual([known]);
    }
  }
  const ofScheduler = ['jobs', `jobs/${job}`, 'users', 'users/u2001', 'dashboard'];

  await test.step("with all there, the figures are Slurm's own", async () => {
    await expectAll('all', [...ofScheduler, 'overview', 'rogues', 'search', 'nodes/n02']);
    const count = async (state: string) => Number(await lab.head.run(`squeue -hr -t ${state} | wc -l`));
    const allocatedCores = Number.parseInt(await lab.head.run('sinfo -ho %C'));
    const own = { runningJobs: await count('R'), pendingJobs: await count('PD') };
    expect(own).toEqual({ runningJobs: 1, pendingJobs: 50 });
    const { figures, queues } = await served.ask('dashboard.cluster');
    expect(figures).toMatchObject({ ...own, allocatedCores });
    expect(queues.filter(({ pendingJobs }) => pendingJobs > 0)).toMatchObject([
      { ...own, allocated: { cores: allocatedCores }, demand: { cores: allocatedCores + 100 } },
    ]);
    await open('jobs');
    await expect(page.getByRole('group', { name: 'Jobs to list' })).toContainText(
      /Running 1.*Suspended 1Pending 50/,
    );
  });

  await test.step('the scheduler', async () => {
    await lab.stopController();
    await expectAll('old', ofScheduler);
    await expectAll('old', ['nodes/n02?tab=jobs'], '.data-table');
    await open('jobs');
    await expect(app.main).toContainText(/As of 20.*Slurm does not answer/);
    const [download] = await Promise.all([page.waitForEvent('download'), app.press('e')]);
    expect(readFileSync(await download.path(), 'utf8')).toMatch(/,known\r?\n.*,As of 20/);
    const clock = async () => (await served.ask('dashboard.job', { id: job })).elapsedSeconds;
    const before = await clock();
    await open('overview');
    await expect(app.main.locator('.stat').first()).toContainText('–');
    await page.waitForTimeout(1500);
    expect(await clock()).toBe(before);
    await lab.startController();
    await expectAll('all', ['jobs']);
  });

  await test.step('a node', async () => {
    await lab.node('n02').stop();
    await expectAll(
      'none',
      ['users', 'containers', 'processes'].map((tab) => `nodes/n02?tab=${tab}`),
    );
    await expect(app.main).toContainText('Not knownn02 is offline');
    await expectAll('part', ['rogues', 'users', 'dashboard', 'search?q=7001+user:u2001']);
    await expect(app.main).toContainText('the rest is not known1 of 2 nodes in sight, 1 offline');
    await expectAll('part', ['users/u2001'], '.stat-tiles');
    await expect(app.main.locator('.stat', { hasText: 'Memory used' })).toContainText('–');
  });

  await test.step('the engine', async () => {
    const screens = [
      'overview',
      'rogues',
      'nodes',
      'nodes/n01',
      'search',
      ...ofScheduler,
      'history',
      'policy',
      'enforcement',
      'audit',
    ];
    for (const address of screens) {
      await open(address);
      await expect(app.main.locator(FIGURES).first()).toBeVisible();
      await page.route('**/api/*', (route) => route.abort());
      await expectAll('old', [address]);
      await expect(app.main.locator('[data-live=true]')).toHaveCount(0);
      await expect(app.statusBar).toContainText('Last known');
      await page.unrouteAll();
    }
  });
});

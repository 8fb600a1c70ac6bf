import { type Lab, startLab } from '../lab';
import { needsLab } from '../lab/playwright';
import { expect, test } from '../support/desktop';

needsLab();

const POLICY = `
scheduler: none
minAge: 1s
reservations:
  - { user: research_alpha, hosts: "n[01-03]" }
`;

let lab: Lab;
test.beforeAll(async () => {
  lab = await startLab({ nodes: 3 });
});
test.afterAll(() => lab.close());

test('an admin opens an inventory, sees the rogue beside reserved work, and reaps it alone', async ({
  launch,
}) => {
  const n02 = lab.node('n02');
  const container = n02.createCgroup('/system.slice/solver.service', { cpuCores: 0.2 });
  await n02.daemon('while :; do :; done', { user: 'research_alpha', cgroup: container });
  await n02.daemon('exec sleep 7001', { user: 'research_alpha' });
  await lab.node('n03').daemon('exec sleep 7002', { user: 'u2002' });
  await n02.daemon('sleep 9001 & sleep 9002 & wait', { user: 'research_beta' });

  const app = await launch();
  await app.pickInFileDialog(lab.inventory);
  await app.button('Browse for inventory').click();
  await expect(app.firstRun.field('Inventory')).toHaveValue(lab.inventory);
  await app.firstRun.openInventory(lab.inventory, {
    policy: lab.write('policy.yaml', POLICY),
    sshConfig: lab.sshConfig,
  });

  await app.goTo('Nodes');
  await expect(app.nodes.row('live')).toHaveCount(3);
  await app.openNode('n02');

  await test.step('the daemon and its children are flagged, with evidence, and reserved work is not', async () => {
    await expect(app.node.verdictOf('research_beta')).toHaveText(['rogue', 'rogue', 'rogue']);
    await expect(app.node.verdictOf('sleep 7001')).toHaveText('reserved');
    await expect(app.reaping.buttonIn(app.node.processes.row('sleep 7001'))).toHaveCount(0);
    await app.node.processes.select(app.node.processes.row('research_beta').first());
    await expect(app.details).toContainText(/research_beta has no .* on n02/);
  });

  await test.step('the container is charted within 10% of the kernel’s counter', async () => {
    await expect(app.node.chart('CPU by container')).toContainText('from cgroup');
    await expect.poll(() => app.node.charted('CPU by container', 'solver.service')).not.toBeNull();
    // Each distinct reading is one sample; their mean is set against the counter over the same samples.
    const readings: { percent: number; counter: number; at: number }[] = [];
    await expect
      .poll(
        async () => {
          const percent = (await app.node.charted('CPU by container', 'solver.service'))!;
          if (percent !== readings.at(-1)?.percent)
            readings.push({ percent, counter: container.cpuSeconds(), at: performance.now() });
          const [start, ...samples] = readings.slice(-4);
          if (samples.length < 3) return Infinity;
          const end = samples.at(-1)!;
          const kernel = (100 * (end.counter - start!.counter)) / ((end.at - start!.at) / 1000);
          const charted = samples.reduce((sum, sample) => sum + sample.percent, 0) / samples.length;
          return Math.abs(charted / kernel - 1);
        },
        { intervals: [200], timeout: 60_000 },
      )
      .toBeLessThan(0.1);
  });

  const rogues = n02.processes().filter(({ args }) => args.includes('sleep 900'));
  const bystanders = lab.nodes.flatMap((node) =>
    node
      .processes()
      .filter(({ args }) => /sleep 700|while :; do :|sshd -D/.test(args))
      .map(({ pid }) => ({ node, pid })),
  );
  expect(rogues).toHaveLength(3);
  expect(bystanders.length).toBeGreaterThanOrEqual(6);

  await test.step('one click reaps the tree, and the outcome takes the button’s place', async () => {
    await app.goTo('Rogues');
    await expect(app.inbox.rows).toHaveCount(2);
    const row = app.inbox.row('research_beta');
    await app.reaping.buttonIn(row).click();
    await expect(app.reaping.undoIn(row)).toBeVisible();
    await app.lookAway();
    await expect(app.reaping.outcomeIn(row)).toHaveText('3 gone');
  });

  expect(rogues.filter(({ pid }) => n02.isAlive(pid))).toEqual([]);
  expect(bystanders.filter(({ node, pid }) => !node.isAlive(pid)).map(({ pid }) => pid)).toEqual([]);

  await app.goTo('Audit log');
  await expect(app.audit.row('outcome', 'n02', 'research_beta', 'gone')).toHaveCount(3);
  await expect(app.audit.row('intent', 'TERM', 'research_beta')).toHaveCount(3);
  await expect(app.audit.row('u2002')).toHaveCount(0);
});

import { pidOf } from '../../lab/marked-work';
import { needsLab } from '../../lab/playwright';
import { type SlurmLab, startSlurmLab } from '../../lab/slurm';
import { expect, test } from '../../support/desktop';

needsLab();

/** With no policy, a job's leftovers have a grace of 60 s, and Slurm is asked every 15 s. */
const AFTER_THE_GRACE = { timeout: 150_000 };

let lab: SlurmLab;
test.beforeAll(async () => {
  lab = await startSlurmLab({ nodes: ['n01'], leaky: true });
});
test.afterAll(() => lab.close());

test('with no policy file, the console tells Slurm’s jobs from rogues', async ({ launch }) => {
  test.setTimeout(300_000);
  const n01 = lab.node('n01');
  const overSsh = (user: string, command: string) =>
    n01.run(`ssh -F ${lab.sshConfigFor(user)} n01 'setsid -f ${command} >/dev/null 2>&1'`);

  const ended = await lab.submit('u2003', 'setsid -f sleep 9003; sleep 600');
  await pidOf(n01, 'sleep 9003');
  await lab.head.run(`scancel ${ended}`);
  const running = await lab.startJob(
    'u2001',
    'while :; do head -c 20M /dev/zero | cksum; sleep 0.5; done & sleep 7001',
  );
  await overSsh('u2001', 'sleep 7002');
  await overSsh('u2002', 'sleep 9002');

  const app = await launch(['-i', lab.inventory, '-F', lab.sshConfig]);
  await app.openNode('n01');
  // Only the rows in view exist, and findings and details leave room for few.
  async function verdictOf(command: string) {
    await app.node.filter.fill(command);
    await app.lookAway();
    return app.node.verdictOf(command);
  }

  await test.step('a running job is managed, and charted', async () => {
    await expect(await verdictOf('sleep 7001')).toHaveText('managed');
    await expect.poll(() => app.node.charted('CPU by container', `job ${running}`)).toBeGreaterThan(0);
  });

  await test.step('its owner’s ssh process is reserved, outside the job’s limits', async () => {
    await expect(await verdictOf('sleep 7002')).toContainText('reserved');
    await app.node.processes.select(app.node.processes.row('sleep 7002'));
    await expect(app.details).toContainText(`u2001 has job ${running} on n01`);
    await expect(app.details).toContainText('outside the job');
  });

  await test.step('another user’s is rogue', async () => {
    await expect(await verdictOf('sleep 9002')).toHaveText('rogue', AFTER_THE_GRACE);
  });

  await test.step('a process that outlived its job is rogue, with that job named', async () => {
    await expect(await verdictOf('sleep 9003')).toHaveText('rogue', AFTER_THE_GRACE);
    await app.node.processes.select(app.node.processes.row('sleep 9003'));
    await expect(app.details).toContainText(`left behind by job ${ended}`);
    await expect(await verdictOf('sleep 7001')).toHaveText('managed');
  });
});

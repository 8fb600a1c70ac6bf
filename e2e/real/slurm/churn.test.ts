import { expect, it, onTestFinished } from 'vitest';
import { waitFor } from '../../lab';
import { type SlurmLab, type SlurmLabOptions, startSlurmLab } from '../../lab/slurm';
import { pidOf, uniqueSleep } from '../../lab/marked-work';
import { describeLab } from '../../lab/vitest';
import { expectView, statusOf } from '../../engine/testing/verdicts';
import { watchLab } from '../../engine/testing/watch-lab';

const USERS = ['u2001', 'u2002', 'u2003', 'u2004', 'u2005'];
const JOBS = 200;

/** With no minimum age and no grace, only the order of the evidence protects a job. */
async function watchSlurm(options: SlurmLabOptions) {
  const lab = await startSlurmLab(options);
  const policy = 'minAge: 0s\njobEndGrace: 0s\nscheduler: [{ kind: slurm, interval: 1s }]';
  const watched = await watchLab(lab, { policy, intervalSeconds: 0.25 });
  onTestFinished(async () => {
    await watched.close();
    await lab.close();
  });
  return { lab, watched };
}

/** A job that slurmctld allocates as it stops is never launched, and is listed as running for good. */
async function stopControllerBetweenLaunches(lab: SlurmLab) {
  // The restart reads the partition's state from slurm.conf again.
  await lab.head.run('scontrol update partition=batch state=down');
  await waitFor('the last launches', async () => {
    const running = (await lab.head.run('squeue -h -t R -o %A')).split('\n').filter(Boolean);
    const commands = new Set(lab.nodes.flatMap((node) => node.processes().map(({ args }) => args)));
    return running.every((id) => commands.has(`slurmstepd: [${id}.batch]`));
  });
  await lab.stopController();
}

describeLab('Slurm under watch', () => {
  it(
    `calls no process of ${JOBS} short jobs rogue, while slurmctld stops and restarts`,
    { timeout: 400_000 },
    async () => {
      const { lab, watched } = await watchSlurm({});
      const planted = await lab.node('n01').daemon('exec sleep 7000', { user: 'research_beta' });
      const accused = new Set<string>();
      const seenJobs = new Set<string>();
      watched.fleet.events.on('judged', (node) => {
        for (const [process, { verdict, explanation }] of node.judgements) {
          if (process.container?.job) seenJobs.add(process.container.job);
          const isPlanted = node.host.name === 'n01' && process.pid === planted;
          if (verdict === 'rogue' && !isPlanted) accused.add(`${process.args}: ${explanation}`);
        }
      });
      await watched.rogue('n01', planted);

      for (const user of USERS) {
        const sbatch =
          'sbatch -Q -D /tmp -o /dev/null --wrap "sleep 0.$((n % 10)); sleep $((n % 2 + 1)) & wait"';
        await lab.head.run(`for n in {1..${JOBS / USERS.length}}; do ${sbatch}; done`, { user });
      }
      const queued = async () => Number(await lab.head.run('squeue -h | wc -l'));
      await waitFor('half of the jobs to end', async () => (await queued()) <= JOBS / 2, 150_000);
      await stopControllerBetweenLaunches(lab);
      await waitFor('the loss to be noticed', () => statusOf(watched)?.state === 'unreachable');
      await expectView(watched, 'n01', planted, { verdict: 'unknown', reason: 'scheduler-unavailable' });
      await lab.startController();
      await waitFor('the other half', async () => (await queued()) === 0, 150_000);
      await watched.rogue('n01', planted);

      expect([...accused]).toEqual([]);
      expect(await lab.head.run('squeue -h -t COMPLETED | wc -l')).toBe(`${JOBS}\n`);
      expect(seenJobs.size).toBeGreaterThan(JOBS / 2);
    },
  );

  it('knows a job by slurmstepd where there are no job cgroups', async () => {
    const { lab, watched } = await watchSlurm({ nodes: ['n01'], jobCgroups: false });
    const [child, escaped] = [uniqueSleep(), uniqueSleep()];
    const job = await lab.submit('u2001', `setsid -f ${escaped}; ${child}`);
    await expectView(watched, 'n01', await pidOf(lab.node('n01'), child), {
      verdict: 'managed',
      reason: 'scheduler',
      job,
    });
    const leftover = await pidOf(lab.node('n01'), escaped);
    await lab.cancelAll();
    await expectView(watched, 'n01', leftover, { verdict: 'rogue', job });
  });
});

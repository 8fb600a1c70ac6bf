import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import type { SlurmLabOptions } from '../../lab/slurm';
import { describeLab } from '../../lab/vitest';
import { startEpilogLab } from '../../support/epilog-lab';

const USERS = ['u2001', 'u2002', 'u2003'];
const killSpy = readFileSync(new URL('chaos/kill-spy.sh', import.meta.url), 'utf8');

/** Each job notes what it finds at its start. Every second one leaves a process, and some of those ignore TERM. */
const JOB = `#!/bin/bash
echo "$SLURM_JOB_ID found: $(pgrep -af ^leftover)" >>/run/starts
(($1 % 2)) || exit 0
(($1 % 25)) || trap '' TERM
PLANTED=1 setsid -f bash -c 'exec -a leftover sleep 600'
until pgrep -f ^leftover; do sleep 0.05; done`;

/** `minAge` and `jobEndGrace` have their defaults, so only the epilog can be in time. */
async function startSite(options: SlurmLabOptions) {
  const lab = await startEpilogLab('enforcement: { grace: 1s }', options);
  onTestFinished(() => lab.close());
  const nodes = lab.nodes.filter((node) => node !== lab.head);
  const [spy, job] = [lab.write('kill-spy', killSpy), lab.write('job.sh', JOB)];
  for (const node of nodes)
    await node.run(`install ${spy} /usr/bin/kill; install -m 666 /dev/null /run/starts; touch /run/signals`);
  const linesOf = (file: string) =>
    nodes.flatMap((node) => readFileSync(node.path(file), 'utf8').split('\n').filter(Boolean));

  /** Each takes all but one core of a node, so they follow one another there. */
  async function runJobs(count: number, staying: number) {
    const submit = (index: number) =>
      `runuser -u ${USERS[index % USERS.length]} -- sbatch -Q -D /tmp -o /dev/null -c 15 ${job} ${index}`;
    await lab.head.run(Array.from({ length: count }, (_, index) => submit(index)).join('\n'));
    await lab.untilOnly(staying, 500_000);

    expect(linesOf('/run/starts').map((line) => line.replace(/^\d+ /, ''))).toEqual(
      Array(count).fill('found: '),
    );
    expect(await lab.head.run('squeue -h -t COMPLETED | wc -l')).toBe(`${count}\n`);
    const signals = linesOf('/run/signals').map((line) => line.split(' '));
    expect(signals.filter(([, , kind]) => kind !== 'planted')).toEqual([]);
    expect(new Set(signals.map(([id]) => id)).size).toBe(count / 2);
    const outcomes = await lab.outcomes();
    expect(outcomes.filter((line) => !line.includes('not known'))).toHaveLength(count);
    expect(outcomes.filter((line) => line.includes('1 gone'))).toHaveLength(count / 2);
    return signals;
  }
  return { lab, nodes, runJobs };
}

describeLab("Slurm's EpilogSlurmctld", () => {
  it(
    'starts none of 100 jobs beside a leftover, and signals no process of a job',
    { timeout: 600_000 },
    async () => {
      const { lab, nodes, runJobs } = await startSite({ nodes: ['n01', 'n02', 'n03', 'n04', 'n05', 'n06'] });
      const lasting = await lab.startJob('u2001', 'srun sleep 7000', `-N ${nodes.length}`);
      const overSsh = await lab.node('n01').daemon('exec sleep 7001', { user: 'u2001' });

      const signals = await runJobs(100, 1);
      expect(signals.filter(([, name]) => name?.includes('KILL'))).toHaveLength(2);

      for (const [job, why] of [
        [lasting, `job ${lasting} is RUNNING`],
        ['99999', 'Slurm lists no job 99999'],
      ]) {
        expect(await lab.head.tryRun(`rackwarden epilog --job ${job} --nodes n01 --strict`)).toMatchObject({
          status: 3,
          stderr: `rackwarden: nothing was reaped: ${why}\n`,
        });
      }
      expect(await lab.head.run(`squeue -h -j ${lasting} -o %T`)).toBe('RUNNING\n');
      expect(lab.node('n01').isAlive(overSsh)).toBe(true);
    },
  );

  it(
    'works without job cgroups, and holds no job once the service is down',
    { timeout: 300_000 },
    async () => {
      const { lab, runJobs } = await startSite({ nodes: ['n01'], jobCgroups: false });
      await runJobs(4, 0);

      for (const [signal, why] of [
        ['STOP', 'did not answer in time'],
        ['KILL', 'ECONNREFUSED'],
      ]) {
        await lab.head.run(`kill -${signal} ${lab.servicePid}`);
        const job = await lab.submit('u2001', 'true');
        await lab.untilOnly(0);
        expect(await lab.head.run(`squeue -h -t all -j ${job} -o %T; sinfo -h -p batch -o %T`)).toBe(
          'COMPLETED\nidle\n',
        );
        expect(await lab.head.run('tail -2 /run/epilog.log')).toMatch(
          new RegExp(`${why}.*\nJob ${job}: not known to be clean\n`),
        );
      }
    },
  );

  it(
    "knows an array's tasks, a heterogeneous job, a cancelled and a requeued one",
    { timeout: 300_000 },
    async () => {
      const { lab, nodes } = await startSite({});
      const leave = `PLANTED=1 setsid -f bash -c "exec -a leftover-$SLURM_JOB_ID sleep 600"
      until pgrep -f "^leftover-$SLURM_JOB_ID "; do sleep 0.05; done`;
      const left = () =>
        nodes.flatMap((node) => node.processes().filter(({ args }) => args.startsWith('leftover')));
      const lasting = async (script: string) => {
        const job = await lab.startJob('u2002', `${script}\n${leave}\nsleep 600 & wait`);
        await expect.poll(left, { timeout: 60_000 }).toHaveLength(1);
        return job;
      };

      await lab.submit('u2001', leave, '--array 1-2');
      await lab.submit('u2001', leave, '-n 1 : -n 1');
      await lab.untilOnly(0);
      await lab.head.run(`scancel ${await lasting("trap 'sleep 600' TERM")}`);
      await lab.untilOnly(0);
      await lab.head.run(`scontrol requeuehold ${await lasting('')}`);
      await expect.poll(lab.outcomes, { timeout: 60_000 }).toHaveLength(6);

      expect(left()).toEqual([]);
      expect((await lab.outcomes()).filter((line) => line.endsWith('clean; 1 gone'))).toHaveLength(5);
    },
  );
});

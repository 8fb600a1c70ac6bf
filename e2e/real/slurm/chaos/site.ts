import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor, type LabNode } from '../../../lab';
import type { LabProcess } from '../../../lab/processes';
import { startSlurmLab } from '../../../lab/slurm';
import { idOf } from '../../../engine/testing/operator';
import { startWitness } from '../../../engine/testing/witness';

const ROGUES = {
  plain: 'exec sleep 100000',
  stubborn: `trap '' TERM; exec sleep 100000`,
  tree: 'sleep 100000 & (sleep 100000 & wait) & wait',
};
export type RogueKind = keyof typeof ROGUES;
export const ROGUE_KINDS = Object.keys(ROGUES) as RogueKind[];

export const JOB_USERS = ['u2001', 'u2002', 'u2003'];

export type Site = Awaited<ReturnType<typeof startSite>>;

/** A Slurm cluster whose nodes write down every signal that is sent through sudo. */
export async function startSite(jobCgroups: boolean) {
  const lab = await startSlurmLab({ nodes: ['n01', 'n02', 'n03'], jobCgroups });
  const nodes = lab.nodes.filter((node) => node !== lab.head);
  const spy = lab.write('kill-spy', readFileSync(new URL('kill-spy.sh', import.meta.url), 'utf8'));
  const signalLog = lab.write('signals', '');
  const prepare = (node: LabNode) =>
    node.run(`install ${spy} /usr/bin/kill; ln -s ${signalLog} /run/signals`);
  await Promise.all(nodes.map(prepare));
  const jobLog = join(lab.dir, 'jobs');
  await lab.head.run(`install -m 666 /dev/null ${jobLog}`);

  // n01 is never restarted, so these must be there at the end.
  await lab.startJob('research_alpha', 'sleep 100000', '-w n01');
  const bystanders = await Promise.all(
    ['research_alpha', 'viewer'].map((user) => startWitness(nodes[0]!, user)),
  );

  const planted = { rogues: 0, leftovers: 0 };
  const linesOf = (file: string) => readFileSync(file, 'utf8').split('\n').filter(Boolean);
  const isPlanted = (node: LabNode, pid: number) => {
    try {
      return readFileSync(node.path(`/proc/${pid}/environ`), 'utf8').includes('PLANTED=');
    } catch {
      return false;
    }
  };

  return {
    lab,
    nodes,
    bystanders,
    planted,
    async plant(node: LabNode, kind: RogueKind, user = 'u2004') {
      const pid = await node.daemon(`export PLANTED=1; exec bash -c "${ROGUES[kind]}"`, { user });
      planted.rogues++;
      return idOf(node, pid);
    },
    /** Where jobs have no cgroups, a child in its own session outlives its job. */
    async submit(user: string, seconds: number, leavesChild: boolean) {
      const leftover = leavesChild && !jobCgroups ? 'PLANTED=1 setsid -f sleep 100000' : '';
      await lab.submit(
        user,
        `${leftover}\nsleep ${seconds} && echo $SLURM_JOB_ID >>${jobLog}`,
        '--no-requeue',
      );
      if (leftover) planted.leftovers++;
    },
    async restart(node: LabNode) {
      await node.restart();
      await prepare(node);
    },
    finishedJobs: () => linesOf(jobLog).length,
    /** Slurm goes on listing a young job that a restart has taken, so the nodes say when the work is over. */
    async awaitJobs() {
      const queue = `squeue -ah -o %A -u ${JOB_USERS.join()}`;
      const runsJob = ({ uid, args }: LabProcess) =>
        JOB_USERS.includes(`u${uid}`) && args.endsWith('slurm_script');
      await waitFor(
        'the jobs to end',
        async () =>
          (await lab.head.run(`${queue} -t PD`)) === '' &&
          !nodes.some((node) => node.processes().some(runsJob)),
        150_000,
      );
      await lab.head.run(`${queue} | xargs -r scancel --quiet`);
    },
    livingRogues: () => nodes.flatMap((node) => node.processes().filter(({ pid }) => isPlanted(node, pid))),
    signals: () =>
      linesOf(signalLog).map((line) => {
        const [id, signal, kind] = line.split(' ') as [string, string, string];
        return { id, signal, planted: kind === 'planted', line };
      }),
  };
}

import { createHash } from 'node:crypto';
import type { Account } from './accounts';
import type { SimulatedJob } from './batch-system';
import { jobCgroup } from './job-workload';
import type { Task, Workload } from './workload';

export interface Setting {
  user: Account;
  /** Scales what it holds, so that no two look alike. */
  size: number;
  gpuIndex: number | undefined;
}

export type Habit = (setting: Setting) => Omit<Workload, 'startedAt'>;

/** The device number of /dev/pts/0. */
const PTS_0 = 136 << 8;

export function inSession({ uid }: Account, session: number): Pick<Task, 'uid' | 'cgroup'> {
  return { uid, cgroup: `/user.slice/user-${uid}.slice/session-${session}.scope` };
}

function loginShell(child: Task): Task {
  return { command: '-bash', name: 'bash', tty: PTS_0, children: [child] };
}

const trainingInTmux: Habit = ({ user, size, gpuIndex }) => {
  const command = `/home/${user.name}/venv/bin/python train.py --epochs 200`;
  const loaders = Array.from({ length: 3 }, (): Task => ({ command, cores: 0.6 * size, memoryMiB: 900 }));
  const trainer: Task = { command, cores: 4 * size, memoryMiB: 18_000 * size, gpuIndex, children: loaders };
  const server = { command: 'tmux new -s train', name: 'tmux: server', children: [loginShell(trainer)] };
  return { tasks: [{ ...server, ...inSession(user, 31) }] };
};

const matlabOverSsh: Habit = ({ user, size }) => {
  const command = '/opt/apps/matlab/bin/glnxa64/MATLAB -nodisplay -r sweep';
  const shell = loginShell({ command, cores: 7 * size, memoryMiB: 11_000 * size });
  const session = { command: `sshd: ${user.name}@pts/0`, name: 'sshd', uid: user.uid, children: [shell] };
  const monitor = { command: `sshd: ${user.name} [priv]`, name: 'sshd', children: [session] };
  return { parent: 'sshd', tasks: [{ ...monitor, ...inSession(user, 47), uid: 0 }] };
};

const editorServer: Habit = ({ user, size }) => {
  const folder = `/home/${user.name}/.vscode-server/cli/servers/stable/server`;
  const extensions: Task = {
    command: `${folder}/node ${folder}/out/bootstrap-fork --type=extensionHost`,
    cores: 0.9 * size,
    memoryMiB: 2600 * size,
  };
  const command = `${folder}/node ${folder}/out/server-main.js`;
  return {
    tasks: [{ command, cores: 0.02, memoryMiB: 240, children: [extensions], ...inSession(user, 52) }],
  };
};

const indexingFromCron: Habit = ({ user, size }) => {
  const work = { command: '/usr/bin/xz -T4 -9 results.tar', cores: 3.8, memoryMiB: 2700 * size };
  const script = { command: `/bin/sh -c /home/${user.name}/bin/archive.sh`, uid: user.uid, children: [work] };
  const cgroup = '/system.slice/cron.service';
  return {
    parent: 'cron',
    tasks: [{ command: '/usr/sbin/CRON -f', name: 'cron', cgroup, children: [script] }],
  };
};

const solverInPodman: Habit = ({ user, size }) => {
  const id = createHash('sha256').update(`${user.name} ${size}`).digest('hex');
  const slice = `/user.slice/user-${user.uid}.slice/user@${user.uid}.service/user.slice`;
  const command = './anneal --restarts 100000';
  const workers = Array.from({ length: 4 }, (): Task => ({ command, cores: 1, memoryMiB: 350 * size }));
  const solver: Task = {
    command,
    ignoresTerm: true,
    children: workers,
    cgroup: `${slice}/libpod-${id}.scope`,
  };
  const conmon = `/usr/bin/conmon --api-version 1 -c ${id} -u ${id} -r /usr/bin/crun -n anneal-sweep`;
  return {
    tasks: [
      { command: conmon, uid: user.uid, cgroup: `${slice}/libpod-conmon-${id}.scope`, children: [solver] },
    ],
  };
};

export const HABITS: readonly Habit[] = [
  trainingInTmux,
  matlabOverSsh,
  editorServer,
  indexingFromCron,
  solverInPodman,
];

/** A daemon that a job starts and that stays in its cgroup when the job ends. */
export function leftoverWorkload(job: SimulatedJob, size: number): Workload {
  const task: Task = {
    command: '/opt/conda/bin/python -m distributed.cli.dask_worker --nthreads 2',
    uid: job.user.uid,
    cgroup: `${jobCgroup(job)}/step_batch/user/task_0`,
    cores: 1.6 * size,
    memoryMiB: 7000 * size,
  };
  return { startedAt: job.startedAt ?? job.submittedAt, tasks: [task] };
}

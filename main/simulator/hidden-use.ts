import type { Account } from './accounts';
import type { Task } from './workload';

const sessionOf = ({ uid }: Account): string => `/user.slice/user-${uid}.slice/session-64.scope`;

/** Work that no long-lived process's own counter shows. */
export const HIDDEN_ROGUES: readonly ((user: Account) => Task)[] = [
  (user) => ({
    command: `/bin/bash /home/${user.name}/sweep.sh`,
    name: 'sweep.sh',
    uid: user.uid,
    cgroup: sessionOf(user),
    cores: 2,
    worksIn: 'children',
  }),
  (user) => ({
    command: `sshd: ${user.name} [priv]`,
    name: 'sshd',
    uid: 0,
    cgroup: sessionOf(user),
    cores: 1.5,
    worksIn: 'orphans',
  }),
];

export function besideJob(user: Account): Task {
  const command = `/home/${user.name}/venv/bin/python plot.py --all-runs`;
  return { command, uid: user.uid, cgroup: sessionOf(user), cores: 1, memoryMiB: 6000 };
}

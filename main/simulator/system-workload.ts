import { EXPORTER_UID, MUNGE_UID } from './accounts';
import type { Task, Workload } from './workload';

function service(unit: string, command: string, more: Partial<Task> = {}): Task {
  return { command, cgroup: `/system.slice/${unit}.service`, memoryMiB: 12, ...more };
}

/** The first tasks of a node, in the order that gives them PIDs 1 and 2. */
export function bootWorkload(startedAt: number): Workload {
  return {
    startedAt,
    tasks: [
      { command: '/sbin/init', name: 'systemd', cgroup: '/init.scope', memoryMiB: 14 },
      { command: '', name: 'kthreadd', cgroup: '/' },
    ],
  };
}

export function servicesWorkload(startedAt: number): Workload {
  return {
    startedAt,
    tasks: [
      service('systemd-journald', '/lib/systemd/systemd-journald', { memoryMiB: 48 }),
      service('ssh', '/usr/sbin/sshd -D'),
      service('cron', '/usr/sbin/cron -f'),
      service('munge', '/usr/sbin/munged', { uid: MUNGE_UID }),
      service('slurmd', '/usr/sbin/slurmd -D -s', { memoryMiB: 26 }),
      service('node-exporter', '/usr/bin/node_exporter', { uid: EXPORTER_UID, cores: 0.01, memoryMiB: 22 }),
    ],
  };
}

/** The console's own login, as a node would see it. */
export function collectorWorkload(startedAt: number): Workload {
  const shell: Task = { command: 'sh -s', children: [{ command: 'awk', cores: 0.002 }] };
  const cgroup = '/user.slice/user-0.slice/session-1.scope';
  return {
    startedAt,
    parent: 'sshd',
    tasks: [{ command: 'sshd: root@notty', name: 'sshd', cgroup, children: [shell] }],
  };
}

export function kernelWorker(index: number, cores: number): Task {
  return { command: '', name: `kworker/${index % 64}:${Math.floor(index / 64)}`, cores };
}

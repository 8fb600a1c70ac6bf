import type { Account } from './accounts';
import type { Partition } from './layout';
import { inSession } from './rogue-workloads';
import type { Task } from './workload';

type Trouble = (partition: Partition, user: Account) => Task;

const times = (length: number, task: Task): Task[] => Array.from({ length }, () => task);

const TROUBLES: readonly Trouble[] = [
  ({ cores }) => ({
    command: `/usr/bin/make -j${cores}`,
    children: times(8, { command: '/usr/lib/gcc/cc1plus -O3 solver.cc', cores: cores / 8, memoryMiB: 900 }),
  }),
  ({ memoryMiB }) => ({ command: '/usr/lib/R/bin/exec/R -f merge.R', cores: 1, memoryMiB: 0.95 * memoryMiB }),
  () => ({
    command: '/usr/bin/rsync -a /data/raw /scratch/raw',
    cores: 0.6,
    memoryMiB: 80,
    writesMiB: 420,
    fills: '/scratch',
  }),
  (_, { name }) => ({
    command: `/bin/sh /home/${name}/bin/tidy.sh`,
    children: times(3, { command: '/usr/bin/du -s /archive', stuckIn: 'rpc_wait_bit_killable' }),
  }),
];

/** Rogues that each slow a node in another way: by CPU, memory, disk, and a file server that is down. */
export const SLOWING_ROGUES = TROUBLES.map((trouble): Trouble => (partition, user) => ({
  ...trouble(partition, user),
  ...inSession(user, 63),
}));

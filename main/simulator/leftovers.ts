import { USERS } from './accounts';
import { Random } from './random';
import type { StandIn } from './script-run';

const MIB = 2 ** 20;
const SHARE_OF_NODES = 0.3;

/** Answers as main/report/leftovers/scan.sh does. Rogues have files in use, and on some nodes a job left its own. */
export const leftovers: StandIn = ({ cluster, plan, variables, print }) => {
  const { machine } = cluster.node(plan);
  const number = Number(/\d+/.exec(plan.name)?.[0] ?? 0);
  const random = new Random(number + 1000 * plan.name.length);
  const lines = ['folder shm /dev/shm', 'folder tmp /tmp', 'listed segment'];
  for (const kind of ['shm', 'tmp']) lines.push(`listed ${kind}`, `walked ${kind}`);
  const add = (kind: string, uid: number, mostMib: number, name: string, flags = '1 0'): void => {
    const bytes = Math.round(random.between(0.1, 1) * mostMib) * MIB;
    const changed = Math.round(machine.bootedAt / 1000 + random.between(0.1, 0.9) * machine.uptimeSeconds);
    lines.push(`item ${kind} ${uid} ${flags === '0 0' ? 0 : bytes} ${changed} ${flags} ${name}`);
  };
  if (number % 4 === 1 || random.chance(SHARE_OF_NODES)) {
    const { uid } = random.pick(USERS);
    const job = Math.round(random.between(41_000, 48_000));
    add('shm', uid, 24_000, `torch_${job}_${uid}`);
    add('shm', uid, 64, `vader_segment.${plan.name}.${job}.0`);
    if (random.chance(0.6)) add('tmp', uid, 90_000, `scratch-${job}`);
    if (random.chance(0.3)) add('tmp', uid, 0, `ompi.${plan.name}.${uid}`, '0 0');
    if (random.chance(0.4)) add('segment', uid, 4000, String(32_768 + number));
  }
  const loggedIn = [...machine.processes.values()].filter(({ cgroup }) =>
    cgroup.path.startsWith('/user.slice/'),
  );
  for (const uid of new Set(loggedIn.map((process) => process.uid)))
    add('tmp', uid, 2000, `run-${uid}`, '1 1');
  for (const { uid, name } of USERS) {
    lines.push(`owner ${uid} ${name}`);
    if (variables.groups) lines.push(`groups ${uid} ${uid} ${name}`);
  }
  print(lines);
  return 0;
};

import { unknownNodeFigures } from '../../../shared/figures';
import { hostNamed } from '../../../shared/host';
import { formatProcessId } from '../../../shared/process';
import { maskUsualSecrets } from '../../../shared/secrets';
import { parsePolicy } from '../../config/policy/load-policy';
import type { Policy } from '../../config/policy/policy';
import type { FleetNode } from '../../fleet/fleet';
import { originOf } from '../process-origin';
import { containerOfCgroup, containerOfCommand } from '../../node/containers/identify';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { indexActiveJobs } from '../../schedulers/active-jobs';
import type { Allocation, SchedulerEvidence, NodeAllocations } from '../../schedulers/evidence';
import { judge } from '../judge';
import type { JudgingInput } from '../judging';
import { ownerOf } from '../owners';

/** The present of every scene: on the monotonic clock, on the wall, and since the node's boot. */
export const NOW = 100_000_000;
export const WALL = new Date(2027, 0, 15, 14, 0, 0).getTime();
const UPTIME = 1_000_000;

export const USERS = {
  root: 0,
  admin: 1500,
  u2001: 2001,
  u2002: 2002,
  u2003: 2003,
  ducc: 3000,
  hdfs: 3001,
  yarn: 3002,
};

export const ago = (seconds: number) => NOW - seconds * 1000;
export const slurmCgroup = (job: string | number) =>
  `/system.slice/slurmstepd.scope/job_${job}/step_0/user/task_0`;

export type Sketch = Partial<Process> & { pid: number; age?: number };

/** By default an hour-old `python train.py` of u2001, with init for a parent. */
export function processOf({ age = 3600, ...given }: Sketch): Process {
  const args = given.args === undefined ? 'python train.py' : given.args;
  const executable = args?.split(' ')[0] ?? null;
  const cgroup = given.cgroup ?? '/';
  return {
    startTicks: Math.round((UPTIME - age) * 100),
    ppid: 1,
    session: given.pid,
    tty: 0,
    name: executable?.split('/').at(-1)?.slice(0, 15) ?? 'unread',
    state: 'S',
    kernelThread: false,
    nice: 0,
    threads: 1,
    uid: USERS.u2001,
    gids: [100],
    executable,
    args,
    cgroup,
    cgroups: [cgroup],
    container: containerOfCgroup(cgroup) ?? containerOfCommand(args ?? ''),
    cpuSeconds: 0,
    cpuPercent: 0,
    rssBytes: 1024 ** 2,
    virtualBytes: 1024 ** 2,
    swapBytes: 0,
    majorFaults: 0,
    gpus: [],
    startSeconds: UPTIME - age,
    firstSeenAt: ago(age),
    inspectedIn: 1,
    ...given,
  };
}

export function job(id: string, user: keyof typeof USERS, given: Partial<Allocation> = {}): Allocation {
  const times = { startedAt: ago(7200), endedAt: null };
  return {
    kind: 'job',
    id,
    aliases: [],
    user,
    uid: USERS[user],
    gpuIndexes: null,
    pids: [],
    ...times,
    ...given,
  };
}

/** By default a complete answer of two seconds ago, from a watch that began a day ago. */
export function answer(
  allocations: Allocation[] = [],
  given: Partial<NodeAllocations> = {},
): NodeAllocations {
  const times = { requestedAt: ago(2), receivedAt: ago(1), watchedSince: ago(86_400) };
  return {
    kind: 'slurm',
    containerKind: 'slurm',
    label: 'Slurm',
    doubt: null,
    allocations,
    active: indexActiveJobs(
      allocations
        .filter(({ kind, endedAt }) => kind === 'job' && endedAt === null)
        .map((live) => ({ ...live, live: true, submittedAt: live.startedAt })),
    ),
    ...times,
    ...given,
  };
}

export const asking = (...answers: NodeAllocations[]): SchedulerEvidence => ({
  mode: 'asking',
  answers,
});
export const slurm = (...allocations: Allocation[]) => asking(answer(allocations));
export const NO_SCHEDULER: SchedulerEvidence = { mode: 'none', answers: [] };

export interface Scene extends Partial<Omit<JudgingInput, 'policy' | 'snapshot'>> {
  processes: Sketch[];
  policy?: string | Policy;
  /** Added to the usual names; `undefined` is a look-up that has not answered. */
  names?: Record<number, string | null | undefined>;
  facts?: Partial<NodeSnapshot['facts']>;
  snapshot?: Partial<NodeSnapshot>;
}

export function inputOf({
  processes,
  policy = '',
  names = {},
  facts,
  snapshot,
  ...given
}: Scene): JudgingInput {
  const host = given.host ?? 'n07';
  const userNames = new Map<number, string | null>(Object.entries(USERS).map(([name, uid]) => [uid, name]));
  for (const [uid, name] of Object.entries(names)) {
    if (name === undefined) userNames.delete(Number(uid));
    else userNames.set(Number(uid), name);
  }
  const parsed = typeof policy === 'string' ? parsePolicy(policy, 'policy.yaml') : policy;
  const init = { pid: 1, ppid: 0, uid: 0, args: '/sbin/init', age: UPTIME };
  return {
    host,
    evidence: slurm(),
    policy: given.evidence === NO_SCHEDULER ? { ...parsed, scheduler: 'none' } : parsed,
    now: WALL,
    lifetime: 'standing',
    overLimitSince: new Map(),
    jobEnds: new Map(),
    snapshot: {
      facts: {
        source: 'proc',
        hostname: host,
        bootId: 'boot',
        loginUid: USERS.admin,
        minUid: 1000,
        subordinateUids: [],
        tools: [],
        partlyVisible: null,
        ...facts,
      },
      privilege: 'sudo',
      frame: 1,
      requestedAt: NOW - 10,
      receivedAt: NOW,
      sampledAt: WALL,
      uptimeSeconds: UPTIME,
      usage: { ...unknownNodeFigures(), cores: 8, cpuPercent: 0, load: 0 },
      processes: new Map([init, ...processes].map((sketch) => [sketch.pid, processOf(sketch)])),
      ownPids: new Set(),
      containers: new Map(),
      userNames,
      groupNames: new Map([
        [100, 'users'],
        [200, 'hpcadmin'],
      ]),
      ...snapshot,
    },
    ...given,
  };
}

export function judged(scene: Scene) {
  const input = inputOf(scene);
  const result = judge(input);
  const of = (pid: number) => result.judgements.get(input.snapshot.processes.get(pid)!)!;
  const verdicts = scene.processes.map(({ pid }) => `${of(pid).verdict} ${of(pid).reason}`);
  return { ...result, of, verdicts };
}

/** "verdict reason" for each of the scene's processes, in their order. */
export const verdictsOf = (scene: Scene) => judged(scene).verdicts;

/** A node that shows a scene, judged by the real rules. */
export function nodeOf(scene: Scene, given: Partial<FleetNode> = {}): FleetNode {
  const input = inputOf(scene);
  const { host, snapshot } = input;
  const { judgements, suggestedLoginNode } = judge(input);
  const idOf = ({ pid, startTicks }: Process) => formatProcessId({ host, bootId: 'boot', pid, startTicks });
  return {
    host: hostNamed(host),
    names: [host],
    aliases: [],
    state: 'live',
    connection: null,
    snapshot,
    judgements,
    rogues: [...judgements].filter(([, { verdict }]) => verdict === 'rogue').map(([process]) => process),
    idOf,
    mask: maskUsualSecrets,
    suggestedLoginNode,
    summary: () => ({ name: host, privilege: snapshot.privilege, suggestedLoginNode }),
    originOf: (process: Process) => originOf(process, snapshot),
    view: (process: Process) => ({
      ...process,
      ...judgements.get(process),
      id: idOf(process),
      ageSeconds: UPTIME - process.startSeconds,
      host,
      user: ownerOf(snapshot, process.uid ?? -1).name,
    }),
    judgeUnder: (policy: Policy) => judge({ ...input, policy }).judgements,
    ...given,
  } as FleetNode;
}

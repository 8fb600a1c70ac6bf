import type { LookupKind } from '../node/collect/lookup-kinds';
import type { FactKey } from '../node/collect/protocol';
import { ACCOUNT_NAMES, ROOT_UID } from './accounts';
import { FrameWriter } from './frames';
import { CGROUP_MOUNT } from './kernel-files';
import { PAGE_BYTES, TICKS_PER_SECOND } from './machine';
import type { StandIn } from './script-run';
import type { SimulatedNode } from './simulated-node';
import { diskLines, ioLines, waitLines } from './slowness-lookups';
import { collectorWorkload } from './system-workload';

function factsOf({ plan, machine }: SimulatedNode, shellPid: number): [FactKey, string | number][] {
  const tools = ['squeue', 'slurmd', ...(plan.partition.gpus > 0 ? ['nvidia-smi'] : [])];
  return [
    ['source', 'proc'],
    ['hostname', plan.name],
    ['boot', machine.bootId],
    ['ticks', TICKS_PER_SECOND],
    ['page', PAGE_BYTES],
    ['cores', plan.partition.cores],
    ['uid', ROOT_UID],
    ['pid', shellPid],
    ['uidmin', 1000],
    ['mount', '22 28 0:20 / /proc rw,nosuid,nodev,noexec,relatime shared:12 - proc proc rw'],
    ['mount', `30 24 0:26 / ${CGROUP_MOUNT} rw,nosuid,nodev,noexec,relatime shared:9 - cgroup2 cgroup2 rw`],
    ...tools.map((tool): [FactKey, string] => ['tool', tool]),
  ];
}

function namesOf(ids: string[]): string[] {
  return ids
    .filter((id) => ACCOUNT_NAMES.has(Number(id)))
    .map((id) => `${id} ${ACCOUNT_NAMES.get(Number(id))}`);
}

/** Every program is taken to be installed. */
function listedNamesOf(questions: string[]): string[] {
  return questions.flatMap((question, index) => {
    const [kind, escaped = ''] = question.split(':');
    const name = escaped.replaceAll(/\\(\d{4})/g, (_, code: string) =>
      String.fromCharCode(parseInt(code, 8)),
    );
    const id = kind === 'program' ? 0 : [...ACCOUNT_NAMES].find(([, known]) => known === name)?.[0];
    return id === undefined ? [] : [`${index} ${id} ${name}`];
  });
}

function gpuLines({ plan, machine }: SimulatedNode): string[] {
  const uuidOf = (index: number): string => `GPU-${machine.bootId.slice(0, -1)}${index}`;
  const holders = [...machine.busy].flatMap(({ pid, task }) =>
    task.gpuIndex === undefined ? [] : [`app ${pid}, ${uuidOf(task.gpuIndex)}, ${12_000 + (pid % 50) * 512}`],
  );
  const busyPercent = (index: number): number => {
    const user = [...machine.busy].find(({ task, stopped }) => task.gpuIndex === index && !stopped);
    return user && (user.task.cores ?? 0) >= 0.5 ? 78 + (user.pid % 20) : 0;
  };
  return [
    ...Array.from(
      { length: plan.partition.gpus },
      (_, index) => `gpu ${index}, ${uuidOf(index)}, ${busyPercent(index)}`,
    ),
    ...holders,
  ];
}

const LOOKUPS: Record<LookupKind, (ids: string[], node: SimulatedNode) => string[]> = {
  args: (pids, { machine }) =>
    pids.flatMap((pid) => {
      const process = machine.processes.get(Number(pid));
      return process ? [`${pid} ${process.startTicks} 1 ${process.task.command.replaceAll(' ', '\\0')}`] : [];
    }),
  users: namesOf,
  groups: namesOf,
  listed: listedNamesOf,
  gpus: (_, node) => gpuLines(node),
  disks: (_, node) => diskLines(node),
  io: ioLines,
  waits: waitLines,
  privilege: () => ['root'],
  consoles: () => [],
  docker: () => [],
  starters: () => [],
};

/** Speaks the protocol of main/node/collect/protocol.ts. */
export const collector: StandIn = async (run) => {
  const { cluster, plan } = run;
  const { marker } = run.variables;
  const node = cluster.node(plan);
  const own = node.machine.start(collectorWorkload(cluster.now()));
  const frames = new FrameWriter(node);
  const facts = factsOf(node, own.find(({ name }) => name === 'sh')?.pid ?? 0);
  run.print([`${marker} hello`, ...facts.map(([key, value]) => `i ${key} ${value}`), `${marker} ready`]);

  for await (const line of run.input) {
    const [request, first = '', second = '', ...rest] = line.split(' ');
    if (request === 'sample') {
      const uptime = cluster.node(plan).machine.uptimeSeconds.toFixed(2);
      const lines = frames.lines(second === 'full', rest[0] === 'slow');
      run.print([`${marker} begin ${first} ${second} ${uptime}`, ...lines, `${marker} end ${first}`]);
    } else if (request === 'watch') {
      const [keys = '-', ...path] = rest;
      frames.watch(first, second === 'slow', keys === '-' ? null : keys.split(','), path.join(' '));
    } else if (request === 'unwatch') {
      frames.unwatch(first);
    } else if (request === 'lookup' && Object.hasOwn(LOOKUPS, first)) {
      const answer = LOOKUPS[first as LookupKind](rest, node);
      run.printError([
        ...answer.map((text) => `${marker} ${first} ${second} ${text}`),
        `${marker} done ${second} 0`,
      ]);
    }
  }
  for (const process of own) node.machine.end(process);
  return 0;
};

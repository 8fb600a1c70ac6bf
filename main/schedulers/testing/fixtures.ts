import { hostNamed } from '../../../shared/host';
import { systemClock } from '../../base/clock';
import type { Policy } from '../../config/policy/policy';
import type { NodeSnapshot } from '../../node/model/snapshot';
import { createLocalTransport } from '../../node/transport/local-transport';
import type { Connection } from '../../node/transport/transport';
import type { Answer, AnsweredJob, AnsweredNode } from '../adapter';
import { readSigns } from '../detect';
import type { ReachableNode, SchedulersOptions } from '../schedulers';

export const NOW = 1_800_000_000_000;
const unmeasured = { cores: null, memoryBytes: null, gpus: null };

export function aJob(id: string, changes: Partial<AnsweredJob> = {}): AnsweredJob {
  return {
    id,
    scheduler: 'slurm',
    aliases: [],
    name: 'work',
    user: 'u2001',
    uid: 2001,
    queue: 'batch',
    phase: 'live',
    state: 'RUNNING',
    nodes: ['n01'],
    startedAt: null,
    endedAt: null,
    timeLimitSeconds: null,
    allocated: unmeasured,
    details: {},
    ...changes,
  };
}

export function aNode(name: string, otherNames: string[] = []): AnsweredNode {
  const report = { state: 'IDLE', drained: false, rack: null, partitions: [], health: null, healthAt: null };
  return {
    ...report,
    name,
    otherNames,
    doubt: null,
    total: unmeasured,
    allocated: unmeasured,
    containers: null,
  };
}

export function anAnswer(jobs: AnsweredJob[] = [], changes: Partial<Answer> = {}): Answer {
  const nodes = [aNode('n01'), aNode('n02')];
  return { now: NOW, partial: null, jobs, reservations: [], nodes, queues: [], vitals: null, ...changes };
}

interface Seen {
  tools?: string[];
  processes?: { name: string; uid: number; args?: string | null }[];
  userNames?: Map<number, string>;
}

/** A live node on which no script runs, with as much of a snapshot as detection reads. */
export function aLiveNode(
  name: string,
  { tools = [], processes = [], userNames = new Map() }: Seen = {},
): ReachableNode {
  const snapshot = {
    facts: { hostname: name, minUid: 1000, tools },
    processes: new Map(processes.map((process, pid) => [pid, process])),
    userNames,
  } as unknown as NodeSnapshot;
  const connection = { openShell: () => Promise.reject(new Error(`no shell on ${name}`)) } as Connection;
  return { host: hostNamed(name), connection, snapshot, signs: () => readSigns(snapshot) };
}

export function optionsFor(
  nodes: ReachableNode[],
  changes: Partial<SchedulersOptions> = {},
): SchedulersOptions {
  return {
    clock: systemClock,
    transport: createLocalTransport(),
    policy: () => ({ scheduler: 'auto' }) as Policy,
    hosts: () => nodes.map(({ host }) => host),
    liveNodes: () => nodes,
    remembered: [],
    remember: () => {},
    onAnswer: () => {},
    ...changes,
  };
}

export function connectLocally(): Promise<Connection> {
  return createLocalTransport().connect(hostNamed('localhost'), new AbortController().signal);
}

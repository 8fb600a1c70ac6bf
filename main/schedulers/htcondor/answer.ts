import type { Resources } from '../../../shared/scheduler';
import type { Answer, AnsweredJob, AnsweredNode } from '../adapter';
import { figure, MIB, sumResources, tallyQueues } from '../resources';
import { type JobAd, type SlotAd, slotsOf } from './ads';
import { missingSlots } from './missing-slots';

/** By JobStatus. */
const STATES = new Map<number | null, [string, AnsweredJob['phase']]>([
  [1, ['Idle', 'pending']],
  [2, ['Running', 'live']],
  [3, ['Removed', 'ended']],
  [4, ['Completed', 'ended']],
  [5, ['Held', 'pending']],
  [6, ['Transferring output', 'live']],
  [7, ['Suspended', 'live']],
]);

/** By JobUniverse: scheduler, as DAGMan is, and local. These take no slot, and run beside their schedd. */
const ON_SUBMIT_HOST = new Set<number | null>([7, 12]);

function stateOf({ JobStatus }: JobAd): [string, AnsweredJob['phase']] {
  return STATES.get(JobStatus) ?? ['Unknown', 'live'];
}

function resourcesOf(cores: number | null, memory: number | null, gpus: number | null): Resources {
  return { cores, memoryBytes: figure(memory, MIB), gpus };
}

/** "submit1#12.0#1798218440" is job "submit1#12.0". */
function idOf(globalId: string): string {
  return globalId.split('#', 2).join('#');
}

function newJob(id: string, user: string, state: string, phase: AnsweredJob['phase']): AnsweredJob {
  return {
    id,
    scheduler: 'htcondor',
    aliases: [],
    name: '',
    user: user.replace(/@.*/s, ''),
    uid: null,
    queue: 'pool',
    phase,
    state,
    nodes: [],
    startedAt: null,
    endedAt: null,
    timeLimitSeconds: null,
    allocated: resourcesOf(null, null, null),
    details: {},
  };
}

/** A job's cgroup is named after its slot, "slot1_2@n01", so the slot is its alias on that machine. */
function seat(job: AnsweredJob, slot: string, machine = slot.replace(/.*@/s, '')): void {
  job.shares ??= new Map();
  const aliases = new Set(job.shares.get(machine)?.aliases);
  aliases.add(slot.includes('@') ? slot.replace(/@.*/s, '') : 'slot1');
  job.shares.set(machine, { aliases: [...aliases] });
  job.nodes = [...job.shares.keys()];
}

/** A schedd is named "host" or "name@host". */
function submitHostOf(globalId: string): string {
  return globalId.replace(/#.*/s, '').replace(/.*@/s, '');
}

/** `machines` gives the machine of each slot's name, and of its own name in small letters. */
function queuedJob(ad: JobAd, machines: ReadonlyMap<string, string>): AnsweredJob[] {
  if (ad.GlobalJobId === null || ad.Owner === null) return [];
  const [state, phase] = stateOf(ad);
  const job = newJob(idOf(ad.GlobalJobId), ad.Owner, state, phase);
  job.name = ad.JobBatchName ?? ad.Cmd ?? '';
  job.queue = ad.AcctGroup ?? job.queue;
  job.startedAt = phase === 'pending' ? null : figure(ad.JobCurrentStartDate, 1000);
  job.submittedAt = figure(ad.QDate, 1000);
  job.allocated = resourcesOf(ad.RequestCpus, ad.RequestMemory, ad.RequestGPUs);
  for (const slot of phase === 'live' ? slotsOf(ad) : []) seat(job, slot, machines.get(slot));
  if (phase === 'live' && ON_SUBMIT_HOST.has(ad.JobUniverse)) {
    const host = submitHostOf(ad.GlobalJobId);
    job.nodes = [machines.get(host.toLowerCase()) ?? host];
  }
  return [job];
}

function isClaimed(slot: SlotAd): boolean {
  return slot.RemoteUser !== null || slot.State === 'Claimed' || slot.State === 'Preempting';
}

function readNodes(slots: SlotAd[]): AnsweredNode[] {
  const nodes = new Map<string, AnsweredNode>();
  for (const slot of slots) {
    const node = nodes.get(slot.Machine) ?? {
      name: slot.Machine,
      otherNames: [],
      doubt: null,
      state: slot.State,
      drained: slot.Draining,
      rack: null,
      partitions: [],
      health: slot.DrainReason,
      healthAt: null,
      total: resourcesOf(slot.TotalCpus, slot.TotalMemory, slot.TotalGPUs),
      allocated: sumResources([]),
      containers: 0,
    };
    nodes.set(slot.Machine, node);
    if (!isClaimed(slot)) continue;
    node.state = 'Claimed';
    node.allocated = sumResources([node.allocated, resourcesOf(slot.Cpus, slot.Memory, slot.GPUs)]);
    node.containers = (node.containers ?? 0) + 1;
    if (slot.RemoteUser === null) node.doubt = `HTCondor does not say who has claimed ${slot.Name}`;
  }
  return [...nodes.values()];
}

/**
 * A job is live if either source says so. The collector's slots can lag by minutes, and this pool's schedds
 * know nothing of jobs that flock in from another.
 */
export function readAnswer(slots: SlotAd[], ads: JobAd[], now: number): Answer {
  const machines = new Map(slots.map(({ Name, Machine }) => [Name, Machine]));
  for (const { Machine } of slots) machines.set(Machine.toLowerCase(), Machine);
  const byId = new Map(ads.flatMap((ad) => queuedJob(ad, machines)).map((job) => [job.id, job]));
  for (const slot of slots) {
    if (slot.RemoteUser === null) continue;
    const id = slot.GlobalJobId === null ? slot.Name : idOf(slot.GlobalJobId);
    let job = byId.get(id);
    if (job?.phase !== 'live') {
      job = newJob(id, slot.RemoteUser, slot.Activity ?? slot.State, 'live');
      job.startedAt = figure(slot.JobStart, 1000);
      job.allocated = resourcesOf(slot.Cpus, slot.Memory, slot.GPUs);
      byId.set(id, job);
    }
    seat(job, slot.Name, slot.Machine);
  }
  const jobs = [...byId.values()];
  const missing = missingSlots(slots, ads.filter((ad) => stateOf(ad)[1] === 'live').flatMap(slotsOf));
  const nodes = readNodes(slots).map((node) => ({ ...node, unlistedWork: missing.get(node.name) }));
  return {
    now,
    partial: null,
    jobs,
    reservations: [],
    nodes,
    queues: tallyQueues(jobs, nodes),
    vitals: null,
  };
}

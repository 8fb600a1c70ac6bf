import type { Job, Resources } from '../../../shared/scheduler';
import type { Answer, AnsweredJob, AnsweredNode, Reservation } from '../adapter';
import { durationInSeconds, sumResources, tallyQueues } from '../resources';
import { clockOf, type Sections } from '../sections';
import {
  jobNumber,
  type PbsRecord,
  readRecords,
  readResources,
  readTime,
  readVnodeNames,
  withoutHost,
} from './records';

/** Any other state holds its nodes. That includes E, in which a job's files are copied out as its user. */
const PENDING = new Set(['H', 'Q', 'T', 'W']);
const ENDED = new Set(['F', 'M', 'X']);
const COMPLAINT_LENGTH = 200;

type HostsOf = (vnodes: string | undefined) => string[];

function hostOf({ name, attributes }: PbsRecord): string {
  return attributes.get('resources_available.host') ?? name;
}

/** A host may be split into several vnodes. */
function readNodes(vnodes: PbsRecord[]): Map<string, AnsweredNode> {
  const nodes = new Map<string, AnsweredNode>();
  for (const vnode of vnodes) {
    const { attributes } = vnode;
    const name = hostOf(vnode);
    const known = nodes.get(name);
    const sum = (group: string, before: Resources | undefined): Resources =>
      sumResources([readResources(vnode, group), ...(before ? [before] : [])]);
    const states = new Set(
      [known?.state, attributes.get('state')].flatMap((state) => state?.split(',') ?? []),
    );
    nodes.set(name, {
      name,
      otherNames: attributes.get('Mom')?.split(',') ?? [],
      doubt: null,
      state: [...states].join(','),
      drained: states.has('offline'),
      rack: null,
      partitions: attributes.get('queue')?.split(',') ?? [],
      health: attributes.get('comment') ?? known?.health ?? null,
      healthAt: null,
      total: sum('resources_available', known?.total),
      allocated: sum('resources_assigned', known?.allocated),
      containers: null,
    });
  }
  return nodes;
}

/** Under cgroup v2, PBS Pro puts the subjob "77[1]" in "77.2". */
function cgroupNamesOf(id: string): string[] {
  const [, array, index] = /^(\d+)\[(\d+)\]$/.exec(id) ?? [];
  return index === undefined ? [] : [`${array}.${Number(index) + 1}`];
}

function readJob(record: PbsRecord, hostsOf: HostsOf): AnsweredJob {
  const { name, attributes } = record;
  const state = attributes.get('job_state') ?? '';
  const user = attributes.get('euser') ?? attributes.get('Job_Owner');
  if (user === undefined) throw new Error(`qstat gives no owner for job ${name}`);
  const phase = PENDING.has(state) ? 'pending' : ENDED.has(state) ? 'ended' : 'live';
  const comment = attributes.get('comment');
  return {
    id: jobNumber(name),
    scheduler: 'pbs',
    aliases: cgroupNamesOf(jobNumber(name)),
    name: attributes.get('Job_Name') ?? '',
    user: withoutHost(user),
    uid: null,
    queue: attributes.get('queue') ?? null,
    phase,
    state,
    nodes: hostsOf(attributes.get('exec_vnode')),
    startedAt: readTime(attributes.get('stime')),
    submittedAt: readTime(attributes.get('ctime')),
    endedAt: phase === 'ended' ? readTime(attributes.get('obittime')) : null,
    timeLimitSeconds: durationInSeconds(attributes.get('Resource_List.walltime')),
    allocated: readResources(record, 'Resource_List'),
    details: comment === undefined ? {} : { Comment: comment },
  };
}

function readReservations(
  text: string,
  now: number,
  hostsOf: HostsOf,
  known: Map<string, AnsweredNode>,
): Reservation[] {
  return readRecords(text, 'Resv ID: ').flatMap(({ name, attributes }) => {
    const startedAt = readTime(attributes.get('reserve_start'));
    if ((startedAt ?? now) > now || (readTime(attributes.get('reserve_end')) ?? now) < now) return [];
    const nodes = hostsOf(attributes.get('resv_nodes'));
    const users = (attributes.get('Authorized_Users') ?? '')
      .split(',')
      .map((user) => withoutHost(user).replace(/^\+/, ''));
    if (users.every((user) => /^\w/.test(user)) && !attributes.has('Authorized_Groups')) {
      return users.map((user) => ({ name: jobNumber(name), user, nodes, startedAt }));
    }
    for (const node of nodes.flatMap((host) => known.get(host) ?? [])) {
      node.doubt = `PBS's reservation ${name} holds this node and does not list its users`;
    }
    return [];
  });
}

function jobsHeld(vnodes: PbsRecord[]): string[] {
  return vnodes.flatMap(({ attributes }) => attributes.get('jobs')?.split(/, */).map(jobNumber) ?? []);
}

function hiddenJobs(reply: Sections, vnodes: PbsRecord[], jobs: Job[]): string | null {
  const [server] = readRecords(reply.get('server'), 'Server: ');
  if (server?.attributes.get('query_other_jobs') !== 'True' && reply.get('uid').trim() !== '0') {
    return "query_other_jobs is off, which hides other users' jobs";
  }
  const listed = new Set(jobs.map(({ id }) => id));
  const before = new Set(jobsHeld(readRecords(reply.get('before'), '')));
  const hidden = jobsHeld(vnodes).find((id) => before.has(id) && !listed.has(id));
  return hidden === undefined ? null : `job ${hidden} holds a node, but qstat does not list it`;
}

function hiddenReservations(reply: Sections): string | null {
  const [complaint] = reply.get('complaint').trim().split('\n', 1);
  return complaint ? `reservations could not be listed: ${complaint.slice(0, COMPLAINT_LENGTH)}` : null;
}

export function readAnswer(reply: Sections): Answer {
  const now = clockOf(reply);
  const vnodes = readRecords(reply.get('vnodes'), '');
  const hosts = new Map(vnodes.map((vnode) => [vnode.name, hostOf(vnode)]));
  const hostsOf: HostsOf = (text) => [
    ...new Set(readVnodeNames(text).map((name) => hosts.get(name) ?? name)),
  ];
  // An array's own record, "77[]", only sums up its subjobs.
  const jobs = readRecords(reply.get('jobs'), 'Job Id: ')
    .filter(({ name }) => !name.includes('[]'))
    .map((record) => readJob(record, hostsOf));
  const known = readNodes(vnodes);
  const reservations = readReservations(reply.get('reservations'), now, hostsOf, known);
  const nodes = [...known.values()];
  return {
    now,
    partial: hiddenJobs(reply, vnodes, jobs) ?? hiddenReservations(reply),
    jobs,
    reservations,
    nodes,
    queues: tallyQueues(jobs, nodes),
    vitals: null,
  };
}

import type { Answer, AnsweredNode, Reservation } from '../adapter';
import type { GidRange } from '../evidence';
import { clockOf, type Sections } from '../sections';
import { liveJobs, pendingJob } from './jobs';
import { readNode } from './nodes';
import { readQueues } from './queues';
import { type AdvanceReservation, readReservations } from './reservations';
import { readQhost, readQstat } from './xml';

/** "20000-20100,30000" */
function readGidRanges(text: string): GidRange[] {
  return Array.from(text.matchAll(/(\d+)(?:-(\d+))?/g), ([, first, last = first]) => ({
    first: Number(first),
    last: Number(last),
  }));
}

function holdersOf(
  { id, users, hosts, startedAt }: AdvanceReservation,
  nodes: AnsweredNode[],
): Reservation[] {
  const list = users.find((user) => user.startsWith('@'));
  if (list !== undefined) {
    for (const node of nodes.filter(({ name }) => hosts.includes(name))) {
      node.doubt = `Grid Engine's reservation ${id} holds this node for ${list} and does not list its users`;
    }
  }
  return users.flatMap((user) => (user.startsWith('@') ? [] : { name: id, user, nodes: hosts, startedAt }));
}

export function readAnswer(reply: Sections): Answer {
  const now = clockOf(reply);
  const { instances, pending: rows } = readQstat(reply.get('jobs'));
  const pending = rows.map(pendingJob);
  const hosts = readQhost(reply.get('hosts'));
  const byName = new Map(instances.map((instance) => [instance.name, instance]));
  const nodes = hosts.map((host) => readNode(host, byName));
  const reservations = readReservations(reply.optional('reservations') ?? '')
    .filter(({ startedAt, endsAt }) => startedAt <= now && now <= endsAt)
    .flatMap((reservation) => holdersOf(reservation, nodes));
  return {
    now,
    partial: null,
    jobs: [...liveJobs(instances), ...pending.map(({ job }) => job)],
    jobGids: readGidRanges(reply.get('gids')),
    reservations,
    nodes,
    queues: readQueues(hosts, instances, pending),
    vitals: null,
  };
}

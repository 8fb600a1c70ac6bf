import type { Answer, AnsweredNode } from '../adapter';
import { sumResources, tallyQueues } from '../resources';
import { ACTIVE_STATES, jobOf, statisticsSchema } from './applications';
import type { Reply } from './http';
import { beansSchema, JMX_PATHS, vitalsOf } from './jmx';
import { containersByNode, listApplications, type Listing, mergeListings } from './listing';
import { nodesSchema } from './nodes';
import { leafQueuesSchema, queuesOf } from './queues';
import { API, type Get, readOptionalReply, readReply } from './replies';

/** A standby redirects this one, so it also finds the active ResourceManager. */
export const OPENING_PATH = `${API}/appstatistics?states=${ACTIVE_STATES.join(',')}`;

/** A node's own count of containers is a second check on what the applications list. */
function withUnlistedWork(nodes: AnsweredNode[], listing: Listing): AnsweredNode[] {
  const counts = containersByNode(listing);
  return nodes.map((node) => {
    const [counted, listed] = [node.containers ?? 0, counts?.get(node.name) ?? 0];
    if (counts === null || listed >= counted) return node;
    const unlistedWork = `YARN's count of containers on this node is ${counted}, but its applications list ${listed}`;
    return { ...node, unlistedWork };
  });
}

/** Everything that one answer needs, after the reply to `OPENING_PATH`. */
export async function survey(opening: Reply, get: Get): Promise<Answer> {
  const counted = readReply(opening, statisticsSchema);
  const now = Date.parse(opening.date ?? '');
  if (Number.isNaN(now)) throw new Error('the reply does not give the time');

  let listing = await listApplications(get, now);
  const [nodesReply, queuesReply, ...jmxReplies] = await get([
    `${API}/nodes`,
    `${API}/scheduler`,
    ...JMX_PATHS,
  ]);
  const nodes = readReply(nodesReply, nodesSchema);
  // A container that began between the listing and the count is in a listing made after it.
  if (withUnlistedWork(nodes, listing).some(({ unlistedWork }) => unlistedWork))
    listing = mergeListings(listing, await listApplications(get, now));

  const jobs = Array.from(listing.applications, ([id, each]) => jobOf(each, listing.placements.get(id)));
  const listed = listing.activeIds.size;
  const leaves = readOptionalReply(queuesReply, leafQueuesSchema);
  const cluster = sumResources(nodes.map(({ total }) => total));
  return {
    now,
    partial:
      listed < counted ? `it counts ${counted} active applications but lists ${listed} to this user` : null,
    jobs,
    reservations: [],
    nodes: withUnlistedWork(nodes, listing),
    queues: leaves ? queuesOf(leaves, jobs, cluster) : tallyQueues(jobs, []),
    vitals: vitalsOf(jmxReplies.flatMap((reply) => readOptionalReply(reply, beansSchema) ?? [])),
  };
}

import type { Answer } from '../adapter';
import { sumResources, tallyQueues } from '../resources';
import {
  ACTIVE_STATES,
  type Application,
  applicationsSchema,
  containerNodesSchema,
  FINAL_STATES,
  jobOf,
  lastAttemptSchema,
  phaseOf,
  type Placement,
  statisticsSchema,
} from './applications';
import type { Reply } from './http';
import { beansSchema, JMX_PATHS, vitalsOf } from './jmx';
import { nodesSchema } from './nodes';
import { leafQueuesSchema, queuesOf } from './queues';
import { readOptionalReply, readReply } from './replies';

const API = 'ws/v1/cluster';
const FINISHED_WINDOW_MS = 600_000;
/** Each costs two requests. The rest count as live on every node. */
const MAX_PLACED_APPLICATIONS = 200;

/** A standby redirects this one, so it also finds the active ResourceManager. */
export const OPENING_PATH = `${API}/appstatistics?states=${ACTIVE_STATES.join(',')}`;

/** Gets paths below the active ResourceManager's address. */
type Get = (paths: string[]) => Promise<Reply[]>;

async function place(applications: Application[], get: Get): Promise<Map<string, Placement>> {
  const ids = applications
    .filter((application) => phaseOf(application) === 'live')
    .slice(0, MAX_PLACED_APPLICATIONS)
    .map(({ id }) => id);
  if (ids.length === 0) return new Map();
  const attemptLists = await get(ids.map((id) => `${API}/apps/${id}/appattempts`));
  const attempts = ids.flatMap((id, index) => {
    const attempt = readOptionalReply(attemptLists[index], lastAttemptSchema);
    return attempt ? { id, attempt } : [];
  });
  const containerLists = await get(
    attempts.map(({ id, attempt }) => {
      const attemptId = `${id.replace('application', 'appattempt')}_${String(attempt.id).padStart(6, '0')}`;
      return `${API}/apps/${id}/appattempts/${attemptId}/containers`;
    }),
  );
  return new Map(
    attempts.map(({ id, attempt }, index) => [
      id,
      { attempt, nodes: readOptionalReply(containerLists[index], containerNodesSchema) },
    ]),
  );
}

/** Everything that one answer needs, after the reply to `OPENING_PATH`. */
export async function survey(opening: Reply, get: Get): Promise<Answer> {
  const counted = readReply(opening, statisticsSchema);
  const now = Date.parse(opening.date ?? '');
  if (Number.isNaN(now)) throw new Error('the reply does not give the time');

  const apps = `${API}/apps?deSelects=resourceRequests&states=`;
  const [activeReply, nodesReply, queuesReply, ...jmxReplies] = await get([
    apps + ACTIVE_STATES.join(','),
    `${API}/nodes`,
    `${API}/scheduler`,
    ...JMX_PATHS,
  ]);
  const active = readReply(activeReply, applicationsSchema);
  const nodes = readReply(nodesReply, nodesSchema);
  const placements = await place(active, get);
  // Asked last, so that an application that finishes meanwhile is in one list at least.
  const [finishedReply] = await get([
    `${apps}${FINAL_STATES.join(',')}&finishedTimeBegin=${now - FINISHED_WINDOW_MS}`,
  ]);
  const applications = new Map(
    [...active, ...readReply(finishedReply, applicationsSchema)].map((each) => [each.id, each]),
  );

  const jobs = Array.from(applications.values(), (each) => jobOf(each, placements.get(each.id)));
  const listed = jobs.filter(({ phase, endedAt }) => phase !== 'ended' || (endedAt ?? now) >= now).length;
  const leaves = readOptionalReply(queuesReply, leafQueuesSchema);
  const cluster = sumResources(nodes.map(({ total }) => total));
  return {
    now,
    partial:
      listed < counted ? `it counts ${counted} active applications but lists ${listed} to this user` : null,
    jobs,
    reservations: [],
    nodes,
    queues: leaves ? queuesOf(leaves, jobs, cluster) : tallyQueues(jobs, []),
    vitals: vitalsOf(jmxReplies.flatMap((reply) => readOptionalReply(reply, beansSchema) ?? [])),
  };
}

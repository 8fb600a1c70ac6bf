import {
  ACTIVE_STATES,
  type Application,
  applicationsSchema,
  containerNodesSchema,
  FINAL_STATES,
  lastAttemptSchema,
  phaseOf,
  type Placement,
} from './applications';
import { API, type Get, readOptionalReply, readReply } from './replies';

const FINISHED_WINDOW_MS = 600_000;
/** Each costs two requests. The rest count as live on every node. */
const MAX_PLACED_APPLICATIONS = 200;

/** The active and the lately finished applications, and where the live ones run. All by the application's id. */
export interface Listing {
  applications: Map<string, Application>;
  placements: Map<string, Placement>;
  /** Those that were active at the time or since. */
  activeIds: Set<string>;
}

async function place(applications: Application[], get: Get): Promise<Map<string, Placement>> {
  const ids = applications
    .filter((application) => phaseOf(application) === 'live' && !application.restricted)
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
      { attempt, containers: readOptionalReply(containerLists[index], containerNodesSchema) },
    ]),
  );
}

export async function listApplications(get: Get, now: number): Promise<Listing> {
  const list = async (query: string): Promise<Application[]> => {
    const [reply] = await get([`${API}/apps?deSelects=resourceRequests&${query}`]);
    return readReply(reply, applicationsSchema);
  };
  // In this order, an application that finishes meanwhile is in one list at least.
  const active = await list(`states=${ACTIVE_STATES.join(',')}`);
  const finished = await list(
    `states=${FINAL_STATES.join(',')}&finishedTimeBegin=${now - FINISHED_WINDOW_MS}`,
  );
  const applications = new Map([...active, ...finished].map((each) => [each.id, each]));
  const justFinished = finished.filter(({ finishedTime }) => (finishedTime || now) >= now);
  return {
    applications,
    placements: await place([...applications.values()], get),
    activeIds: new Set([...active, ...justFinished].map(({ id }) => id)),
  };
}

/** The later word on each application, with the containers that either listing saw. */
export function mergeListings(earlier: Listing, later: Listing): Listing {
  const placements = new Map(earlier.placements);
  for (const [id, { attempt, containers }] of later.placements) {
    const before = earlier.placements.get(id)?.containers ?? [];
    placements.set(id, { attempt, containers: containers && new Map([...before, ...containers]) });
  }
  return {
    applications: new Map([...earlier.applications, ...later.applications]),
    placements,
    activeIds: new Set([...earlier.activeIds, ...later.activeIds]),
  };
}

/** How many containers each node has by the listing. Null if some could not be listed, and so may be anywhere. */
export function containersByNode({ applications, placements }: Listing): Map<string, number> | null {
  const counts = new Map<string, number>();
  for (const [id, application] of applications) {
    const containers = placements.get(id)?.containers;
    if (!containers && phaseOf(application) === 'live') return null;
    for (const node of containers?.values() ?? []) counts.set(node, (counts.get(node) ?? 0) + 1);
  }
  return counts;
}

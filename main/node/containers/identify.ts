import type { ContainerIdentity } from '../../../shared/container';
import {
  type CgroupPattern,
  type Recognised,
  RUNTIME_PATTERNS,
  SCHEDULED_PATTERNS,
  SERVICE_PATTERN,
  YARN_CONTAINER_ID,
  yarnContainer,
} from './cgroup-patterns';

export interface CgroupContainer extends ContainerIdentity {
  /** The start of the process's cgroup path at which the container's own figures are read. */
  path: string;
}

interface Match extends Recognised {
  start: number;
  end: number;
}

/** Deeper than any runtime nests. Only a user's own folders go on, and matching them all would be slow. */
const MATCHED_PATH_LENGTH = 1024;
const USER_SLICE = /\/user-(\d{1,10})\.slice(?=\/|$)/;
const ROOT_MADE_PATTERNS = [...SCHEDULED_PATTERNS, ...RUNTIME_PATTERNS];

/** Whoever is inside a container may name the folders below it, so the outermost match counts. */
function outermost(path: string, patterns: readonly CgroupPattern[]): Match | null {
  let best: Match | null = null;
  for (const pattern of patterns) {
    const found = pattern.path.exec(path);
    if (found === null || (best !== null && best.start <= found.index)) continue;
    const [text, first = '', second = ''] = found;
    best = { ...pattern.describe(first, second), start: found.index, end: found.index + text.length };
  }
  return best;
}

function located(path: string, match: Match, ownerUid: number | null): CgroupContainer {
  const { kind, key, name, job, end } = match;
  const id = ownerUid === null ? `${kind}:${key}` : `${kind}:${ownerUid}:${key}`;
  return { id, kind, name, job, ownerUid, path: path.slice(0, end) };
}

/** The container that a cgroup v1 or v2 path lies in. Nothing under a user's own slice is a job or a pod. */
export function containerOfCgroup(fullPath: string): CgroupContainer | null {
  const path = fullPath.slice(0, MATCHED_PATH_LENGTH);
  const rootMade = outermost(path, ROOT_MADE_PATTERNS);
  const slice = USER_SLICE.exec(path);
  if (rootMade !== null && (slice === null || rootMade.start < slice.index)) {
    return located(path, rootMade, null);
  }
  if (slice === null) {
    const service = outermost(path, [SERVICE_PATTERN]);
    return service && located(path, service, null);
  }
  const ownerUid = Number(slice[1]);
  const rootless = outermost(path, RUNTIME_PATTERNS);
  if (rootless !== null) return located(path, rootless, ownerUid);
  return {
    id: `user:${ownerUid}`,
    kind: 'user',
    name: `user-${ownerUid}.slice`,
    job: null,
    ownerUid,
    path: path.slice(0, slice.index + slice[0].length),
  };
}

const CLAIMED_PREFIX = 'yarn-command:';
const CONTAINER_FOLDER = String.raw`\S{0,512}/(${YARN_CONTAINER_ID})`;
/** How a NodeManager starts work. A command that only reads a container's logs matches none of these. */
const YARN_COMMANDS = [
  String.raw`^(?:\S*/)?bash ${CONTAINER_FOLDER}/(?:default_container_executor(?:_session)?|launch_container)\.sh$`,
  String.raw`^(?:\S*/)?bash -c .* 1> ?${CONTAINER_FOLDER}/`,
  String.raw` -D(?:spark\.)?yarn\.app\.container\.log\.dir=${CONTAINER_FOLDER}(?: |$)`,
].map((source) => new RegExp(source));

/** The YARN container that a command line claims to be. Anyone can forge one: see `isClaimedByCommand`. */
export function containerOfCommand(args: string): ContainerIdentity | null {
  if (!args.includes('/container_')) return null;
  for (const command of YARN_COMMANDS) {
    const [, containerId, application] = command.exec(args) ?? [];
    if (containerId === undefined || application === undefined) continue;
    const { kind, name, job } = yarnContainer(containerId, application);
    return { id: CLAIMED_PREFIX + containerId, kind, name, job, ownerUid: null };
  }
  return null;
}

/** Such a claim counts only for a process of a service account, or of the application's own user. */
export function isClaimedByCommand(container: ContainerIdentity): boolean {
  return container.id.startsWith(CLAIMED_PREFIX);
}

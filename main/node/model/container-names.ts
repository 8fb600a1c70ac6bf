import type { ContainerIdentity } from '../../../shared/container';
import { printable } from '../../../shared/format';
import { type DockerContainer, parseApptainerTitle, parseConmonName } from '../parse/runtimes';
import type { Process } from './snapshot';

type Processes = ReadonlyMap<number, Process>;

/** A Docker or Podman container, and what has been found out about it. It lasts as long as the container. */
export interface RuntimeContainer {
  readonly kind: 'docker' | 'podman';
  /** The runtime's own id. */
  readonly id: string;
  readonly ownerUid: number | null;
  /** Podman's process that watches the container. */
  conmon: Process | null;
  docker: DockerContainer | null;
  /** Whose login root's conmon descends from. Null where there was none, as under a service. */
  loginUser?: string | null;
}

const MAX_NAME_CHARS = 64;

const nameOf = (kind: string, name: string): string => `${kind} ${printable(name.slice(0, MAX_NAME_CHARS))}`;

const runtimeIdIn = (id: string): string => id.slice(id.lastIndexOf(':') + 1);

/** What a runtime's container is called until its name is known. */
export function shortIdName({ kind, id }: ContainerIdentity): string {
  return `${kind} ${runtimeIdIn(id).slice(0, 12)}`;
}

/** All that a search may know a container by: "docker web", "web", and the id that `docker ps` shows. */
export function namesOfContainer(container: ContainerIdentity): string[] {
  const { kind, name, id } = container;
  if (kind === 'apptainer') return [kind, name, id, name.slice(kind.length + 1)];
  if (kind !== 'docker' && kind !== 'podman') return [kind, name, id];
  const labels = [name, shortIdName(container)];
  return [kind, id, ...labels, ...labels.map((label) => label.slice(kind.length + 1))];
}

export function runtimeContainerOf({ kind, id, ownerUid }: ContainerIdentity): RuntimeContainer | null {
  if (kind !== 'docker' && kind !== 'podman') return null;
  return { kind, id: runtimeIdIn(id), ownerUid, conmon: null, docker: null };
}

/** Only the account that made the container can have started its conmon, so nobody else can name it. */
export function conmonOf(
  { ownerUid }: RuntimeContainer,
  members: readonly Process[],
  processes: Processes,
): Process | null {
  for (const { ppid } of members) {
    const parent = processes.get(ppid);
    if (parent?.name === 'conmon' && parent.uid === (ownerUid ?? 0)) return parent;
  }
  return null;
}

/** The identity with its runtime's name and its starter, as far as they are known. */
export function namedIdentity(
  identity: ContainerIdentity,
  runtime: RuntimeContainer | null,
  userNames: ReadonlyMap<number, string | null>,
): ContainerIdentity {
  const { kind, ownerUid } = identity;
  const name = runtime && (runtime.docker?.name ?? parseConmonName(runtime.conmon?.args ?? '', runtime.id));
  const named = name ? { ...identity, name: nameOf(kind, name) } : identity;
  const known = ownerUid === null ? runtime?.loginUser : (userNames.get(ownerUid) ?? String(ownerUid));
  const user = known ?? runtime?.docker?.labelledUser;
  return user ? { ...named, starter: { user: printable(user), claimed: user !== known } } : named;
}

/**
 * Apptainer gives most containers no cgroup, so one is known by its starter's title. Anyone can take that title, so
 * it only groups a user's processes within that user's own slice.
 */
export function apptainerStartedBy(
  process: Process,
  placed: ContainerIdentity | null,
): ContainerIdentity | null {
  const { pid, startTicks, uid, name, args } = process;
  if (!name.startsWith('starter') || placed?.kind !== 'user' || placed.ownerUid !== uid) return null;
  const title = parseApptainerTitle(args ?? '');
  if (title === null) return null;
  return {
    id: `apptainer:${uid}:${pid}.${startTicks}`,
    kind: 'apptainer',
    name: nameOf('apptainer', title || String(pid)),
    job: null,
    ownerUid: uid,
  };
}

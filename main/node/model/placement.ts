import type { ContainerIdentity, ContainerKind } from '../../../shared/container';
import { containerOfCgroup } from '../containers/identify';
import { unescapeText } from '../parse/escapes';
import { parseCgroupFile, UNIFIED } from '../parse/proc-cgroup';

/** Where a process's cgroups put it. */
export interface Placement {
  cgroup: string;
  cgroups: readonly string[];
  container: ContainerIdentity | null;
  /** By controller, the container's own cgroup, in the hierarchies that give it one. */
  paths: ReadonlyMap<string, string>;
  /** Under v1, its memory cgroup, if that lies below its container's. */
  innerMemoryCgroup: string | null;
  /** A cgroup of no known make that counts its CPU or memory. */
  plain: { identity: ContainerIdentity; paths: ReadonlyMap<string, string> } | null;
}

/** Under v1 a job is in its scheduler's service in systemd's hierarchy, and in its own cgroup in the others. */
export function isSystemdUnit(kind: ContainerKind): boolean {
  return kind === 'service' || kind === 'user';
}

const SHARED_BY_ALL = /^\/(?:user\.slice|system\.slice|init\.scope)?$/;
const WATCHABLE = /^\/\P{Cc}{1,255}$/u;

function plainCgroupIn(cgroups: ReadonlyMap<string, string>): Placement['plain'] {
  const counting = cgroups.has('cpuacct') ? ['cpuacct', 'cpu', 'memory'] : ['cpu', 'memory', UNIFIED];
  const path = counting
    .map((controller) => cgroups.get(controller) ?? '/')
    .find((path) => WATCHABLE.test(path) && !SHARED_BY_ALL.test(path) && !containerOfCgroup(path));
  if (path === undefined) return null;
  return {
    identity: { id: `cgroup:${path}`, kind: 'cgroup', name: path, job: null, ownerUid: null },
    paths: new Map([...cgroups].filter(([, cgroup]) => cgroup === path)),
  };
}

export function placementOf(cgroupText: string): Placement {
  const cgroups = parseCgroupFile(unescapeText(cgroupText));
  const found = [...cgroups].flatMap(([controller, cgroup]) => {
    const container = containerOfCgroup(cgroup);
    return container ? { controller, cgroup, container } : [];
  });
  const systemdPath = cgroups.get('name=systemd') ?? cgroups.get(UNIFIED);
  const best =
    found.find(({ container }) => !isSystemdUnit(container.kind)) ??
    found.find(({ cgroup }) => cgroup === systemdPath) ??
    found[0];
  const distinct = cgroups.size > 0 ? [...new Set(cgroups.values())] : ['/'];
  if (!best)
    return {
      cgroup: systemdPath ?? distinct[0] ?? '/',
      cgroups: distinct,
      container: null,
      paths: new Map(),
      innerMemoryCgroup: null,
      plain: plainCgroupIn(cgroups),
    };

  const { id, kind, name, job, ownerUid } = best.container;
  const own = found.filter(({ container }) => container.id === id);
  const inner = own.find(
    ({ controller, cgroup, container }) => controller === 'memory' && cgroup !== container.path,
  );
  return {
    cgroup: best.cgroup,
    cgroups: distinct,
    container: { id, kind, name, job, ownerUid },
    paths: new Map(own.map(({ controller, container }) => [controller, container.path])),
    innerMemoryCgroup: inner && WATCHABLE.test(inner.cgroup) ? inner.cgroup : null,
    plain: isSystemdUnit(kind) ? plainCgroupIn(cgroups) : null,
  };
}

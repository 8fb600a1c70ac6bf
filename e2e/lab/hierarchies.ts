import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A place in one cgroup hierarchy. */
export interface Hierarchy {
  version: 1 | 2;
  /** As in /proc/PID/cgroup: `memory`, `cpu,cpuacct`, `name=systemd`; none for v2. */
  controllers: string[];
  /** The cgroup's folder, as the machine sees it. */
  dir: string;
}

export type CgroupLayout = 'hybrid' | 'v1' | 'v2';

/** This process's own cgroup in each mounted hierarchy. */
export function machineHierarchies(): Hierarchy[] {
  const mounts = readFileSync('/proc/self/mountinfo', 'utf8')
    .split('\n')
    .map((line) => line.split(' '))
    .map((fields) => ({ root: fields[3]!, at: fields[4]!, type: fields.at(-3), options: fields.at(-1)! }));

  return [...readFileSync('/proc/self/cgroup', 'utf8').matchAll(/^\d+:([^:]*):(.*)$/gm)].flatMap(
    ([, names, path]): Hierarchy[] => {
      const controllers = names ? names.split(',') : [];
      const mount = mounts.find(({ type, options }) =>
        names ? type === 'cgroup' && options.split(',').includes(controllers[0]!) : type === 'cgroup2',
      );
      if (!mount) return [];
      return [{ version: names ? 1 : 2, controllers, dir: join(mount.at, path!.slice(mount.root.length)) }];
    },
  );
}

export function below(parents: Hierarchy[], path: string): Hierarchy[] {
  return parents.map((parent) => ({ ...parent, dir: join(parent.dir, path) }));
}

export function createBelow(parents: Hierarchy[], path: string): Hierarchy[] {
  for (const { dir, controllers } of parents) {
    let parent = dir;
    for (const name of path.split('/').filter(Boolean)) {
      const child = join(parent, name);
      if (!existsSync(child)) {
        mkdirSync(child);
        // A new v1 cpuset is empty, and takes no process until it is filled.
        for (const file of controllers.includes('cpuset') ? ['cpuset.cpus', 'cpuset.mems'] : [])
          writeFileSync(join(child, file), readFileSync(join(parent, file)));
      }
      parent = child;
    }
  }
  return below(parents, path);
}

export function mountedIn(layout: CgroupLayout, hierarchies: Hierarchy[]): Hierarchy[] {
  return hierarchies.filter(({ version }) => layout === 'hybrid' || layout === `v${version}`);
}

/** A command line that joins these cgroups and then becomes `command`. */
export function inCgroups(hierarchies: Hierarchy[], command: string[]): [string, string[]] {
  const script = 'while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs" || exit; shift; done; shift; exec "$@"';
  return ['/bin/sh', ['-c', script, 'sh', ...hierarchies.map(({ dir }) => dir), '--', ...command]];
}

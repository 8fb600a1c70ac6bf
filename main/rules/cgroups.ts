import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import type { Policy } from '../config/policy/policy';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import type { Owner } from './owners';
import { judgement } from './rule-context';

const SLICES = String.raw`(?:/[^/]+\.slice)`;
const KNOWN = new RegExp(
  `^(?:${[
    String.raw`/?$|/init\.scope$`,
    String.raw`${SLICES}*/user-\d+\.slice(?:/|$)`,
    String.raw`${SLICES}+/[^/]+\.service(?:/|$)`,
    // Where Slurm keeps its daemons, and what it could not remove from a job.
    String.raw`${SLICES}+/(?:[^/]+_)?slurmstepd\.scope(?:/system)?$`,
    String.raw`/slurm(?:_[^/]+)?(?:/system|/uid_\d+)?$`,
  ].join('|')})`,
);
const ONLY_SLICES = new RegExp(`^${SLICES}+$`);
const ELOGIND_SESSION = /^\/c?\d+$/;

interface Entry {
  list: keyof Policy['cgroups'];
  entry: string;
}

function fits(name: string, pattern: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return name === pattern;
  let at = name.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const found = at < 0 ? -1 : name.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && name.slice(at).endsWith(last);
}

function covers(entry: string, path: string): boolean {
  const folders = path.split('/');
  return entry
    .split('/')
    .every((pattern, depth) => depth < folders.length && fits(folders[depth] ?? '', pattern));
}

/** Without systemd, a login's cgroup may be named after its user and session. This leaves both out. */
function shapeOf(path: string, { uid, name }: Pick<Owner, 'uid' | 'name'>): string {
  if (ELOGIND_SESSION.test(path)) return 'SESSION';
  const shape = path.replaceAll(/(?<=\/)(?:\d+(?=\.)|[^/]+)/g, (part) =>
    part === name || part === String(uid) ? '\0' : part,
  );
  return shape === path ? path : shape.replaceAll(/\d+/g, '');
}

/** What cgroups that hold no known container say about a process: that it is a service, or nothing, or that we cannot tell. */
export class Cgroups {
  private readonly entries: Entry[];
  private own: { shapes: Set<string>; roots: string[] } | undefined;

  constructor(
    private readonly snapshot: NodeSnapshot,
    { cgroups }: Policy,
  ) {
    this.entries = (['services', 'users'] as const)
      .flatMap((list) => cgroups[list].map((entry) => ({ list, entry })))
      .sort((a, b) => b.entry.length - a.entry.length);
  }

  /** Rule 6, where the policy names the cgroup as a service's. */
  serviceOf({ cgroups }: Process): Judgement | null {
    return this.entries.length === 0 ? null : this.serviceIn(cgroups);
  }

  /** Whether the policy says that users' work runs there, be it a systemd service. */
  isForUsers({ cgroups }: Process): boolean {
    return this.entries.length > 0 && cgroups.some((path) => this.entryFor(path)?.list === 'users');
  }

  /** A cgroup of the process that root made, for a purpose that neither we nor the policy know. */
  unknownPathOf({ cgroup, cgroups }: Process, owner: Owner): string | undefined {
    return cgroups.find(
      (path) =>
        !this.isKnown(path) &&
        // Under v1, systemd fills in only the upper levels of a controller that it does not use.
        !(path !== cgroup && ONLY_SLICES.test(path)) &&
        ![path, shapeOf(path, owner)].some((shape) => this.ownPlaces().shapes.has(shape)),
    );
  }

  doubtAbout(process: Process, owner: Owner): Judgement | null {
    const path = this.unknownPathOf(process, owner);
    return path === undefined ? null : this.doubtIn(path);
  }

  private readonly entryFor = memoised(
    (path: string) => this.entries.find(({ entry }) => covers(entry, path)) ?? null,
  );

  private readonly serviceIn = memoised((paths: readonly string[]) => {
    const found = paths.map(this.entryFor).find((each) => each?.list === 'services');
    return found
      ? judgement('system', 'service', `The policy lists ${found.entry} in cgroups.services`)
      : null;
  });

  private readonly doubtIn = memoised((path: string) =>
    judgement(
      'unknown',
      'unknown-cgroup',
      `It runs in the cgroup ${path}, which root made for something that Rackwarden does not know; the doctor says how to settle it`,
    ),
  );

  private readonly isKnown = memoised((path: string) => {
    if (KNOWN.test(path) || this.entryFor(path)) return true;
    return this.ownPlaces().roots.some(
      (root) => path.startsWith(`${root}/`) && KNOWN.test(path.slice(root.length)),
    );
  });

  /** The console's own connection shows where logins land, and PID 1 where a node that is itself a container begins. */
  private ownPlaces(): { shapes: Set<string>; roots: string[] } {
    if (this.own) return this.own;
    const { processes, ownPids, facts, userNames } = this.snapshot;
    const login = { uid: facts.loginUid, name: userNames.get(facts.loginUid) ?? String(facts.loginUid) };
    const paths = [1, ...ownPids].flatMap((pid) => processes.get(pid)?.cgroups ?? []);
    const roots = (processes.get(1)?.cgroups ?? []).map((path) => path.replace(/\/init\.scope$/, ''));
    return (this.own = { shapes: new Set([...paths, ...paths.map((path) => shapeOf(path, login))]), roots });
  }
}

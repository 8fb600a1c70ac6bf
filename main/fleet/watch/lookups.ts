import type { Policy } from '../../config/policy/policy';
import type { Link } from '../../node/collect/link';
import type { LookupKind } from '../../node/collect/lookup-kinds';
import type { NodeModel } from '../../node/model/node-model';
import { parseGpuLines, parseGpus } from '../../node/parse/nvidia-smi';
import { usersNamedIn } from '../../rules/owners';
import { ArgsLookup } from './args-lookup';
import { ListedNamesLookup } from './listed-names-lookup';
import { RuntimeLookups } from './runtime-lookups';
import { SLOWNESS_KINDS, SlownessLookups } from './slowness-lookups';

const GPU_EVERY_MS = 30_000;
const NAMELESS_EVERY_MS = 60_000;
const PRIVILEGE_RETRY_MS = 600_000;
const MAX_IDS = 2000;
const MAX_LINES = 100_000;
/** The collector splits a request at spaces and expands patterns, and getent would take a dash for an option. */
const ASKABLE_NAME = /^[a-z_][\w.@-]*$/i;

function accountsIn(lines: readonly string[]): [number, string][] {
  return lines.flatMap((line) => {
    const [, id, name] = /^(\d+) (.+)$/s.exec(line) ?? [];
    return name === undefined ? [] : [[Number(id), name]];
  });
}

/**
 * What a node is asked beside its frames, because the answer may be slow or never come: arguments, names,
 * containers, GPUs and sudo. One of each kind runs at a time, so a hung driver or directory holds one process.
 */
export class Lookups {
  onAnswer: () => void = () => {};

  private readonly args: ArgsLookup;
  private readonly listed: ListedNamesLookup;
  private readonly runtimes: RuntimeLookups;
  private readonly slowness: SlownessLookups;
  private readonly running = new Set<LookupKind>();
  private readonly lastAsked = new Map<LookupKind, number>();
  private readonly namedAt = { users: -1, groups: -1 };

  constructor(
    private readonly link: Link,
    private readonly model: NodeModel,
  ) {
    this.args = new ArgsLookup(link, model, () => this.onAnswer());
    this.runtimes = new RuntimeLookups(link, model, () => this.onAnswer());
    this.listed = new ListedNamesLookup(model, (keys, apply) => this.ask('listed', keys, apply));
    this.slowness = new SlownessLookups(model, this.running, (kind, keys, apply) =>
      this.ask(kind, keys, (lines) => {
        apply(lines);
        model.containerTable.answers.revision++;
      }),
    );
  }

  /** A hung disk must delay no scan, so what only explains slowness does not count. */
  get busy(): boolean {
    return this.args.busy || this.runtimes.busy || this.runsOtherThan(SLOWNESS_KINDS);
  }

  /** Whether an answer is due that a verdict or a reap needs. */
  get bearOnVerdicts(): boolean {
    return this.args.busy || this.runsOtherThan([...SLOWNESS_KINDS, 'gpus']);
  }

  start(policy: Policy, wantsPrivilege: boolean): void {
    const { facts, privilege } = this.model;
    this.args.start();
    this.listed.start(policy);
    this.askNames('users', this.model.userNames, () => usersNamedIn(policy));
    this.askConsoles();
    this.runtimes.start();
    this.slowness.start();
    const groups = [policy.exempt, ...policy.loginNodes.overrides].flatMap((each) => [
      ...(each.groups ?? []),
    ]);
    if (groups.length > 0) this.askNames('groups', this.model.groupNames, () => groups);
    // A driver that hangs says nothing of how busy its GPUs are now.
    if (this.running.has('gpus') && this.model.receivedAt - (this.lastAsked.get('gpus') ?? 0) > GPU_EVERY_MS)
      this.model.containerTable.answers.gpus = null;
    if (facts.tools.includes('nvidia-smi') && this.isDue('gpus', GPU_EVERY_MS)) this.askGpus();
    if (wantsPrivilege && (privilege ?? 'none') === 'none' && this.isDue('privilege', PRIVILEGE_RETRY_MS)) {
      this.ask('privilege', [], ([answer]) => (this.model.privilege = answer === 'sudo' ? 'sudo' : 'none'));
    }
  }

  close(): void {
    this.args.close();
  }

  /** sudo is tried again when it is next needed. */
  forgetRefusal(): void {
    if (this.model.privilege !== 'none') return;
    this.model.privilege = null;
    this.lastAsked.delete('privilege');
  }

  private runsOtherThan(kinds: readonly LookupKind[]): boolean {
    return [...this.running].some((kind) => !kinds.includes(kind));
  }

  private isDue(kind: LookupKind, everyMs: number): boolean {
    return (
      !this.running.has(kind) && this.model.receivedAt - (this.lastAsked.get(kind) ?? -Infinity) >= everyMs
    );
  }

  private ask(kind: LookupKind, keys: readonly (number | string)[], apply: (lines: string[]) => void): void {
    const lines: string[] = [];
    this.running.add(kind);
    this.lastAsked.set(kind, this.model.receivedAt);
    this.link.lookup(kind, keys, {
      line: (text) => lines.length < MAX_LINES && lines.push(text.slice(0, 512)),
      done: () => {
        this.running.delete(kind);
        apply(lines);
        this.onAnswer();
      },
    });
  }

  /** An id without a name is asked again, since a directory that is down answers the same. */
  private askNames(
    kind: 'users' | 'groups',
    names: Map<number, string | null>,
    listed: () => string[],
  ): void {
    const { table } = this.model;
    const retry = this.isDue(kind, NAMELESS_EVERY_MS);
    if (this.running.has(kind) || (this.namedAt[kind] === table.revision && !retry)) return;
    this.namedAt[kind] = table.revision;
    if (retry) this.lastAsked.set(kind, this.model.receivedAt);

    const wanted = new Set<number>();
    const want = (id: number): void => {
      const name = names.get(id);
      if (wanted.size < MAX_IDS && (name === undefined || (retry && name === null))) wanted.add(id);
    };
    for (const { uid, gids } of table.processes.values()) {
      if (kind === 'groups') gids.forEach(want);
      else if (uid !== null) want(uid);
    }
    if (wanted.size === 0) return;
    this.ask(kind, [...wanted], (lines) => {
      for (const [id, name] of accountsIn(lines)) if (wanted.delete(id)) names.set(id, name);
      for (const id of wanted) names.set(id, null);
      table.revision++;
      if (wanted.size > 0) this.askIds(kind, names, listed());
    });
  }

  /** A name of the policy's that proves to have an id of its own is not one of the nameless. */
  private askIds(kind: 'users' | 'groups', names: Map<number, string | null>, listed: string[]): void {
    const known = new Set(names.values());
    const wanted = new Set(
      listed.filter((name) => !known.has(name) && ASKABLE_NAME.test(name)).slice(0, MAX_IDS),
    );
    if (wanted.size === 0) return;
    this.ask(kind, [...wanted], (lines) => {
      for (const [id, name] of accountsIn(lines)) if (wanted.has(name) && !names.get(id)) names.set(id, name);
      this.model.table.revision++;
    });
  }

  /** An earlier answer stands while sudo is asked again. */
  private askConsoles(): void {
    const { consoleAccounts, mayKill, table } = this.model;
    if (consoleAccounts.size === 0 || this.running.has('consoles')) return;
    const retry = this.isDue('consoles', PRIVILEGE_RETRY_MS);
    const uids = [...consoleAccounts]
      .filter(([uid, standing]) => standing === 'pending' || (retry && mayKill.has(uid)))
      .map(([uid]) => uid)
      .slice(0, MAX_IDS);
    if (uids.length === 0) return;
    this.ask('consoles', uids, (lines) => {
      for (const uid of uids) mayKill.set(uid, lines.includes(String(uid)));
      table.revision++;
    });
  }

  private askGpus(): void {
    const { table, receivedAt: askedAt } = this.model;
    this.ask('gpus', [], (lines) => {
      const found = parseGpus(lines);
      this.model.containerTable.answers.gpus = found.length > 0 ? found : null;
      const uses = parseGpuLines(lines);
      for (const process of table.processes.values()) {
        // A process that appeared since may have taken over the PID that the driver listed.
        const gpus = process.firstSeenAt <= askedAt ? uses.get(process.pid) : undefined;
        if (gpus || process.gpus.length > 0) process.gpus = gpus ?? [];
      }
      table.revision++;
    });
  }
}

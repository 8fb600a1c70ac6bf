import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ClusterRequest } from '../../../shared/contract/session';
import type { FakeMachine } from '../../engine/testing/fake-machine';
import { enforcing, type FakeConsole, FakeSite, startScript } from '../../engine/testing/fake-site';
import { pass } from '../../engine/testing/fake-time';

const RUNS = Number(process.env.PROMISE_RUNS ?? 15);
const SEED = Number(process.env.PROMISE_SEED ?? 1);
const USERS = ['u2001', 'u2002', 'u2003'];
const DEADLINE_SECONDS = 6;

const MODES = {
  off: {},
  shadow: enforcing({ action: 'warn' }, { mode: 'shadow' }),
  warn: enforcing({ action: 'warn', deadline: DEADLINE_SECONDS }),
  reap: enforcing(),
};

/** TARGETS that all lead to the same two machines. */
const SPELLINGS: ((site: FakeSite) => ClusterRequest)[] = [
  (site) => site.targets,
  (site) => ({ targets: { kind: 'inventory', file: join(site.home, 'link') } }),
  (site) => site.hosts('N02,n01.hpc.example'),
  (site) => site.hosts('n01-ib,n01,n02-ib'),
  (site) => site.hosts('10.0.0.[1-2]', 'other_config'),
];

const step = fc.record({
  kind: fc.constantFrom(
    ...([
      'serve',
      'restart',
      'stop',
      'exempt',
      'maintain',
      'snooze',
      'warn',
      'warn',
      'cancel',
      'cancel',
    ] as const),
    ...(['nextStep', 'nextStep', 'reap', 'mode', 'dropLinks', 'wait'] as const),
  ),
  spelling: fc.nat(SPELLINGS.length - 1),
  tree: fc.nat(2 * USERS.length - 1),
  mode: fc.constantFrom(...(Object.keys(MODES) as (keyof typeof MODES)[])),
  /** Through a running service if there is one, and else a command with no --policy. */
  inService: fc.boolean(),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

interface Tree extends ReturnType<typeof startScript> {
  machine: FakeMachine;
  user: string;
  /** When each protection was first given, and the last time for those that a later warning overrules. */
  since: { exempt?: number; snooze?: number; maintenance?: number[]; cancel?: number[] };
}

/** Plays the steps, and keeps its own account of what has been promised. */
class Admins {
  readonly site = new FakeSite();
  readonly trees: Tree[] = [this.site.n01, this.site.n02].flatMap((machine) =>
    USERS.map((user) => ({ machine, user, since: {}, ...startScript(machine, user) })),
  );
  readonly services: FakeConsole[] = [];
  /** When each request of an operator was made. */
  readonly requests = new Map<string, number>();
  private enforcement: object = {};

  async begin(): Promise<void> {
    symlinkSync(this.site.inventory, join(this.site.home, 'link'));
    this.services.push(await this.site.serve());
  }

  setPolicy(enforcement = this.enforcement): Promise<void> {
    this.enforcement = enforcement;
    const users = new Set(this.trees.flatMap(({ user, since }) => (since.exempt === undefined ? [] : user)));
    return this.site.setPolicy({ ...enforcement, exempt: { users: [...users] } });
  }

  async play({ kind, spelling, tree: index, mode, inService }: Step): Promise<void> {
    const { site, services } = this;
    const [tree, targets] = [this.trees[index]!, SPELLINGS[spelling]!(site)];
    const inConsole = (work: (console: FakeConsole) => Promise<unknown>) =>
      inService && services[0] ? work(services[0]) : site.command(targets, work);
    if (kind === 'stop' || kind === 'restart' || (kind === 'serve' && services.length > 1))
      await services.shift()?.close();
    if (kind === 'serve' || kind === 'restart') services.push(await site.serve(targets));
    else if (kind === 'mode') await this.setPolicy(MODES[mode]);
    else if (kind === 'wait') await pass(4);
    else if (kind === 'dropLinks') tree.machine.dropLinks();
    else if (kind === 'nextStep') this.nextStep(tree);
    else if (kind === 'exempt') await this.exempt(tree.user);
    else if (kind !== 'stop') await inConsole((console) => this[kind](console, tree));
    // Two acts never share a moment.
    await pass(0.2);
  }

  nextStep(tree: Tree): void {
    if (!tree.machine.isAlive(tree.shell)) return;
    tree.machine.kernel.end(tree.step);
    tree.step = tree.machine.fork(tree.shell, `python step${tree.step.pid}.py`);
  }

  private async exempt(user: string): Promise<void> {
    for (const tree of this.trees) if (tree.user === user) tree.since.exempt ??= Date.now();
    await this.setPolicy();
  }

  async maintain({ call, fleet }: FakeConsole, { machine }: Tree): Promise<void> {
    const host = [...fleet.nodes.keys()].find((name) =>
      new RegExp(`^(n0|10.0.0.)${machine.hostname.at(-1)}`, 'i').test(name),
    )!;
    await call('enforcement.startMaintenance', { hosts: [host], reason: 'disks' });
    for (const tree of this.trees)
      if (tree.machine === machine) (tree.since.maintenance ??= []).push(Date.now());
  }

  async snooze({ call, idOf }: FakeConsole, tree: Tree): Promise<void> {
    const groups = (await call('rogues.inbox', {})).rows;
    for (const { key, user, command } of groups) {
      const shown = (await call('rogues.trees', { group: key })).rows.find(
        ({ id }) => id === idOf(tree.machine, tree.shell),
      );
      if (!shown) continue;
      await call('rogues.snooze', { user, command, hosts: [shown.host], seconds: 3600 });
      tree.since.snooze ??= Date.now();
    }
  }

  warn(console: FakeConsole, tree: Tree): Promise<unknown> {
    return this.reap(console, tree, DEADLINE_SECONDS);
  }

  reap({ reap }: FakeConsole, { user }: Tree, warnSeconds?: number): Promise<unknown> {
    const requestId = `request-${this.requests.size}`;
    this.requests.set(requestId, Date.now());
    return reap({ requestId, selection: { kind: 'rogues', user }, warnSeconds });
  }

  /** One row, of this tree if it has any. */
  async cancel({ call, status }: FakeConsole, wanted: Tree): Promise<void> {
    const { warnings } = await status();
    const treeOf = ({ processId, user }: (typeof warnings)[0]) =>
      this.trees.find((tree) => tree.user === user && processId.includes(tree.machine.kernel.bootId))!;
    const rows = warnings.filter((warning) => warning.pid === treeOf(warning).shell.pid);
    const row = rows.find((warning) => treeOf(warning) === wanted) ?? rows[0];
    if (!row) return;
    await call('enforcement.cancelWarning', { ids: [row.processId] }).catch((error: Error) =>
      expect(error.message).toMatch(/deadline has passed/),
    );
    (treeOf(row).since.cancel ??= []).push(Date.now());
  }
}

/** The signals that broke a promise. A rule's request counts as older than every protection. */
async function brokenPromises({ site, trees, requests }: Admins, console: FakeConsole): Promise<string[]> {
  const intents = (await console.audit({ event: 'intent' })).filter(({ action }) => action !== 'warn');
  return [site.n01, site.n02].flatMap((machine) =>
    machine.signals.flatMap(({ process, at, name }) => {
      const { since } = trees.find((tree) => tree.machine === machine && tree.user === `u${process.uid}`)!;
      const intent = intents.find(
        (entry) =>
          entry.at === at && entry.pid === process.pid && entry.processId?.includes(machine.kernel.bootId),
      );
      if (!intent) return `${name} to ${process.pid} is in no log`;
      const requestedAt = requests.get(intent.requestId.split('/')[0]!) ?? -Infinity;
      const later = [...(since.maintenance ?? []), ...(since.cancel ?? [])].filter(
        (given) => given > requestedAt,
      );
      const isProtected = [since.exempt, since.snooze, ...later].some(
        (given) => given !== undefined && given < at,
      );
      return isProtected
        ? `${name} to ${process.pid} on ${machine.hostname} by ${intent.operator}, despite ${JSON.stringify(since)}`
        : [];
    }),
  );
}

test(
  'whatever admins do, no protected process is signalled, and shadow mode names exactly what live mode takes',
  { timeout: RUNS * 30_000 },
  async () => {
    const seen = { signalledEarly: 0, snooze: 0, maintenance: 0, cancel: 0, exempt: 0, takenAtLast: 0 };
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 8, maxLength: 16 }),
      fc.nat(SPELLINGS.length - 1),
      async (steps, lastSpelling) => {
        const admins = new Admins();
        const { site, trees } = admins;
        const signalled = () =>
          [site.n01, site.n02].flatMap(({ hostname, signals }) =>
            signals.map(({ process }) => `${hostname} ${process.pid}`),
          );
        try {
          await admins.begin();
          for (const each of steps) await admins.play(each);
          for (const tree of trees) admins.nextStep(tree);
          await admins.setPolicy(MODES.off);
          const last = await site.serve(SPELLINGS[lastSpelling]!(site));
          await pass(DEADLINE_SECONDS + 3);
          const before = signalled();
          const unprotected = trees
            .filter(({ since }) => Object.keys(since).length === 0)
            .flatMap(({ machine, shell, step }) =>
              [shell, step].flatMap((process) =>
                machine.isAlive(process) ? `${machine.hostname} ${process.pid}` : [],
              ),
            );

          await admins.setPolicy(enforcing({}, { mode: 'shadow' }));
          await pass(4);
          const named = (await last.audit({ event: 'shadow' }))
            .filter(({ action }) => action === 'reap')
            .map(
              ({ processId, pid }) => `${processId?.includes(site.n01.kernel.bootId) ? 'n01' : 'n02'} ${pid}`,
            );
          expect(signalled()).toEqual(before);
          await admins.setPolicy(MODES.reap);
          await pass(4);
          const taken = signalled().filter((each) => !before.includes(each));

          expect(await brokenPromises(admins, last)).toEqual([]);
          expect(named.sort()).toEqual(taken.sort());
          expect(taken).toEqual(unprotected.sort());
          seen.signalledEarly += before.length;
          seen.takenAtLast += taken.length;
          for (const { since } of trees)
            for (const kind of Object.keys(since) as (keyof Tree['since'])[]) seen[kind]++;
        } finally {
          await site.close();
        }
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
    expect(Object.entries(seen).filter(([, count]) => count === 0)).toEqual([]);
  },
);

import { isDeepStrictEqual } from 'node:util';
import type { SchedulerKind, SchedulerMode } from '../../shared/scheduler';
import type { AdapterSettings } from '../config/policy/scheduler-settings';
import { createAdapter } from './create-adapter';
import type { Signs } from './detect';
import { SchedulerWatch } from './scheduler-watch';
import type { ReachableNode, SchedulersOptions } from './schedulers';

/** A daemon may start after its node was first seen. */
const SWEEP_MS = 30_000;
/** A daemon's arguments and its owner's name arrive shortly after a node's first frame. */
const REREAD_MS = 250;
const REREADS = 12;

/** Which schedulers a cluster has: those that the policy names, or those that `auto` finds. */
export class SchedulerSet {
  readonly signs = new Map<string, Signs>();
  /** The schedulers that verdicts rest on. */
  watches: SchedulerWatch[] = [];
  /** Known only by an installed client. Each joins `watches` if it ever answers. */
  private readonly probes = new Map<SchedulerKind, SchedulerWatch>();
  private readonly found: Set<SchedulerKind>;
  private readonly rereads = new Set<NodeJS.Timeout>();
  private readonly sweeper: NodeJS.Timeout;

  constructor(private readonly options: SchedulersOptions) {
    this.found = new Set(options.remembered);
    this.sweeper = setInterval(() => {
      for (const node of options.liveNodes()) this.inspect(node, 0);
    }, SWEEP_MS).unref();
    this.reconfigure();
  }

  get mode(): SchedulerMode {
    if (this.watches.length > 0) return 'asking';
    if (!this.isAuto) return 'none';
    const probing = [...this.probes.values()].some(({ state }) => state === 'pending');
    return probing || this.signs.size === 0 || this.rereads.size > 0 ? 'searching' : 'undecided';
  }

  get all(): SchedulerWatch[] {
    return [...this.watches, ...this.probes.values()];
  }

  notice(node: ReachableNode): void {
    this.inspect(node, REREADS);
    for (const watch of this.all) watch.notice(node.host);
  }

  reconfigure(): void {
    const hosts = new Set(this.options.hosts().map(({ name }) => name));
    for (const host of this.signs.keys()) if (!hosts.has(host)) this.signs.delete(host);
    if (this.isAuto) for (const signs of this.signs.values()) this.follow(signs);
    else for (const kind of this.probes.keys()) this.endProbe(kind);
    this.startWanted();
    for (const watch of this.all) watch.pairHosts();
  }

  close(): void {
    clearInterval(this.sweeper);
    for (const timer of this.rereads) clearTimeout(timer);
    for (const watch of this.all) watch.close();
  }

  private get createAdapter(): typeof createAdapter {
    return this.options.createAdapter ?? createAdapter;
  }

  private get isAuto(): boolean {
    return this.options.policy().scheduler === 'auto';
  }

  private inspect(node: ReachableNode, rereads: number): void {
    const signs = node.signs();
    this.signs.set(node.host.name, signs);
    if (!this.isAuto) return;
    this.follow(signs);
    if (!signs.incomplete || rereads === 0) return;
    const timer = setTimeout(() => {
      this.rereads.delete(timer);
      this.inspect(node, rereads - 1);
      if (this.rereads.size === 0) this.options.onAnswer();
    }, REREAD_MS);
    this.rereads.add(timer);
  }

  private follow({ daemons, clients }: Signs): void {
    for (const kind of daemons) {
      if (this.found.has(kind)) continue;
      this.endProbe(kind);
      this.adopt(kind);
    }
    for (const kind of clients) if (!this.found.has(kind) && !this.probes.has(kind)) this.probe(kind);
  }

  private adopt(kind: SchedulerKind): void {
    this.options.remember([...this.found.add(kind)]);
    this.startWanted();
  }

  private probe(kind: SchedulerKind): void {
    if (kind === 'command') return;
    const onAnswer = (): void => {
      if (probe.hasAnswered && this.probes.delete(kind)) {
        this.watches = [...this.watches, probe];
        this.adopt(kind);
      }
      this.options.onAnswer();
    };
    const adapter = this.createAdapter({ kind }, { probing: true });
    const probe = new SchedulerWatch(adapter, { kind }, { ...this.options, onAnswer }, this.signs);
    this.probes.set(kind, probe);
  }

  private endProbe(kind: SchedulerKind): void {
    this.probes.get(kind)?.close();
    this.probes.delete(kind);
  }

  private wanted(): AdapterSettings[] {
    const { scheduler } = this.options.policy();
    if (scheduler === 'none') return [];
    if (scheduler !== 'auto') return scheduler;
    return [...this.found].flatMap((kind) => (kind === 'command' ? [] : { kind }));
  }

  /** A scheduler whose settings did not change keeps its answers. */
  private startWanted(): void {
    const unclaimed = new Set(this.watches);
    this.watches = this.wanted().map((settings) => {
      const kept = [...unclaimed].find((watch) => isDeepStrictEqual(watch.settings, settings));
      if (kept && unclaimed.delete(kept)) return kept;
      return new SchedulerWatch(
        this.createAdapter(settings, { probing: false }),
        settings,
        this.options,
        this.signs,
      );
    });
    for (const watch of unclaimed) watch.close();
  }
}

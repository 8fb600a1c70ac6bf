import { EventEmitter } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import pLimit from 'p-limit';
import type { Call } from '../../shared/contract';
import type { Caller, HandlersOf, Reply } from '../../shared/contract/route';
import type { ClusterRequest, Notice, SavedCluster, Session, sessionRoutes } from '../../shared/contract/session';
import { InputError, messageOf } from '../../shared/errors';
import { systemClock } from '../base/clock';
import type { ClusterContext } from '../cluster/context';
import { ClusterStore } from '../config/site/cluster-store';
import { type AnyHandlers, dispatch } from './dispatch';
import type { Engine, EngineOptions } from './engine-api';
import { FollowedSite } from './followed-site';
import { prepareCluster, type RunningCluster } from './open-cluster';
import { localOperator } from './operator';
import { Prompts } from './prompts';

export function createEngine(options: EngineOptions): Engine {
  // V8 lets a heap grow to several times what is live, which for a large fleet is gigabytes.
  setFlagsFromString('--heap-growing-percent=30');
  return new ClusterEngine(options);
}

/** Holds at most one open cluster, and serves the contract for it. */
class ClusterEngine implements Engine {
  readonly events = new EventEmitter<{ notice: [notice: Notice] }>();
  readonly call = ((name, input) => this.dispatch(name, input)) as Call;

  private readonly store: ClusterStore;
  private readonly site: FollowedSite;
  private readonly prompts = new Prompts();
  private readonly notices = new Map<string, string>();
  private readonly inTurn = pLimit(1);
  private readonly self: Caller = { operator: localOperator() };
  private readonly readOnly: boolean;
  private running: RunningCluster | null = null;
  private handlers: AnyHandlers = this.sessionHandlers();

  constructor(private readonly options: EngineOptions) {
    this.store = new ClusterStore(options.home);
    this.site = new FollowedSite(options.home, options.lifetime, (problem) => {
      this.notify('site', problem);
      this.running?.siteChanged();
    });
    this.readOnly = options.readOnly ?? false;
  }

  open(request: ClusterRequest): Promise<ClusterContext> {
    return this.inTurn(async () => {
      const { home, lifetime, clock = systemClock, ask = this.prompts.ask, transportFor, workerFile, shardThreads } = this.options;
      const { store, readOnly, site } = this;
      await site.read();
      // It may name a policy for these very nodes.
      if (request.targets?.kind !== 'demo') site.requireGood();
      const notify: ClusterContext['notify'] = (key, message) => this.notify(key, message);
      const start = await prepareCluster(request, {
        clusters: () => site.clusters(),
        transportFor,
 workerFile, shardThreads,
        home,
        lifetime,
        clock,
        ask,
        store,
        readOnly,
        notify,
      });
      await this.closeCluster();
      this.running = await start();
      this.handlers = { ...this.sessionHandlers(), ...this.running.handlers };
      return this.running.context;
    });
  }

  async dispatch(name: string, input: unknown, caller: Caller = this.self): Promise<Reply<unknown>> {
    const reply = await dispatch(this.handlers, this.readOnly, name, input, caller);
    if (!reply.ok && reply.code === 'read-only') this.running?.refused(name, input, caller);
    return reply;
  }

  close(): Promise<void> {
    return this.inTurn(() => this.closeCluster().finally(() => this.site.stop()));
  }

  private async closeCluster(): Promise<void> {
    const running = this.running;
    this.running = null;
    this.handlers = this.sessionHandlers();
    this.prompts.declineAll();
    await running?.close();
    this.notices.clear();
  }

  private notify(key: string, message: string | null): void {
    if (message === null) this.notices.delete(key);
    else if (this.notices.get(key) !== message) {
      this.notices.set(key, message);
      this.events.emit('notice', { key, message });
    }
  }

  private async session(): Promise<Session> {
    await this.site.follow();
    const { running, readOnly } = this;
    const { fixedCluster = false } = this.options;
    const notices = [...this.notices].map(([key, message]) => ({ key, message }));
    const { problem } = this.site;
    if (problem !== null && !this.notices.has('site')) notices.push({ key: 'site', message: problem });
    const { named: saved = [], unreadable = [] } = fixedCluster ? {} : this.site.clusters();
    notices.push(...unreadable.map((message) => ({ key: message, message })));
    const cluster = running && {
      ...running.saved,
      simulated: running.context.cluster.simulated,
      policyFile: running.context.cluster.policyFile,
    };
    return { cluster, saved, readOnly, fixedCluster, prompts: this.prompts.list(), notices };
  }

  private save(cluster: SavedCluster | undefined): void {
    try {
      if (cluster && !cluster.site && cluster.spec.targets.kind !== 'demo')
        this.store.save(cluster, Date.now());
    } catch (error) {
      this.notify('settings', `This cluster could not be saved: ${messageOf(error)}`);
    }
  }

  private forget(id: string): void {
    const { name, site } = this.site.clusters().named.find((cluster) => cluster.id === id) ?? {};
    if (site)
      throw InputError.inFile(site.file, site.line, `${name} is named here; remove it from this file`);
    this.store.forget(id);
  }

  private sessionHandlers(): HandlersOf<typeof sessionRoutes> {
    const switching = async (work: () => unknown): Promise<null> => {
      if (this.options.fixedCluster)
        throw new InputError('This console serves one cluster, and cannot switch');
      await work();
      return null;
    };
    return {
      'session.get': () => this.session(),
      'session.open': (request) =>
        switching(() => this.open(request).then(() => this.save(this.running?.saved))),
      'session.close': () => switching(() => this.close()),
      'session.forget': ({ id }) => switching(() => this.forget(id)),
      'session.answer': ({ id, values }) => {
        this.prompts.answer(id, values);
        return null;
      },
    };
  }
}

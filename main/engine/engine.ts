import { EventEmitter } from 'node:events';
import { userInfo } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import pLimit from 'p-limit';
import type { Call } from '../../shared/contract';
import type { Caller, HandlersOf, Reply } from '../../shared/contract/route';
import type {
  ClusterSpec,
  Notice,
  SavedCluster,
  Session,
  sessionRoutes,
} from '../../shared/contract/session';
import { InputError, messageOf } from '../../shared/errors';
import { systemClock } from '../clock';
import { identifyCluster } from './cluster-identity';
import { ClusterStore } from './cluster-store';
import { type AnyHandlers, dispatch } from './dispatch';
import type { Engine, EngineOptions } from './engine-api';
import type { FeatureContext } from './feature';
import { prepareCluster, type RunningCluster } from './open-cluster';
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
  private readonly prompts = new Prompts();
  private readonly notices = new Map<string, string>();
  private readonly inTurn = pLimit(1);
  private readonly self: Caller = { operator: userInfo().username };
  private readonly readOnly: boolean;
  private running: RunningCluster | null = null;
  private handlers: AnyHandlers = this.sessionHandlers();

  constructor(private readonly options: EngineOptions) {
    this.store = new ClusterStore(options.home);
    this.readOnly = options.readOnly ?? false;
  }

  open(spec: ClusterSpec): Promise<FeatureContext> {
    return this.inTurn(async () => {
      const { home, lifetime, clock = systemClock, ask = this.prompts.ask } = this.options;
      const { store, readOnly } = this;
      const notify: FeatureContext['notify'] = (key, message) => this.notify(key, message);
      const start = await prepareCluster(identifyCluster(spec), {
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
    return this.inTurn(() => this.closeCluster());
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

  private session(): Session {
    const { running, readOnly } = this;
    const { fixedCluster = false } = this.options;
    const notices = [...this.notices].map(([key, message]) => ({ key, message }));
    const saved = fixedCluster ? [] : this.store.list((message) => notices.push({ key: message, message }));
    const cluster = running && {
      ...running.saved,
      simulated: running.context.cluster.simulated,
      policyFile: running.context.cluster.policyFile,
    };
    return { cluster, saved, readOnly, fixedCluster, prompts: this.prompts.list(), notices };
  }

  private save(cluster: SavedCluster): void {
    try {
      if (cluster.spec.targets.kind !== 'demo') this.store.save(cluster, Date.now());
    } catch (error) {
      this.notify('settings', `This cluster could not be saved: ${messageOf(error)}`);
    }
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
      'session.open': (spec) => switching(() => this.open(spec).then(() => this.save(identifyCluster(spec)))),
      'session.close': () => switching(() => this.close()),
      'session.forget': ({ id }) => switching(() => this.store.forget(id)),
      'session.answer': ({ id, values }) => {
        this.prompts.answer(id, values);
        return null;
      },
    };
  }
}

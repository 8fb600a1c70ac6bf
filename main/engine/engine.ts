import { EventEmitter } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import pLimit from 'p-limit';
import { type Identity, isAtLeast, withAllPowers } from '../../shared/access';
import { type Call, type ClusterRouteName, routes } from '../../shared/contract';
import { leastRoleFor } from '../../shared/contract/roles';
import type { HandlersOf, Reply } from '../../shared/contract/route';
import {
  type ClusterRequest,
  type Notice,
  type SavedCluster,
  type Session,
  sessionRoutes,
} from '../../shared/contract/session';
import { TARGET_CHOICES } from '../../shared/describe-targets';
import { ForbiddenError, InputError, messageOf } from '../../shared/errors';
import { plural } from '../../shared/format';
import { systemClock } from '../base/clock';
import type { ClusterContext } from '../cluster/context';
import type { AccessSettings } from '../config/site/access-settings';
import { ClusterStore } from '../config/site/cluster-store';
import { callerAtBest, guardedMembers, noRole, roleRefusal } from './clusters/guarded-member';
import type { LocalMember } from './clusters/local-member';
import { isCalled, type Member } from './clusters/member';
import { Notices } from './clusters/notices';
import { type MemberDependencies, prepareMember } from './clusters/open-member';
import { defaultOf, routeRequest } from './clusters/route-request';
import { sessionOf, withName } from './clusters/session';
import { SiteMembers } from './clusters/site-members';
import { failureOf, handle, isRouteName, refusal } from './dispatch';
import type { Engine, EngineEvents, EngineOptions } from './engine-api';
import { FollowedSite } from './followed-site';
import { localOperator } from './operator';
import { Prompts } from './prompts';

const REOPEN_EVERY_MS = 15_000;

export function createEngine(options: EngineOptions): Engine {
  // V8 lets a heap grow to several times what is live, which for a large fleet is gigabytes.
  setFlagsFromString('--heap-growing-percent=30');
  return new ClusterEngine(options);
}

/** Holds one open cluster, or all of the site file's, and serves the contract for them. */
class ClusterEngine implements Engine {
  readonly events = new EventEmitter<EngineEvents>();
  readonly call = ((name, input) => this.dispatch(name, input)) as Call;

  private readonly store: ClusterStore;
  private readonly site: FollowedSite;
  private readonly prompts = new Prompts();
  private readonly notices = new Notices((notice) => this.announce(notice, null));
  private readonly inTurn = pLimit(1);
  private readonly self = withAllPowers(localOperator());
  private readonly readOnly: boolean;
  private single: Member | null = null;
  private all: SiteMembers | null = null;
  private reopening: NodeJS.Timeout | undefined;
  private isAnnouncing = false;

  constructor(private readonly options: EngineOptions) {
    this.store = new ClusterStore(options.home);
    this.site = new FollowedSite(options.home, options.lifetime, (problem) => {
      this.notices.notify('site', problem);
      void this.followSite().then(() => this.members.forEach((member) => member.siteChanged?.()));
    });
    this.readOnly = options.readOnly ?? false;
  }

  open({ allClusters, ...request }: ClusterRequest): Promise<ClusterContext | null> {
    return this.inTurn(async () => {
      await this.site.read();
      // It may name a policy for these very nodes.
      if (request.targets?.kind !== 'demo') this.site.requireGood();
      if (allClusters) return this.openAll(request).then(() => null);
      const start = await prepareMember(request, this.dependencies());
      await this.closeClusters();
      this.single = await start();
      return (this.single as Partial<LocalMember>).context ?? null;
    });
  }

  /** The one gate for every way in. */
  async dispatch(name: string, input: unknown, identity: Identity = this.self): Promise<Reply<unknown>> {
    if (!isRouteName(name))
      return refusal('bad-input', `There is no route ${JSON.stringify(name.slice(0, 100))}`);
    const members = guardedMembers(this.members, identity);
    const caller = callerAtBest(identity, members);
    if (!caller) return noRole(identity);
    const least = leastRoleFor(name);
    const isAllowed = isAtLeast(caller.role, least);
    if (isAllowed && Object.hasOwn(sessionRoutes, name))
      return handle(this.sessionHandlers(identity), name, input, caller);
    if (!isAllowed || (this.readOnly && routes[name].effect === 'action')) {
      const named = (input as { cluster?: unknown } | null)?.cluster;
      const member = members.find((each) => typeof named === 'string' && isCalled(each, named));
      (member ?? members.find(({ saved }) => saved.spec.targets.kind !== 'service'))?.refused(name, input);
      return isAllowed
        ? refusal('read-only', 'This console is read-only')
        : roleRefusal(name, least, caller.role);
    }
    try {
      return await routeRequest(
        { members, isAll: this.all !== null },
        name as ClusterRouteName,
        input,
        caller,
      );
    } catch (error) {
      return members.length === 0 ? refusal('no-cluster', 'No cluster is open') : failureOf(error);
    }
  }

  announceStart(): void {
    for (const member of this.members) {
      const { saved, watching } = member;
      const message = watching
        ? `Watching ${plural(watching.nodes, 'node')} of ${saved.name}; automatic action: ${watching.mode}`
        : `${saved.name} is ${saved.spec.targets.kind === 'service' ? 'watched by its own service' : 'not watched'}`;
      member.observe({ event: 'started', message, nodes: watching?.nodes ?? 0 });
      for (const notice of member.describe().notices) member.observe({ event: 'problem', ...notice });
    }
    for (const notice of this.notices.list())
      defaultOf(this.members)?.observe({ event: 'problem', ...notice });
    this.isAnnouncing = true;
  }

  announceStop(message: string): void {
    for (const member of this.members) member.observe({ event: 'stopped', message });
  }

  access(): AccessSettings {
    return this.site.access;
  }

  async reloadPolicies(): Promise<void> {
    await Promise.all(this.members.map((member) => member.reloadPolicy?.() ?? Promise.resolve()));
  }

  close(): Promise<void> {
    return this.inTurn(() => this.closeClusters().finally(() => this.site.stop()));
  }

  private get members(): readonly Member[] {
    return this.all?.members ?? (this.single ? [this.single] : []);
  }

  private dependencies(): MemberDependencies {
    const { clock = systemClock, ask = this.prompts.ask, fixedCluster: _, ...options } = this.options;
    return {
      ...options,
      clock,
      ask,
      store: this.store,
      readOnly: this.readOnly,
      clusters: () => this.site.clusters(),
      onNotice: (notice, cluster) => this.announce(notice, cluster),
      onFleet: (fleet) => this.prompts.askAgainIfRefused(fleet),
      onEvent: (event) => this.events.emit('event', event),
    };
  }

  private async openAll({ intervalSeconds, cluster, targets, ...settings }: ClusterRequest): Promise<void> {
    if (cluster ?? targets) throw new InputError(`give only one of ${TARGET_CHOICES}`);
    if (Object.values(settings).some((value) => value !== undefined))
      throw new InputError(
        "with --all-clusters, each cluster's policy and SSH settings are those of the site file",
      );
    if (!this.site.clusters().named.some(({ site }) => site))
      throw new InputError(
        `--all-clusters opens the clusters of the site file; name them in ${this.site.files.join(' or ')}`,
      );
    await this.closeClusters();
    this.all = new SiteMembers(this.dependencies(), intervalSeconds);
    await this.all.follow();
    if (this.options.lifetime === 'once') return;
    this.reopening = setInterval(
      () => this.all?.hasUnopened && void this.followSite(),
      REOPEN_EVERY_MS,
    ).unref();
  }

  private async followSite(): Promise<void> {
    if (!this.all) return;
    await this.inTurn(() => this.all?.follow()).catch((error: unknown) =>
      this.notices.notify('site', messageOf(error)),
    );
  }

  private async closeClusters(): Promise<void> {
    const { members } = this;
    this.single = this.all = null;
    clearInterval(this.reopening);
    this.prompts.declineAll();
    const closed = await Promise.allSettled(members.map((member) => member.close()));
    this.notices.clear();
    for (const result of closed) if (result.status === 'rejected') throw result.reason;
  }

  private announce(notice: Notice, cluster: SavedCluster | null): void {
    this.events.emit('notice', cluster && this.all ? withName(notice, cluster) : notice);
    if (!this.isAnnouncing) return;
    const member = this.members.find(({ saved }) => saved.id === cluster?.id);
    const said = member || !cluster ? notice : withName(notice, cluster);
    (member ?? defaultOf(this.members))?.observe({ event: 'problem', ...said });
  }

  private async session(name: string | undefined, identity: Identity): Promise<Session> {
    await this.site.follow();
    const { fixedCluster = false } = this.options;
    const notices = this.notices.list();
    const { problem } = this.site;
    if (problem !== null && !notices.some(({ key }) => key === 'site'))
      notices.push({ key: 'site', message: problem });
    const { named: saved = [], unreadable = [] } = fixedCluster ? {} : this.site.clusters();
    notices.push(...unreadable.map((message) => ({ key: message, message })));
    const own = { saved, readOnly: this.readOnly, fixedCluster, prompts: this.prompts.list(), notices };
    const members = guardedMembers(this.members, identity);
    return sessionOf(own, { members, isAll: this.all !== null }, identity, name);
  }

  private save(cluster: SavedCluster | undefined): void {
    try {
      if (cluster && !cluster.site && cluster.spec.targets.kind !== 'demo')
        this.store.save(cluster, Date.now());
    } catch (error) {
      this.notices.notify('settings', `This cluster could not be saved: ${messageOf(error)}`);
    }
  }

  private forget(id: string): void {
    const { name, site } = this.site.clusters().named.find((cluster) => cluster.id === id) ?? {};
    if (site)
      throw InputError.inFile(site.file, site.line, `${name} is named here; remove it from this file`);
    this.store.forget(id);
  }

  private sessionHandlers(identity: Identity): HandlersOf<typeof sessionRoutes> {
    const switching = async (work: () => unknown): Promise<null> => {
      if (this.options.fixedCluster)
        throw new InputError('This console serves one cluster, and cannot switch');
      await work();
      return null;
    };
    return {
      'session.get': ({ cluster }) => this.session(cluster, identity),
      'session.open': (request) =>
        switching(async () => {
          // Its address and token file are not for a request to choose.
          if (request.targets?.kind === 'service')
            throw new InputError('Name another service in the site file');
          await this.open(request);
          this.save(this.single?.saved);
        }),
      'session.close': () => switching(() => this.close()),
      'session.forget': ({ id }) => switching(() => this.forget(id)),
      'session.answer': async ({ id, values }) => {
        const { prompts } = await this.session(undefined, identity);
        const isWaiting = (prompt: { id: string }): boolean => prompt.id === id;
        if (this.prompts.list().some(isWaiting) && !prompts.some(isWaiting))
          throw new ForbiddenError('That question is for an admin of another cluster');
        this.prompts.answer(id, values);
        return null;
      },
    };
  }
}

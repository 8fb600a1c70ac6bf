import { setTimeout as sleep } from 'node:timers/promises';
import type { Parsed } from '../../../shared/contract';
import {
  type Delivery,
  type DeliveryList,
  GIVE_UP_MS,
  type NoticePreview,
} from '../../../shared/contract/notices';
import { InputError, messageOf } from '../../../shared/errors';
import { plural } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { describeDelivery } from '../../../shared/notices';
import { operatorOfRule } from '../../../shared/rule-operator';
import type { NotifySettings } from '../../config/policy/notify-settings';
import { maskerOf } from '../../config/policy/secret-patterns';
import { realPath } from '../../config/site/cluster-identity';
import type { Actions } from '../enforce/actions';
import type { Enforcer } from '../enforce/enforcer';
import type { NewMessage, NoticeItem, Outbox, Sender } from '../outbox/outbox';
import { addressesOf, allChannels, channelsFor } from './channels';
import { digestLines, lastTimeOfDay } from './digest';
import { ATTEMPT_MS, Dispatcher } from './dispatcher';
import { madeUpItem, type News, newsOfEvent, newsOfReap, newsOfWarning } from './news';
import { letterOf } from './wording';

const TICK_MS = 1000;
const POLL_MS = 100;
const DIGEST_CHECK_MS = 10_000;
const DAY_MS = 86_400_000;
const KEPT_MS = 400 * DAY_MS;
/** How long a single command waits at its end for the servers. */
const LAST_WAIT_MS = 5000;
/** A message that is broken off may come twice. */
const STOP_WAIT_MS = 2000;
/** Gathering may cost an owner this much of the time before a deadline. */
const SHARE_OF_WARNING = 0.1;

/** Turns what is done to a user's work into messages, and sees them through the outbox. */
export class Notifier {
  private readonly actions: Actions;
  private readonly outbox: Outbox;
  private readonly dispatcher: Dispatcher;
  private readonly timer: NodeJS.Timeout;
  /** What a single command tells owners; and that with what it was asked to test or try again. */
  private readonly own = new Set<string>();
  private readonly sendable = new Set<string>();
  private digestCheckedAt = -Infinity;
  private digesting: Promise<void> | null = null;
  private isClosed = false;

  constructor(
    private readonly enforcer: Enforcer,
    private readonly settings: () => NotifySettings,
  ) {
    const { context, events, audit, outbox, reaper } = (this.actions = enforcer.actions);
    this.outbox = outbox;
    this.dispatcher = new Dispatcher({
      context,
      outbox,
      settings,
      only: context.lifetime === 'once' ? this.sendable : null,
      sender: () => this.sender,
    });
    const tellOf = (requestId: string): void =>
      this.tell(() =>
        newsOfReap(audit.entriesOfRequest(requestId), maskerOf(context.fleet.policy.secretPatterns)),
      );
    events.on('done', ({ id }) => tellOf(id));
    reaper.events.on('recovered', tellOf);
    events.on('warned', (...warned) => this.tell(() => newsOfWarning(context.clock.now(), ...warned)));
    events.on('event', (event) => {
      // Notify rules run in shadow mode too, of which no user is to hear.
      if (event.event !== 'notice' || this.actions.mode === 'enforce') this.tell(() => newsOfEvent(event));
    });
    this.timer = setInterval(() => this.tick(), TICK_MS).unref();
  }

  list({ user, limit }: Parsed<'notices.list'>, onlyThisCluster = false): DeliveryList {
    const rows = this.outbox.list(this.senderFor(onlyThisCluster), limit + 1, user);
    const channels = allChannels(this.settings()).map(({ name }) => name);
    return { channels, rows: rows.slice(0, limit), more: rows.length > limit };
  }

  async preview({ kind, user: name }: Parsed<'notices.preview'>): Promise<NoticePreview> {
    const { clock, cluster } = this.actions.context;
    const [settings, now, user] = [this.settings(), clock.now(), kind === 'digest' ? null : name];
    const items = kind === 'digest' ? await this.digestSince(now - DAY_MS) : [madeUpItem(kind, name, now)];
    const goesTo = channelsFor(settings, kind, user).map(({ name: channel, chat }) =>
      chat ? channel : addressesOf(settings, user).join(', ') || `no mail, as ${user} has no address`,
    );
    return { goesTo, ...letterOf(settings, { kind, user, clusterName: cluster.name, items }, now) };
  }

  test(user: string | null, operator: string): Promise<Delivery[]> {
    const lines = ['A test message from Rackwarden', `${operator} sent this to check that notices arrive.`];
    const messages = this.messagesOf('test', user, this.asItems([...lines, 'No process was touched.']));
    if (allChannels(this.settings()).length === 0)
      throw new InputError('the policy has no notify.mail and no notify.chat, so nobody is told');
    if (messages.length === 0)
      throw new InputError(
        user === null
          ? 'the policy has no notify.admins; name a user'
          : `no channel takes the notices of ${user}`,
      );
    return this.tried(this.store(messages, 0), ATTEMPT_MS + TICK_MS);
  }

  retry(onlyThisCluster = false): Promise<Delivery[]> {
    const now = this.actions.context.clock.now();
    return this.tried(
      this.outbox.revive(this.senderFor(onlyThisCluster), now, now - GIVE_UP_MS),
      ATTEMPT_MS + TICK_MS,
    );
  }

  /** Call once nothing can be reaped any more. */
  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.digesting;
    if (this.own.size > 0) await this.guarded(() => this.tried([...this.own], LAST_WAIT_MS));
    this.isClosed = true;
    await this.dispatcher.close(this.own.size > 0 ? 0 : STOP_WAIT_MS);
    if (this.own.size > 0) await this.guarded(() => this.reportOwn());
    this.outbox.close();
  }

  private get sender(): Sender {
    const { id, name, policyFile, simulated } = this.actions.context.cluster;
    // A real cluster may share the demo's policy, and must neither send its messages nor lose its own to it.
    return { clusterId: id, clusterName: name, policyFile: simulated ? `demo ${id}` : realPath(policyFile) };
  }

  /** Clusters with one policy file otherwise share their messages. */
  private senderFor(onlyThisCluster: boolean): Sender {
    return onlyThisCluster ? { ...this.sender, policyFile: '' } : this.sender;
  }

  private tick(): void {
    const { lifetime, readOnly, clock } = this.actions.context;
    if (readOnly || allChannels(this.settings()).length === 0) return;
    if (lifetime === 'standing' || this.own.size > 0) void this.guarded(() => this.dispatcher.pass());
    if (lifetime === 'once' || this.digesting || clock.monotonic() - this.digestCheckedAt < DIGEST_CHECK_MS)
      return;
    this.digestCheckedAt = clock.monotonic();
    this.digesting = this.guarded(() => this.storeDigestIfDue()).finally(() => (this.digesting = null));
  }

  /** A failure here must not break off the reap that it tells of. */
  private tell(find: () => News[]): void {
    const { fleet, clock, lifetime } = this.actions.context;
    if (allChannels(this.settings()).length === 0) return;
    void this.guarded(() => {
      const { rules } = fleet.policy.enforcement;
      const isSilent = (operator: string | undefined): boolean => {
        const named = rules.filter(({ name }) => operatorOfRule(name) === operator);
        return named.length > 0 && named.every(({ silent }) => silent);
      };
      const news = find().filter(({ item }) => !isSilent(item.operator));
      const messages = [...groupBy(news, ({ user }) => user)].flatMap(([user, own]) =>
        this.messagesOf(
          own[0].kind,
          user,
          own.map(({ item }) => item),
        ),
      );
      const deadline = news[0]?.item.deadline;
      if (deadline !== undefined) {
        const waitMs = (deadline - clock.now()) * SHARE_OF_WARNING;
        this.keep(this.store(messages, Math.min(waitMs, lifetime === 'once' ? TICK_MS : Infinity)));
      } else this.keep(this.store(messages, lifetime === 'once' ? 0 : Infinity));
    });
  }

  private keep(ids: string[], sets = [this.own, this.sendable]): void {
    if (this.actions.context.lifetime === 'once') for (const set of sets) for (const id of ids) set.add(id);
  }

  private messagesOf(kind: NewMessage['kind'], user: string | null, items: NoticeItem[]): NewMessage[] {
    const channels = channelsFor(this.settings(), kind, user);
    return channels.map(({ name, personal }) => ({ kind, user, channel: name, personal, items }));
  }

  private store(messages: NewMessage[], longestWaitMs: number): string[] {
    const now = this.actions.context.clock.now();
    const { gather: gatherMs, spacing: spacingMs } = this.settings();
    const latest = Math.round(now + longestWaitMs);
    return this.outbox.add(this.sender, messages, { now, gatherMs, spacingMs, latest });
  }

  /** Waits until each has had its turn, by whichever console, or the time is up. */
  private async tried(ids: string[], limitMs: number): Promise<Delivery[]> {
    const { clock } = this.actions.context;
    this.keep(ids, [this.sendable]);
    const [start, end] = [clock.now(), clock.monotonic() + limitMs];
    const isAhead = ({ state, at, detail }: Delivery): boolean =>
      state === 'waiting' && (at <= start || detail === null);
    for (;;) {
      const deliveries = this.outbox.byId(ids);
      if (!deliveries.some(isAhead) || clock.monotonic() >= end) return deliveries;
      this.dispatcher.pass();
      await sleep(POLL_MS);
      if (this.isClosed) return deliveries;
    }
  }

  private reportOwn(): void {
    const untold = this.outbox
      .byId([...this.own])
      .filter(({ state }) => ['waiting', 'failed'].includes(state));
    const [first] = untold;
    if (!first) return;
    const others = untold.length > 1 ? `, and ${plural(untold.length - 1, 'other notice')}` : '';
    this.actions.context.notify(
      'notices-left',
      `The notice for ${first.user} by ${describeDelivery(first)}${others}. ` +
        'A running service sends what waits, as does "rackwarden notices retry"',
    );
  }

  private asItems(lines: string[]): NoticeItem[] {
    return lines.map((text) => ({ at: this.actions.context.clock.now(), text }));
  }

  private async digestSince(since: number): Promise<NoticeItem[]> {
    const undelivered = this.outbox.undelivered(this.sender, since);
    const halted = this.enforcer.breaker.current() !== null;
    return this.asItems(await digestLines(this.actions, { since, undelivered, halted }));
  }

  private async storeDigestIfDue(): Promise<void> {
    const { clock, cluster, policies } = this.actions.context;
    const now = clock.now();
    this.outbox.forgetBefore(now - KEPT_MS);
    if (policies.ownFile === null || channelsFor(this.settings(), 'digest', null).length === 0) return;
    const [due, last] = [lastTimeOfDay(this.settings().digestAt, now), this.outbox.lastDigestAt(cluster.id)];
    if (last !== null && last >= due) return;
    const { enforcer, waitingFor } = this.enforcer.status();
    if (!enforcer || waitingFor !== null) return;
    const messages = this.messagesOf('digest', null, await this.digestSince(last ?? now - DAY_MS));
    const idOf = ({ channel }: NewMessage): string =>
      `${cluster.id}.${due}.${channel}`.replace(/[^\w.-]/g, '-');
    this.store(
      messages.map((message) => ({ ...message, id: idOf(message) })),
      0,
    );
  }

  private async guarded(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.actions.context.notify('notices', `Owners may not have been told: ${messageOf(error)}`);
    }
  }
}

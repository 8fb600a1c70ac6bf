import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type Delivery, GIVE_UP_MS } from '../../../shared/contract/notices';
import { messageOf } from '../../../shared/errors';
import { abortable } from '../../base/abortable';
import { doublingDelay } from '../../base/retry-delay';
import { tryLock } from '../../base/sqlite/lock';
import type { ClusterContext } from '../../cluster/context';
import type { NotifySettings } from '../../config/policy/notify-settings';
import type { Message, Outbox, Sender } from '../outbox/outbox';
import { addressesOf, channelsFor, DeliveryError, type Letter, MAIL } from './channels';
import { sendChat } from './send-chat';
import { sendMail } from './send-mail';
import { letterOf } from './wording';

export const ATTEMPT_MS = 30_000;
const FIRST_RETRY_MS = 5000;
const LAST_RETRY_MS = 300_000;

export interface DispatcherParts {
  context: ClusterContext;
  outbox: Outbox;
  sender(): Sender;
  settings(): NotifySettings;
  /** A single command sends only these, since it would break off any other at its end. */
  only: ReadonlySet<string> | null;
}

/** Sends what is due. Each channel has one sender at a time among all consoles, and a slow one holds up only itself. */
export class Dispatcher {
  private readonly running = new Map<string, Promise<void>>();
  private readonly closing = new AbortController();
  private isStopping = false;

  constructor(private readonly parts: DispatcherParts) {}

  /** Starts on each channel that has something due. Throws if the outbox cannot be read. */
  pass(): void {
    const { context, outbox } = this.parts;
    if (this.isStopping) return;
    for (const channel of outbox.channelsDue(this.parts.sender(), context.clock.now())) {
      if (this.running.has(channel)) continue;
      const running = this.drain(channel)
        .catch((error: unknown) => this.report(channel, messageOf(error)))
        .finally(() => this.running.delete(channel));
      this.running.set(channel, running);
    }
  }

  /** What is still under way after this long is broken off, and waits in the outbox. */
  async close(graceMs: number): Promise<void> {
    this.isStopping = true;
    const timer = setTimeout(() => this.closing.abort(), graceMs);
    await Promise.all(this.running.values());
    clearTimeout(timer);
  }

  private async drain(channel: string): Promise<void> {
    const { context, outbox, only } = this.parts;
    const sender = this.parts.sender();
    const name = createHash('sha256').update(`${channel} ${sender.policyFile}`).digest('hex').slice(0, 32);
    const lock = tryLock(join(context.home, 'locks', `notices-${name}.lock`));
    if (!lock) return;
    try {
      while (!this.isStopping) {
        const message = outbox.takeNext(sender, channel, context.clock.now(), only && [...only]);
        if (!message) return;
        await this.attempt(message);
      }
    } finally {
      lock.release();
    }
  }

  private async attempt(message: Message): Promise<void> {
    const { context, outbox } = this.parts;
    const { clock, cluster } = context;
    const { id, kind, channel, attempts, createdAt } = message;
    const settings = this.parts.settings();
    const letter = letterOf(settings, message, clock.now());
    const addresses = channel === MAIL ? addressesOf(settings, message.user) : [];
    const settle = (state: Delivery['state'], at: number, detail: string | null): void =>
      outbox.settle(id, { state, at, detail, to: addresses.join(', ') || null, subject: letter.subject });
    if (cluster.simulated) return settle('simulated', clock.now(), null);

    const result = await this.inTime((signal) => this.send(settings, message, letter, addresses, signal));
    const now = clock.now();
    if (!(result instanceof DeliveryError)) {
      this.report(channel, null);
      return settle('sent', now, result.length > 0 ? `refused for ${result.join(', ')}` : null);
    }
    const retryAt = now + doublingDelay(attempts - 1, FIRST_RETRY_MS, LAST_RETRY_MS);
    if (result.extent === 'never' || kind === 'test' || now - createdAt >= GIVE_UP_MS)
      settle('failed', now, result.message);
    else settle('waiting', retryAt, result.message);
    if (result.extent !== 'channel' || kind === 'test') return;
    outbox.postpone(this.parts.sender(), channel, now, retryAt, result.message);
    this.report(channel, result.message);
  }

  private async send(
    settings: NotifySettings,
    { id, kind, user, channel, items }: Message,
    letter: Letter,
    to: string[],
    signal: AbortSignal,
  ): Promise<string[]> {
    const { chat } = channelsFor(settings, kind, user).find(({ name }) => name === channel) ?? {};
    if (chat) return sendChat(chat, { ...letter, user }, signal).then(() => []);
    // Another console of this cluster may have the policy that it was meant for.
    if (chat === undefined || !settings.mail)
      throw new DeliveryError(`the policy has no ${channel} for it`, 'later');
    if (to.length === 0)
      throw new DeliveryError(`${user} has no address; add one to notify.addresses`, 'never');
    return sendMail(settings.mail, { ...letter, id: `${id}.${items.length}`, to }, signal);
  }

  private async inTime<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value | DeliveryError> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), ATTEMPT_MS);
    const abort = (): void => late.abort();
    this.closing.signal.addEventListener('abort', abort);
    try {
      return await abortable(work(late.signal), late.signal);
    } catch (error) {
      if (late.signal.aborted) return new DeliveryError('the server did not answer in time', 'channel');
      return error instanceof DeliveryError ? error : new DeliveryError(messageOf(error), 'channel');
    } finally {
      clearTimeout(timer);
      this.closing.signal.removeEventListener('abort', abort);
    }
  }

  /** A single command says at its end what became of its own messages. */
  private report(channel: string, cause: string | null): void {
    const { context } = this.parts;
    if (context.lifetime === 'standing')
      context.notify(`notices ${channel}`, cause && `Notices by ${channel} are waiting: ${cause}`);
  }
}

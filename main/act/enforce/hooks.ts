import { spawn } from 'node:child_process';
import { once } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import { messageOf } from '../../../shared/errors';
import type { Hook } from '../../config/policy/enforcement-settings';
import type { ServiceEvent } from './events';

const TIMEOUT_MS = 10_000;
const MAX_WAITING = 1000;

async function post(url: string, body: string, signal: AbortSignal): Promise<void> {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(url, { method: 'POST', headers, body, redirect: 'error', signal });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`it answered ${response.status}`);
}

/** The event reaches the command only on its input, so nothing in it can become shell syntax. */
async function pipe(command: string, body: string, signal: AbortSignal): Promise<void> {
  const child = spawn(command, {
    shell: true,
    stdio: ['pipe', 'ignore', 'inherit'],
    signal,
    killSignal: 'SIGKILL',
  });
  child.stdin.on('error', () => {}).end(`${body}\n`);
  await once(child, 'exit');
  if (child.exitCode !== 0) throw new Error(`it ended with ${child.exitCode ?? child.signalCode}`);
}

/** Delivers each event once, in order, to each hook. A slow hook holds up only itself. */
export class Hooks {
  private readonly queues = new Map<string, LimitFunction>();
  private readonly deliveries = new Set<Promise<void>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly notify: (key: string, message: string | null) => void,
    private readonly timeoutMs = TIMEOUT_MS,
  ) {}

  deliver(hooks: readonly Hook[], event: ServiceEvent): void {
    // Two failing hooks would keep each other busy for ever.
    if (event.event === 'problem' && event.key.startsWith('hook ')) return;
    for (const [index, { webhook, command = '', events }] of hooks.entries()) {
      if (events && !events.includes(event.event)) continue;
      // A hook is named by its number, since a webhook's URL is often a secret.
      const key = `hook ${index + 1}`;
      const queue = this.queues.get(key) ?? pLimit(1);
      this.queues.set(key, queue);
      if (queue.pendingCount >= MAX_WAITING) {
        this.notify(key, `Events for ${key} are being dropped: ${MAX_WAITING} are waiting`);
        continue;
      }
      const body = JSON.stringify(event);
      const delivery = queue(async () => {
        const signal = AbortSignal.any([this.closing.signal, AbortSignal.timeout(this.timeoutMs)]);
        try {
          signal.throwIfAborted();
          await (webhook === undefined ? pipe(command, body, signal) : post(webhook, body, signal));
          this.notify(key, null);
        } catch (error) {
          const cause = signal.aborted ? 'it took too long' : messageOf((error as Error).cause ?? error);
          this.notify(key, `An event did not reach ${key}: ${cause}`);
        }
      }).finally(() => this.deliveries.delete(delivery));
      this.deliveries.add(delivery);
    }
  }

  /** Gives what is waiting one more timeout in all. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.closing.abort(), this.timeoutMs);
    await Promise.all(this.deliveries);
    clearTimeout(timer);
  }
}

import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { type UtilityProcess, utilityProcess } from 'electron';
import type { DesktopState } from '../../shared/contract/desktop';
import type { Reply } from '../../shared/contract/route';
import { type FromEngine, READ_ONLY_FLAG, type ToEngine } from './engine-messages';
import type { LaunchOptions } from './launch-options';
import { restartPacer } from './restart-pacer';

const CLOSE_TIMEOUT_MS = 5000;
const LOST = JSON.stringify({
  ok: false,
  code: 'unavailable',
  message: 'The engine stopped, and is being restarted',
} satisfies Reply<never>);

/** Runs the engine in a utility process, so that parsing never stalls the window, and replaces it if it dies. */
export class EngineHost {
  readonly state: DesktopState = { opening: false, openError: null, crashedAt: null };
  private readonly waiting = new Map<number, (answer: FromEngine) => void>();
  private readonly nextRestartMs = restartPacer();
  private child: UtilityProcess | null = null;
  private lastId = 0;
  private closing = false;
  /** The call that opened what is on show. It is the only one that is ever made again after a crash. */
  private opener: { name: string; input: unknown } | null;

  constructor(private readonly options: LaunchOptions) {
    this.opener = options.cluster && { name: 'session.open', input: options.cluster };
    this.start();
  }

  async dispatch(name: string, input: unknown): Promise<Reply<unknown>> {
    return JSON.parse(await this.callForJson(name, input)) as Reply<unknown>;
  }

  async callForJson(name: string, input: unknown): Promise<string> {
    if (this.child === null) return LOST;
    const id = ++this.lastId;
    this.post({ kind: 'call', id, name, input });
    const { ok, json } = await new Promise<FromEngine>((resolve) => this.waiting.set(id, resolve));
    if (ok && ['session.open', 'desktop.attach', 'session.close'].includes(name)) {
      this.opener = name === 'session.close' ? null : { name, input };
      this.state.openError = null;
    }
    return json;
  }

  async close(): Promise<void> {
    this.closing = true;
    if (this.child === null) return;
    this.post({ kind: 'close' });
    await Promise.race([once(this.child, 'exit'), delay(CLOSE_TIMEOUT_MS)]);
    this.child?.kill();
  }

  private post(message: ToEngine): void {
    this.child?.postMessage(message);
  }

  private start(): void {
    if (this.closing) return;
    const flags = this.options.readOnly ? [READ_ONLY_FLAG] : [];
    this.child = utilityProcess.fork(join(import.meta.dirname, 'engine.js'), flags, {
      serviceName: 'Rackwarden engine',
    });
    this.child.on('message', (answer: FromEngine) => {
      this.waiting.get(answer.id)?.(answer);
      this.waiting.delete(answer.id);
    });
    this.child.once('exit', () => this.replace());
    void this.reopen();
  }

  private async reopen(): Promise<void> {
    if (this.opener === null) return;
    this.state.opening = true;
    const reply = await this.dispatch(this.opener.name, this.opener.input);
    this.state.opening = false;
    if (!reply.ok) this.state.openError = reply.message;
  }

  private replace(): void {
    this.child = null;
    for (const [id, resolve] of this.waiting) resolve({ id, ok: false, json: LOST });
    this.waiting.clear();
    this.state.crashedAt = Date.now();
    setTimeout(() => this.start(), this.nextRestartMs());
  }
}

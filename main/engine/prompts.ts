import { randomUUID } from 'node:crypto';
import type { Ask, Prompt } from '../../shared/prompt';
import { unawaited } from '../base/rpc';
import type { Fleet } from '../fleet/fleet';
import { ConnectionError } from '../node/transport/transport';

/** The logins that waited for the secret fail a moment after the one that tried it. */
const OTHER_LOGINS_MS = 5000;

function isRefusedSecret(failure: Error | null): boolean {
  return failure instanceof ConnectionError && failure.details.code === 'secretRefused';
}

/** Questions that wait for a window to answer. Answers pass straight through and are never kept. */
export class Prompts {
  private readonly waiting = new Map<
    string,
    { prompt: Prompt; resolve: (values: string[] | null) => void }
  >();

  /** What has become of the last secret that was typed. */
  private secret: 'on-trial' | 'refused' | null = null;

  readonly ask: Ask = (question) =>
    new Promise((resolve) => {
      const id = randomUUID();
      const isRepeat = question.kind === 'secret' && this.secret === 'refused';
      this.waiting.set(id, { prompt: { ...question, id, ...(isRepeat && { isRepeat }) }, resolve });
    });

  list(): Prompt[] {
    return [...this.waiting.values()].map(({ prompt }) => prompt);
  }

  answer(id: string, values: string[] | null): void {
    const { prompt, resolve } = this.waiting.get(id) ?? {};
    if (prompt?.kind === 'secret') this.secret = values && 'on-trial';
    resolve?.(values);
    this.waiting.delete(id);
  }

  /** A secret that no node takes was mistyped, so it is asked for again. Each try waits for a person. */
  askAgainIfRefused(fleet: Fleet): void {
    fleet.events.on('state', ({ state, failure }) => {
      if (this.secret !== 'on-trial') return;
      if (state === 'live') this.secret = null;
      if (!isRefusedSecret(failure)) return;
      this.secret = 'refused';
      unawaited(fleet.connected(OTHER_LOGINS_MS).then(() => fleet.reconnect()));
    });
  }

  declineAll(): void {
    for (const id of this.waiting.keys()) this.answer(id, null);
  }
}

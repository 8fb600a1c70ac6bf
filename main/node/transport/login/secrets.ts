import type { Ask, Question } from '../../../../shared/prompt';
import { connectionError } from '../failures';

type Fields = Extract<Question, { kind: 'secret' }>['fields'];

const CODE_LIFETIME_MS = 30_000;
/** Below the usual lock-out thresholds, for a password that worked but that some nodes refuse. */
const MAX_REFUSALS_IN_A_ROW = 2;

/** One answer, and how the servers have taken it. It is kept in memory only. */
class Secret {
  /** The login that is trying it out while the others wait. */
  trial: Promise<void> | null = null;
  readonly acceptedBy = new Set<string>();
  readonly refusedBy = new Set<string>();
  private refusalsInARow = 0;
  private answeredAt: number | null = null;
  declined = false;

  constructor(
    readonly values: Promise<string[] | null>,
    private readonly isCode: boolean,
  ) {
    void values.then((given) => {
      this.declined = given === null;
      if (given) this.answeredAt = performance.now();
    });
  }

  /** A code may be good for one use only, so it takes a second node to prove it. */
  get proven(): boolean {
    return this.refusalsInARow === 0 && this.acceptedBy.size > (this.isCode ? 1 : 0);
  }

  get spent(): boolean {
    return this.refusalsInARow >= (this.acceptedBy.size > 0 && !this.isCode ? MAX_REFUSALS_IN_A_ROW : 1);
  }

  expiredFor(login: string): boolean {
    if (!this.isCode || this.answeredAt === null || this.spent || this.trial) return false;
    return this.acceptedBy.has(login) || performance.now() - this.answeredAt > CODE_LIFETIME_MS;
  }

  record(login: string, accepted: boolean): void {
    (accepted ? this.acceptedBy : this.refusedBy).add(login);
    this.refusalsInARow = accepted ? 0 : this.refusalsInARow + 1;
  }
}

export interface SecretRequest {
  /** Who asks, such as "u2001 on the nodes". Logins with the same title and labels share an answer. */
  title: string;
  fields: Fields;
  /** The server's instructions, which may differ from node to node. */
  note?: string;
}

/** One login's use of secrets. */
export interface SecretUse {
  /** Rejects with a `ConnectionError` if the secret was declined or must not be tried. */
  answer(request: SecretRequest): Promise<string[]>;
  readonly used: boolean;
  finish(outcome: 'accepted' | 'refused' | 'cut-off'): void;
}

/** Passwords and codes: asked for once, and tried on one node before they go to the rest. */
export class Secrets {
  private readonly secrets = new Map<string, Secret>();

  constructor(private readonly ask: Ask) {}

  begin(login: string): SecretUse {
    const sent = new Set<Secret>();
    let over = false;
    let release = (): void => {};
    const finished = new Promise<void>((resolve) => (release = resolve));
    return {
      get used() {
        return sent.size > 0;
      },
      answer: async (request) => {
        while (!over) {
          const secret = this.current(request, login);
          const values = await secret.values;
          if (values === null) break;
          // A server that asks the same thing twice has refused the first answer.
          if (sent.has(secret) || secret.spent || secret.refusedBy.has(login))
            throw connectionError('secretRefused');
          if (secret.trial || over) {
            await secret.trial;
            continue;
          }
          if (!secret.proven) secret.trial = finished;
          sent.add(secret);
          return values;
        }
        throw connectionError('secretDeclined');
      },
      finish(outcome) {
        over = true;
        for (const secret of sent) {
          if (outcome !== 'cut-off') secret.record(login, outcome === 'accepted');
          if (secret.trial === finished) secret.trial = null;
        }
        release();
      },
    };
  }

  forgetRefused(): void {
    for (const [key, secret] of this.secrets)
      if (secret.declined || secret.refusedBy.size > 0) this.secrets.delete(key);
  }

  private current({ title, fields, note }: SecretRequest, login: string): Secret {
    // Some servers name themselves: "Password for u2001@n01:".
    const labels = fields.map(({ label }) =>
      label
        .trim()
        .toLowerCase()
        .replace(/^password for \S+:$/, 'password:'),
    );
    const key = JSON.stringify([title, labels]);
    let secret = this.secrets.get(key);
    if (!secret || secret.expiredFor(login)) {
      const lasts = (label: string): boolean =>
        /password|passphrase|\bpin\b/.test(label) && !/one.time|otp|token|code/.test(label);
      const values = this.ask({ kind: 'secret', title: note ? `${title}: ${note}` : title, fields }).catch(
        () => null,
      );
      this.secrets.set(key, (secret = new Secret(values, !labels.every(lasts))));
    }
    return secret;
  }
}

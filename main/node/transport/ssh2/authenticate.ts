import ssh2, {
  type AnyAuthMethod,
  type AuthHandlerMiddleware,
  type IdentityCallback,
  type ParsedKey,
  type SignCallback,
  type SigningRequestOptions,
} from 'ssh2';
import { connectionError, NeedsOpenSshError } from '../failures';
import { type Attempt, PASSWORD_FIELDS } from '../login/attempt';
import type { Identity, Keyring } from '../login/keyring';

const METHODS = {
  publickey: 'pubkeyauthentication',
  'keyboard-interactive': 'kbdinteractiveauthentication',
  password: 'passwordauthentication',
};

/** Offers one key through ssh2's agent interface, the only one that lets a key be unlocked after it is accepted. */
class KeyOffer extends ssh2.BaseAgent<ParsedKey> {
  accepted = false;

  constructor(
    private readonly key: ParsedKey,
    private readonly signer: Identity['sign'],
  ) {
    super();
  }

  getIdentities(callback: IdentityCallback<ParsedKey>): void {
    callback(null, [this.key]);
  }

  sign(
    _key: ParsedKey,
    data: Buffer,
    options: SigningRequestOptions | SignCallback,
    callback?: SignCallback,
  ): void {
    this.signer(data, options as SigningRequestOptions)
      .then(
        (signature) => {
          this.accepted = true;
          callback?.(null, signature);
        },
        (error: Error) => callback?.(error),
      )
      // ssh2 throws if the connection ended while the key was being unlocked.
      .catch(() => {});
  }
}

export interface AuthenticationOptions {
  keyring: Keyring;
  /** Whether OpenSSH has a way in that ssh2 lacks, given the methods that the server offers. */
  openSshMayDoBetter(offered: readonly string[]): Promise<boolean>;
  /** What the server told the user beside its questions. */
  onNotice(text: string): void;
}

/** Each step is resumed with the methods that the server will still take. It throws when none is left. */
async function* steps(
  attempt: Attempt,
  options: AuthenticationOptions,
): AsyncGenerator<AnyAuthMethod, never, { offered: string[]; partial: boolean }> {
  const { user: username, settings } = attempt.destination;
  const preferred = settings.get('preferredauthentications')?.split(',') ?? Object.keys(METHODS);
  let { offered } = yield { type: 'none', username };
  const usable = (method: keyof typeof METHODS): boolean =>
    offered.includes(method) && preferred.includes(method) && settings.enabled(METHODS[method]);

  const identities = await options.keyring.identities(attempt.destination);
  const noWayIn = identities.length > 0 ? 'keyRefused' : 'noKey';
  const untried = new Set(['keyboard-interactive', 'password'] as const);
  for (;;) {
    const identity = usable('publickey') ? identities.shift() : undefined;
    if (identity) {
      const key = await attempt.waitOnPerson(identity.publicKey());
      if (!key) continue;
      const agent = new KeyOffer(key, (data, how) => attempt.waitOnPerson(identity.sign(data, how)));
      yield { type: 'agent', username, agent };
      // ssh2 does not pass on what the server wants after an agent's key, so ask.
      if (agent.accepted) ({ offered } = yield { type: 'none', username });
      continue;
    }

    if (!attempt.usedSecret && (await options.openSshMayDoBetter(offered)))
      throw new NeedsOpenSshError(connectionError(noWayIn));
    const method = [...untried].find(usable);
    if (method === undefined || settings.enabled('batchmode'))
      throw connectionError(attempt.usedSecret ? 'secretRefused' : noWayIn);
    untried.delete(method);
    const reply = yield method === 'password'
      ? { type: method, username, password: (await attempt.askSecret({ fields: PASSWORD_FIELDS }))[0] ?? '' }
      : {
          type: method,
          username,
          prompt(_name, instructions, _language, prompts, finish) {
            options.onNotice(instructions);
            const fields = prompts.map(({ prompt, echo = false }) => ({ label: prompt.trim(), echo }));
            attempt
              .askSecret({ fields, note: instructions.trim() })
              .then(finish)
              .catch((error: unknown) => attempt.fail(error));
          },
        };
    if (attempt.usedSecret && !reply.partial) throw connectionError('secretRefused');
    offered = reply.offered;
  }
}

export function authHandlerFor(attempt: Attempt, options: AuthenticationOptions): AuthHandlerMiddleware {
  const login = steps(attempt, options);
  return (offered, partial, next) => {
    login
      .next({ offered, partial })
      .then(({ value }) => next(value))
      .catch((error: unknown) => attempt.fail(error));
  };
}

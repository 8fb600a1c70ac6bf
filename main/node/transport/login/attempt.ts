import type { Destination } from '../config/destination';
import { connectionError } from '../failures';
import { type HostKeyReview, UnknownKeyError } from '../trust/host-key-review';
import type { SecretRequest, SecretUse } from './secrets';

const CONNECT_TIMEOUT_MS = 10_000;
const LOGIN_TIMEOUT_MS = 30_000;
/** An answer may start a push message, which someone has to find their phone for. */
const APPROVAL_MS = 60_000;

export const PASSWORD_FIELDS = [{ label: 'Password:', echo: false }];

/** One try at logging in: its deadline, which stands still while a person is asked, and its questions. */
export class Attempt {
  private readonly ending = new AbortController();
  /** Aborts, with the cause, when the attempt has failed. */
  readonly signal = this.ending.signal;
  readonly connectTimeoutMs: number;
  /** Whether a failure now would be that of the login which a proxy command makes on the way. */
  isAtProxy: boolean;
  private timer: NodeJS.Timeout | undefined;
  private secrets: SecretUse;
  private over = false;

  constructor(
    readonly destination: Destination,
    private readonly beginSecrets: () => SecretUse,
    private readonly review: HostKeyReview,
  ) {
    this.secrets = beginSecrets();
    this.isAtProxy = destination.proxyCommand !== null;
    this.connectTimeoutMs = destination.settings.milliseconds('connecttimeout') ?? CONNECT_TIMEOUT_MS;
    // A proxy command may have a login of its own to get through.
    this.allow(this.connectTimeoutMs + (destination.proxyCommand ? LOGIN_TIMEOUT_MS : 0), () =>
      connectionError('timedOut'),
    );
  }

  get usedSecret(): boolean {
    return this.secrets.used;
  }

  fail(cause: unknown): void {
    if (!this.over) this.ending.abort(cause);
  }

  /** The server has answered, or whoever talks to it keeps the time until it does. */
  startLogin(extraMs = 0): void {
    this.allow(LOGIN_TIMEOUT_MS + extraMs, () => connectionError('slowLogin'));
  }

  /** Whatever a proxy command asked for on the way was right, even if the node refuses the login. */
  passProxy(): void {
    this.isAtProxy = false;
    this.secrets.finish('accepted');
    this.secrets = this.beginSecrets();
  }

  async waitOnPerson<Result>(question: Promise<Result>): Promise<Result> {
    clearTimeout(this.timer);
    try {
      return await question;
    } finally {
      this.startLogin();
    }
  }

  /** A bastion's secrets are its own; the nodes share theirs. */
  async askSecret(request: Omit<SecretRequest, 'title'>, title?: string): Promise<string[]> {
    const { user, isBastion, target } = this.destination;
    title ??= `Log in as ${user} on ${isBastion ? target.address : 'the nodes'}`;
    const values = await this.waitOnPerson(this.secrets.answer({ ...request, title }));
    this.startLogin(APPROVAL_MS);
    return values;
  }

  /** Answers a question from OpenSSH, or fails the attempt. */
  readonly answerPrompt = async (prompt: string): Promise<string> => {
    try {
      return await this.interpret(prompt);
    } catch (error) {
      this.fail(error);
      throw error;
    }
  };

  finish(outcome: Parameters<SecretUse['finish']>[0]): void {
    this.over = true;
    clearTimeout(this.timer);
    this.secrets.finish(outcome);
  }

  private async interpret(prompt: string): Promise<string> {
    const { hostName, port, target, settings, proxyCommand } = this.destination;
    const ownName = settings.get('hostkeyalias') ?? hostName;
    const isOwn = (name: string): boolean => !proxyCommand || name.toLowerCase() === ownName.toLowerCase();

    const hostKey =
      /^The authenticity of host '\[?([^\s\]']+)(?:\]:(\d+))?.*? (\S+) key fingerprint is:? (\S+?)\.? /.exec(
        prompt,
      );
    if (hostKey) {
      const [, name = '', itsPort = port, keyType = '', fingerprint = ''] = hostKey;
      // A bastion and a tunnel behind it may differ in the port alone.
      const isNode = isOwn(name) && (!proxyCommand || Number(itsPort) === port);
      if (isNode) this.isAtProxy = false;
      const key = { host: isNode ? target.address : name, keyType, fingerprint };
      if (this.review.trusts(key)) return 'yes';
      throw new UnknownKeyError(key);
    }

    const login = /^\((\S+)@(\S+)\) (.*)$/.exec(prompt) ?? /^(\S+)@(\S+)'s password:$/.exec(prompt);
    const [, user, name, label] = login ?? [];
    if (name !== undefined && isOwn(name)) this.isAtProxy = false;
    let title: string | undefined;
    if (name !== undefined && !isOwn(name)) title = `Log in as ${user} on ${name}`;
    if (/^Enter (passphrase|PIN) for/.test(prompt)) title = 'Unlock a key';
    const fields = login && label === undefined ? PASSWORD_FIELDS : [{ label: label ?? prompt, echo: false }];
    const [answer = ''] = await this.askSecret({ fields }, title);
    return answer;
  }

  private allow(ms: number, failure: () => Error): void {
    clearTimeout(this.timer);
    if (!this.over) this.timer = setTimeout(() => this.fail(failure()), ms);
  }
}

import { setMaxListeners } from 'node:events';
import { messageOf } from '../../../shared/errors';
import type { Host } from '../../../shared/host';
import type { Ask } from '../../../shared/prompt';
import { abortable } from '../../base/abortable';
import { Bastions } from './bastions';
import { type Destination, routeOf } from './config/destination';
import { SshConfig } from './config/ssh-config';
import { atBastion, connectionError, failureFrom, hasCode, NeedsOpenSshError, withHint } from './failures';
import { Askpass } from './login/askpass';
import { Attempt } from './login/attempt';
import { Keyring } from './login/keyring';
import { Secrets } from './login/secrets';
import { connectOpenSsh } from './openssh/connect-openssh';
import type { MultiplexedConnection } from './openssh/multiplexed-connection';
import { configuredForOpenSsh, OpenSshCredentials } from './openssh/needs-openssh';
import { Pacer } from './pacing';
import { gatesOf, isRefusal, PROXY_BASTION, type Refusals } from './refusals';
import { connectSsh2 } from './ssh2/connect-ssh2';
import { type Connection, ConnectionError, type Transport } from './transport';
import { HostKeyReview, UnknownKeyError } from './trust/host-key-review';
import { HostKeys } from './trust/host-keys';

/** Reaches hosts as `ssh` would. `auto` uses ssh2, in this process, unless a host needs OpenSSH. */
export class SshTransport implements Transport {
  private config: SshConfig;
  private readonly review: HostKeyReview;
  private readonly hostKeys: HostKeys;
  private readonly secrets: Secrets;
  private readonly keyring: Keyring;
  private readonly pacer = new Pacer();
  private readonly askpass = new Askpass();
  private readonly credentials = new OpenSshCredentials();
  private readonly closing = new AbortController();
  private readonly attempts = new Set<Attempt>();
  private readonly connections = new Set<Connection>();
  private readonly bastions = new Bastions((bastion) => this.reach(bastion, this.closing.signal));
  // OpenSSH can jump only through a connection of its own kind.
  private readonly openSshBastions = new Bastions((bastion) =>
    this.reachByOpenSsh(bastion, this.closing.signal),
  );

  constructor(
    private readonly kind: 'auto' | 'ssh2' | 'openssh',
    configFile: string | undefined,
    ask: Ask,
    private readonly refusals: Refusals,
    private readonly onBastion?: () => Promise<never>,
  ) {
    setMaxListeners(0, this.closing.signal);
    this.config = new SshConfig(configFile);
    this.review = new HostKeyReview(ask);
    this.hostKeys = new HostKeys(this.review);
    this.secrets = new Secrets((question) => this.pacer.whileAsking(refusals.whileAsking(ask(question))));
    this.keyring = new Keyring(ask);
  }

  connect(host: Host, signal: AbortSignal): Promise<Connection> {
    if (this.config.isOutdated) this.config = new SshConfig(this.config.file);
    const reaching = this.review
      .awaiting(this.config.resolve(host))
      .then((destination) =>
        this.onBastion && (destination.via || destination.proxyCommand)
          ? this.onBastion()
          : this.reach(destination, signal),
      )
      .catch((error: unknown) => {
        throw withHint(error instanceof ConnectionError ? error : failureFrom(messageOf(error)), host);
      });
    return abortable(reaching, signal, (late) => late.close());
  }

  retry(): void {
    this.config = new SshConfig(this.config.file);
    this.review.forgetDeclined();
    this.secrets.forgetRefused();
    this.keyring.forgetDeclined();
    this.refusals.forget();
    this.bastions.forgetFailures();
    this.openSshBastions.forgetFailures();
  }

  async close(): Promise<void> {
    this.closing.abort(new ConnectionError('network', 'closed'));
    this.review.close();
    this.refusals.close();
    for (const attempt of this.attempts) attempt.fail(this.closing.signal.reason);
    for (const connection of [...this.connections].toReversed()) connection.close();
    this.askpass.close();
  }

  private get mayUseOpenSsh(): boolean {
    return this.kind !== 'ssh2' && this.config.openSshInstalled && process.platform !== 'win32';
  }

  private async reach(destination: Destination, signal: AbortSignal): Promise<Connection> {
    const { hostKeys, keyring, askpass, mayUseOpenSsh } = this;
    const byOpenSsh = (): Promise<Connection> =>
      destination.isBastion
        ? this.openSshBastions.through(destination)
        : this.reachByOpenSsh(destination, signal);
    if (this.kind === 'openssh') return byOpenSsh();
    if (mayUseOpenSsh && (configuredForOpenSsh(destination) || hostKeys.hasAuthority(destination)))
      return byOpenSsh();

    const bastion = destination.via && (await this.bastions.through(destination.via));
    const openSshMayDoBetter = async (offered: readonly string[]): Promise<boolean> =>
      mayUseOpenSsh &&
      (keyring.hasUnreadableKey(destination) || this.credentials.exist(destination, offered));
    const options = { bastion, hostKeys, keyring, askpass, openSshMayDoBetter };
    try {
      return await this.logIn(destination, signal, false, (attempt) => connectSsh2(attempt, options));
    } catch (error) {
      if (!(error instanceof NeedsOpenSshError)) throw error;
      if (mayUseOpenSsh) return byOpenSsh();
      throw error.failure;
    }
  }

  private async reachByOpenSsh(
    destination: Destination,
    signal: AbortSignal,
  ): Promise<MultiplexedConnection> {
    if (!this.mayUseOpenSsh) throw connectionError('noOpenSsh');
    const bastion = destination.via && (await this.openSshBastions.through(destination.via));
    const options = { configFile: this.config.file, bastion, askpass: this.askpass };
    return this.logIn(destination, signal, true, (attempt) => connectOpenSsh(attempt, options));
  }

  /** Tries again after each unknown host key that the admin accepts; a proxy command may bring one of its own. */
  private async logIn<Link extends Connection>(
    destination: Destination,
    signal: AbortSignal,
    forks: boolean,
    connect: (attempt: Attempt) => Promise<Link>,
  ): Promise<Link> {
    for (;;) {
      try {
        return await this.review.awaiting(
          this.refusals.pass(gatesOf(destination, forks), signal, (throwIfRefused) =>
            this.pacer.run(destination, forks, async () => {
              throwIfRefused();
              return this.attempt(destination, signal, connect);
            }),
          ),
        );
      } catch (error) {
        if (!(error instanceof UnknownKeyError)) throw error;
        if (destination.settings.enabled('batchmode') || !(await this.review.decide(error.key)))
          throw connectionError('declinedKey');
      }
    }
  }

  private async attempt<Link extends Connection>(
    destination: Destination,
    signal: AbortSignal,
    connect: (attempt: Attempt) => Promise<Link>,
  ): Promise<Link> {
    signal.throwIfAborted();
    this.closing.signal.throwIfAborted();
    const attempt = new Attempt(destination, () => this.secrets.begin(routeOf(destination)), this.review);
    const abort = (): void => attempt.fail(signal.reason);
    signal.addEventListener('abort', abort);
    this.attempts.add(attempt);
    try {
      const connection = await connect(attempt);
      attempt.finish('accepted');
      this.connections.add(connection);
      void connection.closed.then(() => this.connections.delete(connection));
      return connection;
    } catch (error) {
      const refused = hasCode(error, 'secretRefused');
      attempt.finish(refused ? 'refused' : 'cut-off');
      if (attempt.isAtProxy && error instanceof UnknownKeyError) error.isOfProxy = true;
      throw attempt.isAtProxy && isRefusal(error) ? atBastion(PROXY_BASTION, error) : error;
    } finally {
      signal.removeEventListener('abort', abort);
      this.attempts.delete(attempt);
    }
  }
}

import { connect, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import ssh2 from 'ssh2';
import { messageOf } from '../../../../shared/errors';
import { abortable } from '../../../base/abortable';
import { expandTokens } from '../config/tokens';
import { connectionError, failureFrom, hasCode, NeedsOpenSshError } from '../failures';
import { KEEPALIVE_COUNT, KEEPALIVE_MS } from '../keepalive';
import type { Askpass } from '../login/askpass';
import type { Attempt } from '../login/attempt';
import { streamOf } from '../tethered-process';
import type { Connection } from '../transport';
import type { HostKeys } from '../trust/host-keys';
import { algorithmsFor, HOST_KEY_TYPES } from './algorithms';
import { type AuthenticationOptions, authHandlerFor } from './authenticate';
import { ssh2Connection } from './ssh2-connection';

interface Ssh2Options extends Omit<AuthenticationOptions, 'onNotice'> {
  bastion: Connection | null;
  hostKeys: HostKeys;
  askpass: Askpass;
}

interface Line {
  socket: Duplex;
  /** What a proxy command complained of. */
  complaint: () => Promise<string>;
}

async function dial(attempt: Attempt, { bastion, askpass }: Ssh2Options): Promise<Line> {
  const { hostName, port, proxyCommand, tokens, settings } = attempt.destination;
  const complaint = async (): Promise<string> => '';
  if (bastion) {
    const opening = bastion.forward(hostName, port).catch((error: unknown) => {
      throw failureFrom(messageOf(error));
    });
    return { socket: await abortable(opening, attempt.signal, (late) => late.destroy()), complaint };
  }
  if (proxyCommand) {
    if (process.platform === 'win32') throw connectionError('noProxyCommand');
    const command = `exec ${expandTokens(proxyCommand, tokens)}`;
    const proxy = askpass.spawn([process.env['SHELL'] || 'sh', '-c', command], attempt.answerPrompt);
    // Its last words can arrive just after its output has ended.
    const over = (): Promise<unknown> => Promise.race([proxy.exited, delay(1000, null, { ref: false })]);
    return { socket: streamOf(proxy), complaint: () => over().then(() => proxy.said()) };
  }
  const family = { inet: 4, inet6: 6 }[settings.get('addressfamily') ?? ''];
  const localAddress = settings.get('bindaddress') ?? undefined;
  return { socket: connect({ host: hostName, port, family, localAddress, noDelay: true }), complaint };
}

export async function connectSsh2(attempt: Attempt, options: Ssh2Options): Promise<Connection> {
  const { destination } = attempt;
  const { hostKeys } = options;
  const { socket, complaint } = await dial(attempt, options);
  const client = new ssh2.Client();
  let notices = '';
  let newKey: Buffer | null = null;
  let hostKey: Buffer | null = null;
  const onNotice = (text: string): void => void (notices = `${notices}${text}\n`.slice(-4096));

  const onError = async (error: Error & { level?: string; code?: string | number }): Promise<void> => {
    // A key that could not sign is passed over.
    if (error.level === 'agent') return;
    const failure = failureFrom(`${error.code ?? ''}\n${error.message}\n${hostKey ? '' : await complaint()}`);
    if (attempt.usedSecret && failure.kind === 'login') attempt.fail(connectionError('secretRefused'));
    // ssh2 has fewer algorithms than OpenSSH, and spends up to three of the server's tries on each RSA key.
    else if (/no matching|Too many authentication/i.test(error.message))
      attempt.fail(new NeedsOpenSshError(failure));
    else attempt.fail(failure);
  };

  try {
    const ready = new Promise<Connection>((resolve) => {
      client.once('ready', () => {
        const localAddress = socket instanceof Socket ? socket.localAddress : options.bastion?.localAddress;
        resolve(ssh2Connection(client, socket, localAddress ?? null));
      });
    });
    client
      .on('banner', onNotice)
      .on('error', (error) => void onError(error))
      .on('end', () => void onError(new Error('Connection closed')))
      .on('close', () => void onError(new Error('Connection closed')))
      .once('handshake', () => newKey && hostKeys.save(destination, newKey))
      .connect({
        sock: socket,
        username: destination.user,
        algorithms: algorithmsFor(destination.settings, hostKeys.knownType(destination, HOST_KEY_TYPES)),
        readyTimeout: 0,
        keepaliveInterval: destination.settings.milliseconds('serveraliveinterval') ?? KEEPALIVE_MS,
        keepaliveCountMax: KEEPALIVE_COUNT,
        authHandler: authHandlerFor(attempt, { ...options, onNotice }),
        hostVerifier(key: Buffer): boolean {
          // It is called again at each change of session keys.
          if (hostKey) return hostKey.equals(key);
          try {
            if (hostKeys.check(destination, key) === 'new') newKey = key;
            hostKey = key;
            attempt.passProxy();
            attempt.startLogin();
          } catch (error) {
            attempt.fail(error);
          }
          return hostKey !== null;
        },
      });
    return await abortable(ready, attempt.signal);
  } catch (error) {
    socket.destroy();
    const notice = failureFrom(notices);
    throw hasCode(notice, 'adoptRefused') ? notice : error;
  }
}

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { quote } from 'shlex';
import { abortable } from '../../../base/abortable';
import { sshArguments } from '../config/destination';
import { expandPath } from '../config/tokens';
import { connectionError, failureFrom, hasCode, lastLine } from '../failures';
import { KEEPALIVE_COUNT, KEEPALIVE_MS } from '../keepalive';
import type { Askpass } from '../login/askpass';
import type { Attempt } from '../login/attempt';
import { localAddressTowards } from './local-address';
import { type Master, MultiplexedConnection, passengerCommand } from './multiplexed-connection';

const READY = 'rackwarden-logged-in';
/** ssh's last words when its proxy command has ended before the node said anything. */
const ENDED_AT_PROXY =
  /(Permission denied \(|verification failed|Too many authentication)[^]*(kex_exchange_identification|closed by UNKNOWN)/;

interface OpenSshOptions {
  configFile: string | undefined;
  bastion: MultiplexedConnection | null;
  askpass: Askpass;
}

export async function connectOpenSsh(
  attempt: Attempt,
  options: OpenSshOptions,
): Promise<MultiplexedConnection> {
  const { settings, tokens } = attempt.destination;
  const controlPath = settings.get('controlpath');
  const borrowed = controlPath === null ? null : await borrowMaster(expandPath(controlPath, tokens));
  const connection = new MultiplexedConnection(borrowed ?? (await startMaster(attempt, options)));
  if (options.bastion) connection.localAddress = options.bastion.localAddress;
  else if (!attempt.destination.proxyCommand)
    connection.localAddress = await localAddressTowards(attempt.destination);
  return connection;
}

/** The user's own ControlMaster, if one is running. It is never ended from here. */
async function borrowMaster(controlPath: string): Promise<Master | null> {
  const socket = connect(controlPath);
  try {
    await once(socket, 'connect');
  } catch {
    return null;
  }
  socket.on('error', () => {}).resume();
  const ended = new Promise<string>((resolve) =>
    socket.once('close', () => resolve('the ControlMaster ended')),
  );
  return { controlPath, ended, release: () => socket.destroy() };
}

async function startMaster(
  attempt: Attempt,
  { configFile, bastion, askpass }: OpenSshOptions,
): Promise<Master> {
  const { target, settings, hostName, port, proxyCommand } = attempt.destination;
  const controlPath = join(askpass.folder, randomBytes(6).toString('hex'));
  const overrides = {
    ControlMaster: 'yes',
    ControlPersist: 'no',
    ClearAllForwardings: 'yes',
    RemoteCommand: 'none',
    LogLevel: 'INFO',
    NumberOfPasswordPrompts: 1,
    ConnectTimeout: attempt.connectTimeoutMs / 1000,
    ServerAliveInterval: (settings.milliseconds('serveraliveinterval') ?? KEEPALIVE_MS) / 1000,
    ServerAliveCountMax: KEEPALIVE_COUNT,
    // ssh runs this once it has logged in and listens on the control path.
    PermitLocalCommand: 'yes',
    LocalCommand: `echo ${READY}`,
    ...(settings.enabled('forkafterauthentication') && { ForkAfterAuthentication: 'no' }),
    ...(settings.get('updatehostkeys') === 'ask' && { UpdateHostKeys: 'no' }),
    // `no` would also let a changed key pass.
    ...(!settings.enabled('stricthostkeychecking') && { StrictHostKeyChecking: 'accept-new' }),
    ...(proxyCommand && { ProxyCommand: proxyCommand }),
    ...(target.jumps?.length === 0 && { ProxyCommand: 'none' }),
    ...(bastion && {
      ProxyCommand: passengerCommand(bastion.controlPath, ['-W', `[${hostName}]:${port}`])
        .map((word) => quote(word).replaceAll('%', '%%'))
        .join(' '),
    }),
  };
  const options = Object.entries(overrides).flatMap(([name, value]) => ['-o', `${name}=${value}`]);
  const command = ['ssh', '-N', '-T', '-S', controlPath, ...options, ...sshArguments(target, configFile)];
  const ssh = askpass.spawn(command, attempt.answerPrompt);
  attempt.startLogin(attempt.connectTimeoutMs);

  const ready = new Promise<void>((resolve) => {
    ssh.stdout.on('data', (chunk: Buffer) => chunk.includes(READY) && resolve());
  });
  const ended = ssh.exited.then(() => {
    const failure = failureFrom(ssh.said());
    if (!ENDED_AT_PROXY.test(ssh.said())) attempt.isAtProxy = false;
    const refused = attempt.usedSecret && hasCode(failure, 'keyRefused');
    attempt.fail(refused ? connectionError('secretRefused') : failure);
    return lastLine(ssh.said()) || 'the server closed the connection';
  });
  try {
    await abortable(ready, attempt.signal);
  } catch (error) {
    ssh.kill();
    throw error;
  }
  return { controlPath, ended, release: () => ssh.kill() };
}

import { randomBytes } from 'node:crypto';
import type { Host } from '../../../../shared/host';
import { abortable } from '../../../base/abortable';
import { checkNames, sshArguments } from '../config/destination';
import { connectionError, failureFrom, lastLine, SSH_FAILED, withHint } from '../failures';
import { LeasedLimit } from '../leased-limit';
import type { Refusals } from '../refusals';
import { NoShellError } from '../run-script';
import { START_SHELL } from '../script';
import { type Connection, ConnectionError, type Transport } from '../transport';
import { Bridge, type TreeShell } from './bridge';
import { treeConnection } from './tree-connection';

const LOGIN_TIMEOUT_MS = 60_000;
const MAX_GATEWAYS_TRIED = 8;
const GATEWAY_FIX = 'Check that `clush -w NODE true` works: each gateway needs a key login and ClusterShell.';
const BRIDGE_FIX = 'Check that `clush --topology FILE -w NODE true` works from this machine.';

/** Reaches nodes through the gateways of a ClusterShell topology. Each shell is one `ssh` on the last gateway. */
export class ClushTransport implements Transport {
  private bridge: Bridge | null = null;
  private closed = false;
  private readonly logins = new LeasedLimit(64, 500);

  constructor(
    private readonly topologyFile: string | undefined,
    private readonly sshConfig: string | undefined,
    private readonly refusals: Refusals,
  ) {}

  async connect(host: Host, signal: AbortSignal): Promise<Connection> {
    checkNames(host);
    // The inventory's key file is on this machine, and the login is made from a gateway.
    const target = sshArguments({ ...host, identityFile: null }, undefined);
    const logIn = (): Promise<TreeShell> => this.logIn(host.name, [...target, START_SHELL]);
    const gate = { server: `clush,${host.address}:${host.port}`, login: host.user ?? '', isProxy: false };
    const first = this.refusals
      .pass([gate], signal, () =>
        this.logins.run(async () => {
          signal.throwIfAborted();
          return logIn();
        }),
      )
      .catch((error: unknown) => {
        throw withHint(error, host);
      });
    return treeConnection(await abortable(first, signal, (late) => late.close()), logIn, (address, port) =>
      this.runningBridge().open(host.name, ['-W', `[${address}]:${port}`, ...target]),
    );
  }

  retry(): void {}

  async close(): Promise<void> {
    this.closed = true;
    this.refusals.close();
    this.bridge?.close();
  }

  private runningBridge(): Bridge {
    if (this.closed) throw new ConnectionError('network', 'closed');
    if (this.bridge?.failure !== null) this.bridge = new Bridge(this.topologyFile, this.sshConfig);
    return this.bridge;
  }

  /** Nothing but an echo is sent until the shell answers, so another gateway can be tried without harm. */
  private async logIn(node: string, command: string[]): Promise<TreeShell> {
    for (let tried = 1; ; tried++) {
      const bridge = this.runningBridge();
      const shell = bridge.open(node, command);
      const noise = await greet(shell);
      if (noise === null) return shell;
      const ending = await shell.ended;
      if (ending === 'gateway-lost' && tried < MAX_GATEWAYS_TRIED) continue;
      if (ending === 'bridge-ended')
        throw new ConnectionError('configuration', bridge.failure ?? '', BRIDGE_FIX);
      if (ending === 'closed') throw connectionError('slowLogin');
      if (ending === SSH_FAILED) throw failureFrom(shell.said);
      if (typeof ending === 'number')
        throw new ConnectionError('login', new NoShellError(noise + shell.said).message);
      throw new ConnectionError('network', lastLine(shell.said), GATEWAY_FIX);
    }
  }
}

/** Null once the shell has answered; else it has ended, and this is what it printed. */
function greet(shell: TreeShell): Promise<string | null> {
  const greeting = `rackwarden-${randomBytes(8).toString('hex')}\n`;
  const timer = setTimeout(() => shell.close(), LOGIN_TIMEOUT_MS);
  shell.stdin.write(`echo ${greeting}`);
  return new Promise<string | null>((resolve) => {
    let heard = '';
    const listen = (): void => {
      heard = `${heard}${String(shell.stdout.read() ?? '')}`.slice(-4096);
      if (!heard.includes(greeting)) return;
      shell.stdout.off('readable', listen);
      resolve(null);
    };
    shell.stdout.on('readable', listen).once('end', () => resolve(heard));
  }).finally(() => clearTimeout(timer));
}

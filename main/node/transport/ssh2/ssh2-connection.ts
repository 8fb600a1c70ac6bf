import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, ClientCallback, ClientChannel } from 'ssh2';
import { messageOf } from '../../../../shared/errors';
import { START_SHELL } from '../script';
import type { Connection, Shell } from '../transport';

/** sshd counts a session against `MaxSessions` until it has seen it end, which may be after the next is asked for. */
const PAUSES_AFTER_REFUSAL_MS = [50, 200, 750, 2000];

async function despiteRefusals(openShell: () => Promise<Shell>): Promise<Shell> {
  for (const pauseMs of PAUSES_AFTER_REFUSAL_MS) {
    try {
      return await openShell();
    } catch (error) {
      if (!messageOf(error).includes('Channel open failure')) throw error;
      await sleep(pauseMs);
    }
  }
  return openShell();
}

/** Wraps a client that has logged in. */
export function ssh2Connection(client: Client, socket: Duplex, localAddress: string | null): Connection {
  const shells = new Set<Shell>();
  let end = (_cause: string): void => {};
  const closed = new Promise<string>((resolve) => {
    end = (cause) => {
      resolve(cause);
      socket.destroy();
      for (const shell of shells) shell.close();
    };
  });
  client.on('close', () => end('the server closed the connection'));
  client.on('error', (error) =>
    end(error.level === 'client-timeout' ? 'the node stopped answering' : error.message),
  );

  /** Through a bastion that has hung, ssh2 never learns that a request has failed. */
  const waiting = new Set<(error: Error) => void>();
  void closed.then((cause) => waiting.forEach((reject) => reject(new Error(cause))));
  // `adopt` runs at once, since the packet that opens a channel may also hold its end.
  const open = <Opened>(
    request: (done: ClientCallback) => void,
    adopt: (channel: ClientChannel) => Opened,
  ): Promise<Opened> =>
    new Promise((resolve, reject) => {
      request((error, channel) => {
        waiting.delete(reject);
        if (error) reject(error);
        else resolve(adopt(channel.on('error', () => {})));
      });
      waiting.add(reject);
    });

  return {
    localAddress,
    closed,
    async openShell() {
      const shell = await despiteRefusals(() => open((done) => client.exec(START_SHELL, done), shellOn));
      shells.add(shell);
      void shell.exited.then(() => shells.delete(shell));
      return shell;
    },
    forward: (address, port) =>
      open(
        (done) => client.forwardOut('127.0.0.1', 0, address, port, done),
        (channel) => channel,
      ),
    close() {
      client.end();
      end('closed');
    },
  };
}

function shellOn(channel: ClientChannel): Shell {
  let settle = (_code: number | null): void => {};
  const exited = new Promise<number | null>((resolve) => (settle = resolve));
  channel.on('close', (code?: number | null) => settle(code ?? null));
  return {
    stdin: channel,
    stdout: channel,
    stderr: channel.stderr,
    exited,
    close() {
      // sshd confirms only when the command has ended, which a hung one never does.
      channel.eof();
      channel.close();
      channel.resume().stderr.resume();
      settle(null);
    },
  };
}

import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { spawnTethered } from './tethered-process';
import { type Connection, ConnectionError, type Shell, type Transport } from './transport';

export function createLocalTransport(): Transport {
  const connections = new Set<Connection>();
  return {
    async connect(_host, signal) {
      signal.throwIfAborted();
      if (process.platform === 'win32')
        throw new ConnectionError('configuration', 'Windows cannot be watched', 'Name Linux or macOS hosts.');
      const connection = localConnection();
      connections.add(connection);
      void connection.closed.then(() => connections.delete(connection));
      return connection;
    },
    retry() {},
    async close() {
      for (const connection of connections) connection.close();
    },
  };
}

function localConnection(): Connection {
  const shells = new Set<Shell>();
  const sockets = new Set<Socket>();
  const ending = new AbortController();
  return {
    closed: once(ending.signal, 'abort').then(() => 'closed'),
    async openShell() {
      if (ending.signal.aborted) throw new Error('the connection is closed');
      const shell = spawnTethered(['sh', '-s']);
      shells.add(shell);
      void shell.exited.then(() => shells.delete(shell));
      return shell;
    },
    async forward(address, port) {
      ending.signal.throwIfAborted();
      // Given the signal, Node 20 would keep a listener on it for every socket that ever was.
      const socket = connect({ host: address, port, noDelay: true });
      sockets.add(socket.once('close', () => sockets.delete(socket)));
      await once(socket, 'connect');
      return socket.on('error', () => {});
    },
    close() {
      ending.abort();
      for (const shell of shells) shell.close();
      for (const socket of sockets) socket.destroy(new Error('the connection is closed'));
    },
  };
}

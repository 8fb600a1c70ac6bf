import type { Readable, Writable } from 'node:stream';
import type { Connection } from './transport';

export type OutputName = 'stdout' | 'stderr';

/** Settles once the chunk has been taken up, so that a slow reader slows the node. Null ends the stream. */
export type SendOutput = (channel: number, output: OutputName, chunk: Uint8Array | null) => Promise<void>;

interface Channel {
  input: Writable;
  ended: Promise<number | null>;
  close(): void;
}

/** Lets another thread use this thread's connections. `RemoteConnections` is its other end. */
export class SharedConnections {
  private readonly connections = new Map<number, Connection>();
  private readonly channels = new Map<number, Channel>();
  private count = 0;

  constructor(private readonly sendOutput: SendOutput) {}

  share(connection: Connection): number {
    const id = ++this.count;
    this.connections.set(id, connection);
    void connection.closed.then(() => this.connections.delete(id));
    return id;
  }

  readonly api = {
    openShell: async (connection: number, channel: number): Promise<void> => {
      const shell = await this.connectionOf(connection).openShell();
      const outputs = [
        this.pass(channel, 'stdout', shell.stdout),
        this.pass(channel, 'stderr', shell.stderr),
      ];
      const ended = Promise.all(outputs).then(() => shell.exited);
      this.add(channel, { input: shell.stdin, ended, close: () => shell.close() });
    },
    forward: async (connection: number, channel: number, address: string, port: number): Promise<void> => {
      const stream = await this.connectionOf(connection).forward(address, port);
      const ended = this.pass(channel, 'stdout', stream).then(() => null);
      this.add(channel, { input: stream, ended, close: () => stream.destroy() });
    },
    /** Null ends the input. */
    write: (channel: number, chunk: Uint8Array | null): void => {
      const input = this.channels.get(channel)?.input;
      if (chunk) input?.write(Buffer.from(chunk));
      else input?.end();
    },
    /** Call once for each channel. Gives a shell's status. */
    awaitEnd: async (channel: number): Promise<number | null> => {
      const status = await this.channels.get(channel)?.ended;
      this.api.closeChannel(channel);
      return status ?? null;
    },
    closeChannel: (channel: number): void => {
      this.channels.get(channel)?.close();
      this.channels.delete(channel);
    },
    awaitClosed: async (connection: number): Promise<string> =>
      (await this.connections.get(connection)?.closed) ?? 'closed',
    closeConnection: (connection: number): void => this.connections.get(connection)?.close(),
  };

  private connectionOf(id: number): Connection {
    const connection = this.connections.get(id);
    if (!connection) throw new Error('the link dropped');
    return connection;
  }

  private add(id: number, channel: Channel): void {
    // A failed write shows as the channel's end.
    channel.input.on('error', () => {});
    this.channels.set(id, channel);
  }

  private pass(channel: number, output: OutputName, source: Readable): Promise<void> {
    const send = (chunk: Uint8Array | null): Promise<void> =>
      this.sendOutput(channel, output, chunk).catch(() => {});
    source.on('data', (chunk: Buffer) => {
      source.pause();
      // A copy of its own, as a buffer may be a slice of a much larger one.
      void send(new Uint8Array(chunk)).then(() => source.resume());
    });
    return new Promise((resolve) => source.on('end', resolve).on('close', resolve).on('error', resolve)).then(
      () => send(null),
    );
  }
}

import { Duplex, PassThrough, Writable } from 'node:stream';
import { messageOf } from '../../../shared/errors';
import { type Remote, unawaited } from '../../base/rpc';
import type { OutputName, SendOutput, SharedConnections } from './shared-connections';
import type { Connection, Shell } from './transport';

type Owner = Remote<SharedConnections['api']>;

/** Connections that another thread holds. If that thread ends, they behave as if their links had dropped. */
export class RemoteConnections {
  private readonly outputs = new Map<number, Record<OutputName, PassThrough>>();
  private count = 0;

  constructor(private readonly owner: () => Owner) {}

  readonly receive: SendOutput = (channel, output, chunk) =>
    new Promise((resolve) => {
      const stream = this.outputs.get(channel)?.[output];
      if (!stream?.writable) return resolve();
      if (chunk) return void stream.write(chunk, () => resolve());
      stream.end();
      resolve();
    });

  connection(id: number, localAddress: string | null): Connection {
    const { owner } = this;
    return {
      localAddress,
      openShell: () => this.open((channel) => owner().openShell(id, channel)),
      forward: async (address, port) => {
        const shell = await this.open((channel) => owner().forward(id, channel, address, port));
        return Duplex.from({ readable: shell.stdout, writable: shell.stdin }).on('close', () =>
          shell.close(),
        );
      },
      get closed() {
        return owner().awaitClosed(id).catch(messageOf);
      },
      close: () => unawaited(owner().closeConnection(id)),
    };
  }

  private async open(start: (channel: number) => Promise<void>): Promise<Shell> {
    const owner = this.owner();
    const channel = ++this.count;
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const endOutputs = (): void => {
      this.outputs.delete(channel);
      for (const output of [stdout, stderr]) if (output.writable) output.end();
    };
    this.outputs.set(channel, { stdout, stderr });
    await start(channel).catch((error: unknown) => {
      endOutputs();
      throw error;
    });
    const write = (chunk: Buffer | null, done: () => void): void => {
      unawaited(owner.write(channel, chunk && new Uint8Array(chunk)));
      done();
    };
    const stdin = new Writable({
      write: (chunk: Buffer, _encoding, done) => write(chunk, done),
      final: (done) => write(null, done),
    });
    const status = owner.awaitEnd(channel).catch(() => null);
    const close = (): void => {
      unawaited(owner.closeChannel(channel));
      endOutputs();
    };
    return { stdin, stdout, stderr, exited: status.finally(endOutputs), close };
  }
}

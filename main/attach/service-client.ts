import { Agent, request, type ClientRequestArgs, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { Reply } from '../../shared/contract/route';
import type { Connection } from '../transport/transport';
import { OPERATOR_HEADER, PROOF_HEADER, type Announcement } from './announcement';

/** Keeps forwarded channels open between requests. They are no sockets, so the socket tuning is left out. */
class TunnelAgent extends Agent {
  constructor(private readonly open: () => Promise<Duplex>) {
    super({ keepAlive: true, maxFreeSockets: 8 });
  }

  override createConnection(
    _options: ClientRequestArgs,
    done: (error: Error | null, stream: Duplex) => void,
  ): undefined {
    this.open().then(
      (stream) => done(null, stream),
      (error: Error) => done(error, undefined as never),
    );
  }

  override keepSocketAlive(): boolean {
    return true;
  }

  override reuseSocket(): void {}
}

export interface ServiceClient {
  cluster: string;
  /** Rejects unless the announced service itself answered. */
  send(name: string, input: unknown, signal?: AbortSignal): Promise<Reply<unknown>>;
  close(): void;
}

export function createServiceClient(
  connection: Connection,
  { cluster, port, token, proof }: Announcement,
  operator: string,
): ServiceClient {
  const agent = new TunnelAgent(() => connection.forward('127.0.0.1', port));
  const headers = { authorization: `Bearer ${token}`, [OPERATOR_HEADER]: encodeURIComponent(operator) };
  return {
    cluster,
    async send(name, input, signal) {
      const path = `/api/${encodeURIComponent(name)}`;
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        request({ agent, host: '127.0.0.1', port, method: 'POST', path, headers, signal }, resolve)
          .on('error', reject)
          .end(JSON.stringify(input));
      });
      if (response.headers[PROOF_HEADER] === proof) return (await json(response)) as Reply<unknown>;
      response.destroy();
      throw new Error(`what answers on port ${port} is not the service that announced it`);
    },
    close: () => agent.destroy(),
  };
}

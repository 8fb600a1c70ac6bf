import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Caller, Reply } from '../../../shared/contract/route';
import type { Connection } from '../../node/transport/transport';
import { OPERATOR_HEADER, OWNER_HEADER, PROOF_HEADER, ROLE_HEADER, type Announcement } from './announcement';

export interface ServiceClient {
  cluster: string;
  /** Rejects unless the announced service itself answered. */
  send(name: string, input: unknown, options?: SendOptions): Promise<Reply<unknown>>;
}

export interface SendOptions {
  signal?: AbortSignal;
  /** Whom the request is for, in place of the login with all of the token's powers. */
  caller?: Caller;
}

export function headersFor(
  token: string,
  { operator, role, user }: Pick<Caller, 'operator'> & Partial<Caller>,
): Record<string, string> {
  return {
    authorization: `Bearer ${token}`,
    [OPERATOR_HEADER]: encodeURIComponent(operator),
    ...(role && { [ROLE_HEADER]: role }),
    ...(user && { [OWNER_HEADER]: encodeURIComponent(user) }),
  };
}

export function createServiceClient(
  connection: Connection,
  { cluster, port, token, proof }: Announcement,
  login: string,
): ServiceClient {
  return {
    cluster,
    async send(name, input, { signal, caller } = {}) {
      const headers = headersFor(token, caller ?? { operator: login });
      const path = `/api/${encodeURIComponent(name)}`;
      // A channel for each request: one kept from earlier may be dead, and a reap must not be tried again.
      const channel = await connection.forward('127.0.0.1', port);
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        request(
          { createConnection: () => channel, host: '127.0.0.1', port, method: 'POST', path, headers, signal },
          resolve,
        )
          .on('error', reject)
          .end(JSON.stringify(input));
      });
      if (response.headers[PROOF_HEADER] === proof) return (await json(response)) as Reply<unknown>;
      response.destroy();
      throw new Error(`what answers on port ${port} is not the service that announced it`);
    },
  };
}

import { setMaxListeners } from 'node:events';
import http, { type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import type { Reply } from '../../../shared/contract/route';
import { messageOf } from '../../../shared/errors';
import { readTextFile } from '../../base/files/read-text-file';
import { serviceUrlOf } from '../../config/site/service-address';
import { announcementFile, announcementSchema, PROOF_HEADER } from './announcement';
import type { Attachment } from './attach';
import { headersFor } from './service-client';

const MAX_TOKEN_FILE_BYTES = 256 * 1024;

/** A file with the token alone, or the one in which the service announces itself. */
async function readSecrets(file: string): Promise<{ token: string; proof?: string }> {
  const text = (await readTextFile(file, MAX_TOKEN_FILE_BYTES)).trim();
  if (text.startsWith('{')) return announcementSchema.parse(JSON.parse(text));
  if (/^[!-~]+$/.test(text)) return { token: text };
  throw new Error(`${file} does not hold a token`);
}

function readAnnounced(home: string, url: URL): ReturnType<typeof readSecrets> {
  return readSecrets(announcementFile(home, Number(url.port))).catch((cause: unknown) => {
    throw new Error('none of this data folder runs there; for another, give `tokenFile` in the site file', {
      cause,
    });
  });
}

/** Without a `tokenFile`, the service is one of this data folder's. The file is read each time, as tokens change. */
export function overHttp(address: string, tokenFile: string | undefined, home: string): Attachment {
  const url = serviceUrlOf(address);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  return {
    async dispatch(name, input, { signal, caller } = {}) {
      try {
        const { token, proof } = await (tokenFile ? readSecrets(tokenFile) : readAnnounced(home, url));
        const response = await post(
          new URL(`${url.href.replace(/\/$/, '')}/api/${name}`),
          JSON.stringify(input),
          {
            headers: headersFor(token, caller ?? { operator: 'another service' }),
            signal: signal ?? closing.signal,
          },
        );
        const given = response.headers[PROOF_HEADER];
        if (given !== undefined && given === (proof ?? given))
          return (await json(response)) as Reply<unknown>;
        response.destroy();
        throw new Error(
          response.statusCode === 401 ? 'it refuses the token' : 'what answers there is not that service',
        );
      } catch (error) {
        return {
          ok: false,
          code: 'unavailable',
          message: `No answer from the service at ${url.host}: ${messageOf(error)}`,
        };
      }
    },
    close: () => Promise.resolve(closing.abort()),
  };
}

/** A connection for each request: one kept from earlier may be dead, and a reap must not be tried again. */
async function post(url: URL, body: string, options: RequestOptions): Promise<IncomingMessage> {
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    ...options,
    method: 'POST',
    agent: false,
  });
  return new Promise((resolve, reject) => request.on('response', resolve).on('error', reject).end(body));
}

import { once, setMaxListeners } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import pLimit from 'p-limit';
import type { Connection } from '../../node/transport/transport';
import { MAX_REPLY_BYTES, REPLY_TIMEOUT_MS } from '../adapter';
import { runSections } from '../sections';
import curlScript from './curl.sh?raw';

const PARALLEL_REQUESTS = 4;

export interface Reply {
  url: URL;
  status: number;
  location: string | undefined;
  date: string | undefined;
  body: string;
}

/** Gets each URL, and follows no redirect. The limits on size and time hold for a call as a whole. */
export type GetAll = (connection: Connection, urls: URL[]) => Promise<Reply[]>;

async function send(connection: Connection, url: URL, signal: AbortSignal): Promise<IncomingMessage> {
  const secure = url.protocol === 'https:';
  const host = url.hostname.replaceAll(/[[\]]/g, '');
  signal.throwIfAborted();
  const stream = await connection.forward(host, Number(url.port || (secure ? 443 : 80)));
  const socket = secure
    ? connectTls({ socket: stream, host, servername: isIP(host) ? undefined : host })
    : stream;
  const headers = { accept: 'application/json', host: url.host };
  const sent = request({
    path: url.pathname + url.search,
    headers,
    signal,
    createConnection: () => socket,
  });
  // A failure after the reply has begun shows in reading it.
  sent.on('error', () => stream.destroy());
  const [response] = (await once(sent.end(), 'response')) as [IncomingMessage];
  return response;
}

/** Over TCP streams that the connection's host opens: an SSH tunnel, or plain sockets on this machine. */
export const getByForwarding: GetAll = async (connection, urls) => {
  const ended = new AbortController();
  setMaxListeners(0, ended.signal);
  let bytes = 0;
  const get = async (url: URL): Promise<Reply> => {
    const response = await send(connection, url, ended.signal);
    const chunks: Buffer[] = [];
    for await (const chunk of response as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > MAX_REPLY_BYTES) throw new Error(`the answer is larger than ${MAX_REPLY_BYTES} bytes`);
      chunks.push(chunk);
    }
    const { location } = response.headers;
    // Hadoop sends the date twice, and `headers` would join the two.
    const [date] = response.headersDistinct.date ?? [];
    return { url, status: response.statusCode ?? 0, location, date, body: Buffer.concat(chunks).toString() };
  };
  const overdue = sleep(REPLY_TIMEOUT_MS, null, { signal: ended.signal }).then(() => {
    throw new Error(`no answer within ${REPLY_TIMEOUT_MS / 1000} s`);
  });
  try {
    return await Promise.race([pLimit(PARALLEL_REQUESTS).map(urls, get), overdue]);
  } finally {
    ended.abort();
  }
};

/** curl prints the head of each reply in the negotiation; the last one counts. */
function readCurlOutput(url: URL, output: string): Reply {
  let head = '';
  let body = output;
  while (body.startsWith('HTTP/')) {
    [head = ''] = body.split('\r\n\r\n', 1);
    body = body.slice(head.length + 4);
  }
  const header = (name: string): string | undefined => new RegExp(`^${name}: *(.*)`, 'im').exec(head)?.[1];
  return {
    url,
    status: Number(head.split(' ')[1]),
    location: header('location'),
    date: header('date'),
    body,
  };
}

/** By `curl --negotiate` on the connection's host, with the Kerberos ticket that the login has there. */
export const getByCurl: GetAll = async (connection, urls) => {
  const reply = await runSections(connection, 'yarn', { urls: urls.join(' ') }, curlScript);
  return urls.map((url) => readCurlOutput(url, reply.get(url.href)));
};

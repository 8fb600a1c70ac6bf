import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { PROOF_HEADER } from '../../main/engine/attach/announcement';
import type { Engine } from '../../main/engine/engine-api';
import { InputError, messageOf } from '../../shared/errors';
import { createApi } from './api';
import { limitRate, MAX_REQUESTS_A_SECOND, requireToken, sameOriginOnly, securityHeaders } from './guards';
import { METRICS_CONTENT_TYPE, renderMetrics } from './metrics/render';
import { respond } from './replies';

export interface WebOptions {
  engine: Pick<Engine, 'call' | 'dispatch'>;
  /** 0 takes any free port. */
  port: number;
  /** The built renderer. */
  pageDir: string;
  /** The user who runs the service. */
  account: string;
  /** Opens /metrics alone. */
  metricsToken?: string;
}

export interface WebServer {
  port: number;
  token: string;
  proof: string;
  close(): Promise<void>;
}

const MAX_SCRAPES_A_SECOND = 10;

function createApp(
  { engine, pageDir, account, metricsToken }: WebOptions,
  token: string,
  proof: string,
): Hono {
  return new Hono()
    .use(securityHeaders, sameOriginOnly)
    .use('/api/*', requireToken([token]))
    .use('/api/*', (context, next) => {
      context.header(PROOF_HEADER, proof);
      return next();
    })
    .use('/api/*', limitRate(MAX_REQUESTS_A_SECOND))
    .route('/api', createApi(engine, account))
    .get(
      '/metrics',
      requireToken(metricsToken === undefined ? [token] : [token, metricsToken]),
      limitRate(MAX_SCRAPES_A_SECOND),
      async (context) =>
        context.body(await renderMetrics(engine.call), 200, { 'Content-Type': METRICS_CONTENT_TYPE }),
    )
    .get('*', serveStatic({ root: pageDir }))
    .onError((error, context) => respond(context, { ok: false, code: 'failed', message: error.message }));
}

export async function startWebServer(options: WebOptions): Promise<WebServer> {
  const token = randomBytes(32).toString('base64url');
  const proof = randomBytes(32).toString('base64url');
  const listener = getRequestListener(createApp(options, token, proof).fetch);
  const server = createServer((request, response) => void listener(request, response));
  try {
    await once(server.listen(options.port, '127.0.0.1'), 'listening');
  } catch (error) {
    throw new InputError(
      `cannot listen on port ${options.port} (${messageOf(error)}); choose another with --port`,
    );
  }
  return {
    port: (server.address() as AddressInfo).port,
    token,
    proof,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { timingSafeEqual } from 'hono/utils/buffer';
import type { Engine } from '../../main/engine/engine-api';
import { type Identity, isAtLeast } from '../../shared/access';
import type { Call } from '../../shared/contract';
import { InputError, messageOf } from '../../shared/errors';
import { createApi } from './api';
import { limitRate, MAX_REQUESTS_A_SECOND, sameOriginOnly, securityHeaders } from './guards';
import { METRICS_CONTENT_TYPE, renderMetrics } from './metrics/render';
import { byProxy, fromOwnPageOnly, pathBelow, type ProxyOptions } from './proxy';
import { listenForProxy } from './proxy-socket';
import { respond } from './replies';
import { bearerOf, byToken, type Identify, requireIdentity, type SignedIn, type Tokens } from './sign-in';

export interface WebOptions {
  engine: Pick<Engine, 'dispatch'>;
  /** 0 takes any free port. */
  port: number;
  /** The built renderer. */
  pageDir: string;
  /** The user who runs the service. */
  account: string;
  /** Opens /metrics alone. */
  metricsToken?: string;
  findToken?: Tokens['find'];
  proxy?: ProxyOptions;
}

export interface WebServer {
  port: number;
  token: string;
  proof: string;
  close(): Promise<void>;
}

const MAX_SCRAPES_A_SECOND = 10;
const SCRAPER: Identity = { operator: 'the metrics token', grants: [{ role: 'viewer', clusters: null }] };
const NO_TOKEN =
  'The token is missing, revoked or from an earlier launch. Open the address that `rackwarden serve` printed.';

async function metricsFor(context: Context<SignedIn>, engine: WebOptions['engine']): Promise<Response> {
  const identity = context.get('identity');
  const grants = identity.grants.filter(({ role }) => isAtLeast(role, 'viewer'));
  if (grants.length === 0)
    return respond(context, { ok: false, code: 'forbidden', message: 'The metrics need the role viewer' });
  const call = ((name, input) => engine.dispatch(name, input, { ...identity, grants })) as Call;
  return context.body(await renderMetrics(call), 200, { 'Content-Type': METRICS_CONTENT_TYPE });
}

/** `identify` and `checkOrigin` are all that differs between the port and the proxy's socket. */
function createApp(
  { engine, pageDir, metricsToken }: WebOptions,
  identify: Identify,
  checkOrigin: MiddlewareHandler,
  checkPage: MiddlewareHandler,
): Hono<SignedIn> {
  const orScraper: Identify = async (context) =>
    metricsToken !== undefined && (await timingSafeEqual(metricsToken, bearerOf(context)))
      ? SCRAPER
      : identify(context);
  return new Hono<SignedIn>()
    .use(securityHeaders)
    .use('/api/*', checkOrigin, requireIdentity(identify), limitRate(MAX_REQUESTS_A_SECOND))
    .route('/api', createApi(engine))
    .get('/metrics', checkOrigin, requireIdentity(orScraper), limitRate(MAX_SCRAPES_A_SECOND), (context) =>
      metricsFor(context, engine),
    )
    .get('*', checkPage, serveStatic({ root: pageDir }))
    .onError((error, context) => respond(context, { ok: false, code: 'failed', message: error.message }));
}

function serverOf(app: Hono<SignedIn>, pathOf = (path: string): string => path): Server {
  const listener = getRequestListener(app.fetch);
  return createServer((request, response) => {
    request.url = pathOf(request.url ?? '/');
    void listener(request, response);
  });
}

function serverForProxy(options: WebOptions, proxy: ProxyOptions, tokens: Tokens): Server {
  const { settings } = proxy;
  const nobody = `The proxy named nobody in ${settings.userHeader}, and there is no valid token.`;
  // A link from a mail or a chat may open the page. Its own links are relative, so they need the last slash.
  const checkPage: MiddlewareHandler = async (context, next) =>
    `${context.req.path}/` === new URL(settings.url).pathname ? context.redirect(settings.url) : next();
  const app = createApp(
    options,
    byProxy(proxy, byToken(tokens, nobody)),
    fromOwnPageOnly(settings),
    checkPage,
  );
  return serverOf(app, (path) => pathBelow(settings, path));
}

async function stop(server: Server): Promise<void> {
  server.close().closeAllConnections();
  await once(server, 'close');
}

export async function startWebServer(options: WebOptions): Promise<WebServer> {
  const { account, findToken: find = () => Promise.resolve(null), proxy } = options;
  const token = randomBytes(32).toString('base64url');
  const proof = randomBytes(32).toString('base64url');
  const tokens = { launch: token, proof, account, find };
  const server = serverOf(createApp(options, byToken(tokens, NO_TOKEN), sameOriginOnly, sameOriginOnly));
  try {
    await once(server.listen(options.port, '127.0.0.1'), 'listening');
  } catch (error) {
    throw new InputError(
      `cannot listen on port ${options.port} (${messageOf(error)}); choose another with --port`,
    );
  }
  const servers = [server];
  const close = async (): Promise<void> => {
    await Promise.all(servers.map(stop));
  };
  if (proxy) {
    const forProxy = serverForProxy(options, proxy, tokens);
    await listenForProxy(forProxy, proxy.settings).catch((error: unknown) =>
      close().then(() => Promise.reject(error)),
    );
    servers.push(forProxy);
  }
  return { port: (server.address() as AddressInfo).port, token, proof, close };
}

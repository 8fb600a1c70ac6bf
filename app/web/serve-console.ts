import { userInfo } from 'node:os';
import { fileURLToPath } from 'node:url';
import { readTextFile } from '../../main/base/files/read-text-file';
import { NamedTokens } from '../../main/config/site/named-tokens';
import { announce, announcementFile } from '../../main/engine/attach/announcement';
import type { Engine } from '../../main/engine/engine-api';
import { InputError } from '../../shared/errors';
import type { ProxyOptions } from './proxy';
import { valueOf } from './replies';
import { startWebServer } from './server';
import { systemGroups } from './system-groups';

export interface ConsoleOptions {
  port: number;
  shareWithGroup?: true;
  behindProxy?: true;
  metricsTokenFile?: string;
}

export interface ServedConsole {
  origin: string;
  token: string;
  tokenFile: string;
  /** Where the site's proxy shows it, if it listens for that. */
  proxyUrl: string | undefined;
  close(): Promise<void>;
}

// From where the bundle puts this code, dist/cli/assets.
const BUILT_PAGE = '../../renderer';

async function readMetricsToken(file: string): Promise<string> {
  const token = (await readTextFile(file, 4096)).trim();
  if (/^[!-~]{16,}$/.test(token)) return token;
  throw InputError.inFile(
    file,
    null,
    'a token is one word of at least 16 ASCII characters; try `openssl rand -hex 32`',
  );
}

function proxyOf(engine: Engine, problem: string | undefined): ProxyOptions {
  const settings = engine.access().proxy;
  if (!settings)
    throw new InputError(
      problem ?? '--behind-proxy needs access.proxy in the site file, with a url and a socket',
    );
  return { settings, access: () => engine.access(), groupsOf: systemGroups() };
}

/** Serves the open cluster, and announces it in the data folder for those who attach. */
export async function serveConsole(
  engine: Engine,
  home: string,
  options: ConsoleOptions,
): Promise<ServedConsole> {
  const session = valueOf(await engine.call('session.get', {}));
  const cluster = session.cluster?.name ?? '';
  const siteProblem = session.notices.find(({ key }) => key === 'site')?.message;
  const proxy = options.behindProxy && proxyOf(engine, siteProblem);
  const named = new NamedTokens(home);
  const server = await startWebServer({
    engine,
    port: options.port,
    pageDir: fileURLToPath(new URL(BUILT_PAGE, import.meta.url)),
    account: userInfo().username,
    findToken: (secret) => named.find(secret),
    proxy,
    metricsToken:
      options.metricsTokenFile === undefined ? undefined : await readMetricsToken(options.metricsTokenFile),
  });
  const { port, token, proof } = server;
  const announcement = { schema: 1, cluster, clusters: session.clusters, port, token, proof } as const;
  const withdraw = await announce(home, announcement, options.shareWithGroup ? 'group' : 'owner').catch(
    async (error: unknown) => {
      await server.close();
      throw error;
    },
  );
  return {
    origin: `http://127.0.0.1:${port}`,
    token,
    tokenFile: announcementFile(home, port),
    proxyUrl: proxy?.settings.url,
    close: () => withdraw().finally(() => server.close()),
  };
}

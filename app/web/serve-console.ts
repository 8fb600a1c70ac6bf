import { userInfo } from 'node:os';
import { fileURLToPath } from 'node:url';
import { readTextFile } from '../../main/base/files/read-text-file';
import { announce, announcementFile } from '../../main/engine/attach/announcement';
import type { Engine } from '../../main/engine/engine-api';
import { InputError } from '../../shared/errors';
import { valueOf } from './replies';
import { startWebServer } from './server';

export interface ConsoleOptions {
  port: number;
  shareWithGroup?: true;
  metricsTokenFile?: string;
}

export interface ServedConsole {
  origin: string;
  token: string;
  tokenFile: string;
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

/** Serves the open cluster, and announces it in the data folder for those who attach. */
export async function serveConsole(
  engine: Engine,
  home: string,
  options: ConsoleOptions,
): Promise<ServedConsole> {
  const session = valueOf(await engine.call('session.get', {}));
  const cluster = session.cluster?.name ?? '';
  const server = await startWebServer({
    engine,
    port: options.port,
    pageDir: fileURLToPath(new URL(BUILT_PAGE, import.meta.url)),
    account: userInfo().username,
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
    close: () => withdraw().finally(() => server.close()),
  };
}

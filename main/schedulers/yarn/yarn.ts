import { messageOf } from '../../../shared/errors';
import type { AdapterSettings } from '../../config/policy/scheduler-settings';
import type { Connection } from '../../node/transport/transport';
import type { Adapter, Answer } from '../adapter';
import { type GetAll, getByCurl, getByForwarding } from './http';
import { findResourceManagers } from './site';
import { OPENING_PATH, survey } from './survey';

function below(base: URL, path: string): URL {
  return new URL(`${base.origin}${base.pathname.replace(/\/$/, '')}/${path}`);
}

/** Follows a standby's redirect once. One that knows of no active ResourceManager redirects to nowhere. */
async function askAt(address: URL, getAll: GetAll, connection: Connection): Promise<Answer> {
  let base = address;
  const get = (paths: string[]): ReturnType<GetAll> =>
    getAll(
      connection,
      paths.map((path) => below(base, path)),
    );
  let [opening] = await get([OPENING_PATH]);
  if (opening?.status === 307 && /^https?:\/\//.test(opening.location ?? '')) {
    base = new URL(opening.location?.split('/ws/v1/')[0] ?? '');
    [opening] = await get([OPENING_PATH]);
  }
  if (opening === undefined || opening.status === 307) throw new Error('it is a standby, and none is active');
  return survey(opening, get);
}

export function yarnAdapter({ urls, via, host }: AdapterSettings<'yarn'>): Adapter {
  const local = via === undefined ? urls !== undefined && host === undefined : via === 'direct';
  // Unless told, curl is the way left where the server wants Kerberos or sshd forbids tunnels.
  const fallback = via === undefined && !local ? [getByCurl] : [];
  const ways = via === 'curl' ? [getByCurl] : [getByForwarding, ...fallback];
  let worked: { address: string; way: GetAll } | null = null;

  return {
    label: 'YARN',
    containerKind: 'yarn',
    intervalMs: 10_000,
    local,
    async ask(connection) {
      const addresses = urls?.map((url) => new URL(url)) ?? (await findResourceManagers(connection));
      const routes = ways.flatMap((way) => addresses.map((address) => ({ way, address })));
      const first = routes.filter(
        ({ way, address }) => way === worked?.way && address.href === worked.address,
      );
      const causes = new Set<string>();
      for (const { way, address } of new Set([...first, ...routes])) {
        try {
          const answer = await askAt(address, way, connection);
          worked = { address: address.href, way };
          return answer;
        } catch (error) {
          causes.add(`${address.host}: ${messageOf(error)}`);
        }
      }
      throw new Error([...causes].join('; '));
    },
  };
}

import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';
import type { Connection } from '../../node/transport/transport';
import { runSections } from '../sections';
import script from './site.sh?raw';

const PREFIX = 'yarn.resourcemanager.';
const ADVICE = 'give its `urls` in the policy';

const siteSchema = z.object({
  configuration: z.object({ property: z.array(z.object({ name: z.string(), value: z.string().catch('') })) }),
});

function readProperties(xml: string): (name: string) => string | undefined {
  const parser = new XMLParser({ parseTagValue: false, isArray: (tag) => tag === 'property' });
  const properties = siteSchema.safeParse(parser.parse(xml)).data?.configuration.property ?? [];
  const values = new Map(properties.map(({ name, value }) => [name, value]));
  return (name) =>
    values.get(name)?.replaceAll(/\$\{([^}]+)\}/g, (_, other: string) => values.get(other) ?? '') ||
    undefined;
}

/** Hadoop's default host is the node itself, where any user could listen, so that is never taken. */
export function resourceManagersIn(xml: string): URL[] {
  const property = readProperties(xml);
  const secure = property('yarn.http.policy') === 'HTTPS_ONLY';
  const ids =
    property(`${PREFIX}ha.enabled`)?.toLowerCase() === 'true' ? property(`${PREFIX}ha.rm-ids`) : undefined;
  return (ids?.split(',').map((id) => `.${id.trim()}`) ?? ['']).flatMap((suffix) => {
    const address = property(`${PREFIX}webapp.${secure ? 'https.' : ''}address${suffix}`) ?? '';
    const [, given = '', port = secure ? 8090 : 8088] = /^(.*?)(?::(\d+))?$/.exec(address) ?? [];
    const host = [given, property(`${PREFIX}hostname${suffix}`)].find((name) => name && name !== '0.0.0.0');
    const url = `${secure ? 'https' : 'http'}://${host}:${port}`;
    return host !== undefined && URL.canParse(url) ? [new URL(url)] : [];
  });
}

export async function findResourceManagers(connection: Connection): Promise<URL[]> {
  const xml = (await runSections(connection, 'yarn-site', {}, script)).optional('site');
  if (xml === null) throw new Error(`the node has no readable yarn-site.xml; ${ADVICE}`);
  const urls = resourceManagersIn(xml);
  if (urls.length === 0) throw new Error(`yarn-site.xml names no ResourceManager; ${ADVICE}`);
  return urls;
}

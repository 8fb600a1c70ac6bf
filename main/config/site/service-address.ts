import { InputError, messageOf } from '../../../shared/errors';
import { parseHosts } from '../inventory/inventory';

const OF_ANY_SERVICE = ['service', 'serviceCluster'];
const OF_SERVICES = [...OF_ANY_SERVICE, 'serviceHome', 'tokenFile'];

export function isUrl(address: string): boolean {
  return /^[a-z]+:\/\//i.test(address);
}

/** Throws an `InputError` for one that would give the token away. */
export function serviceUrlOf(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError('expected a URL such as http://127.0.0.1:7707');
  if (url.hash || url.search || url.username || url.password)
    throw new InputError(
      'everyone who opens the console would see this token; put it in a file, and name that as tokenFile',
    );
  if (url.protocol === 'http:' && !['127.0.0.1', 'localhost', '[::1]'].includes(url.hostname))
    throw new InputError(
      `http would send the token in the clear; to go through SSH, write "service: ${url.hostname}"`,
    );
  return url;
}

/** What is wrong with how a cluster of the site file names another service, if anything. */
export function misfitOfService(entry: { service?: string }): { key: string; cause: string } | null {
  const { service } = entry;
  const keys = Object.keys(entry);
  if (service === undefined) {
    const key = keys.find((each) => OF_SERVICES.includes(each));
    return key ? { key, cause: 'needs service' } : null;
  }
  const allowed = [...OF_ANY_SERVICE, ...(isUrl(service) ? ['tokenFile'] : ['serviceHome', 'sshConfig'])];
  const key = keys.find((each) => !allowed.includes(each));
  if (key)
    return { key, cause: `does not apply to this service, which takes only ${allowed.slice(1).join(', ')}` };
  try {
    if (isUrl(service)) serviceUrlOf(service);
    else if (parseHosts(service).length !== 1) return { key: 'service', cause: 'expected one host' };
    return null;
  } catch (error) {
    return { key: 'service', cause: messageOf(error) };
  }
}

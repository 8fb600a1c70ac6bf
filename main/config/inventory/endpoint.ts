import { isIPv6 } from 'node:net';
import { expandPattern } from '../../../shared/hosts/host-pattern';
import { couldBeProcessCount, parsePort } from './host-fields';

export interface Endpoint {
  name: string;
  user: string | null;
  port: number | null;
}

/** As `Host.hint`, for a port that was written as `name:port`. */
export function hintForPort(port: number | null): string | undefined {
  if (port === null || !couldBeProcessCount(port)) return undefined;
  return `":${port}" after the name is read as the SSH port; if it is a count of processes, write " slots=${port}" in its place`;
}

function splitPort(text: string): [name: string, port?: string] {
  const colon = text.lastIndexOf(':');
  return colon === -1 || isIPv6(text) ? [text] : [text.slice(0, colon), text.slice(colon + 1)];
}

/** Expands `[user@]pattern[:port]`. An IPv6 address needs brackets only before a port. */
export function expandEndpoints(term: string): Endpoint[] {
  const userEnd = term.lastIndexOf('@');
  const user = userEnd > 0 ? term.slice(0, userEnd) : null;
  const rest = user === null ? term : term.slice(userEnd + 1);
  const [, bracketed = '', portAfter] = /^\[([^\]]+)\](?::(.*))?$/.exec(rest) ?? [];
  const pairs = isIPv6(bracketed) ? [[bracketed, portAfter] as const] : expandPattern(rest).map(splitPort);
  return pairs.map(([name, port]) => ({ name, user, port: port === undefined ? null : parsePort(port) }));
}

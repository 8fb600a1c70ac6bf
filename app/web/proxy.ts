import type { Context, MiddlewareHandler } from 'hono';
import { type AccessSettings, grantsOf, type ProxySettings } from '../../main/config/site/access-settings';
import { refuse } from './replies';
import type { Identify } from './sign-in';

export interface ProxyOptions {
  /** As they were at the start. */
  settings: ProxySettings;
  /** As the site file has them now. */
  access(): AccessSettings;
  /** Where the proxy gives no groups. */
  groupsOf(user: string): Promise<readonly string[]>;
}

// No space, colon or bracket, so that it cannot pass for a token or a rule in the audit log. A repeated header has a comma.
const PERSON_NAME = /^[^\s\p{C}(),:]{1,100}$/u;

/** Node reads a header as Latin-1, and proxies write UTF-8. */
function textOf(context: Context, header: string): string {
  return Buffer.from(context.req.header(header) ?? '', 'latin1').toString();
}

function withoutDomain(name: string, domain: string | undefined): string {
  const at = name.lastIndexOf('@');
  return at > 0 && name.slice(at + 1).toLowerCase() === domain?.toLowerCase() ? name.slice(0, at) : name;
}

/** The browser adds the person's cookie or password to a request from any page, so it must say that it is ours. */
export function fromOwnPageOnly({ url }: ProxySettings): MiddlewareHandler {
  const { origin } = new URL(url);
  return async (context, next) => {
    const site = context.req.header('Sec-Fetch-Site') ?? 'none';
    if ((context.req.header('Origin') ?? origin) !== origin || !['same-origin', 'none'].includes(site))
      return refuse(context, 403, `Requests from other pages are refused. The console is at ${url}`);
    return next();
  };
}

/** The person whom the proxy names. A request for which it names nobody is left to `otherwise`. */
export function byProxy(proxy: ProxyOptions, otherwise: Identify): Identify {
  const { userHeader, groupsHeader, domain } = proxy.settings;
  return async (context) => {
    const given = textOf(context, userHeader);
    if (given === '') return otherwise(context);
    if (!PERSON_NAME.test(given))
      return refuse(context, 400, `${userHeader} must be one name, with no space, comma, colon or bracket.`);
    // No other page can send this type without asking first, even from a browser that gives no Origin.
    if (
      context.req.method === 'POST' &&
      !/^application\/json\b/i.test(context.req.header('Content-Type') ?? '')
    )
      return refuse(context, 415, 'Send the header Content-Type: application/json.');
    const user = withoutDomain(given, domain);
    const access = proxy.access();
    const groups = groupsHeader
      ? textOf(context, groupsHeader)
          .split(',')
          .map((group) => group.trim())
      : access.roles.some((entry) => entry.groups)
        ? await proxy.groupsOf(user)
        : [];
    return {
      operator: user,
      user,
      grants: grantsOf(access, user, groups),
      signedIn: { as: 'person', name: user },
    };
  };
}

/** A proxy may pass the path on whole, or take its prefix off. */
export function pathBelow({ url }: ProxySettings, path: string): string {
  const prefix = new URL(url).pathname;
  return path.startsWith(prefix) ? path.slice(prefix.length - 1) : path;
}

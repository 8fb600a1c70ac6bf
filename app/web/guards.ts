import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { CONTENT_SECURITY_POLICY } from '../../shared/content-security-policy';
import { formatBytes } from '../../shared/format';
import { refuse } from './replies';
import type { SignedIn } from './sign-in';

/** Room for a reap of the most processes that one request may name. */
export const MAX_BODY_BYTES = 16 * 1024 * 1024;
export const MAX_REQUESTS_A_SECOND = 200;
const MAX_OWNER_REQUESTS_A_SECOND = 20;

// Any port, since `ssh -L` may bring the page to another one.
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

export const securityHeaders: MiddlewareHandler = (context, next) => {
  context.header('Content-Security-Policy', CONTENT_SECURITY_POLICY);
  context.header('Cross-Origin-Opener-Policy', 'same-origin');
  context.header('Cross-Origin-Resource-Policy', 'same-origin');
  context.header('Referrer-Policy', 'no-referrer');
  context.header('X-Content-Type-Options', 'nosniff');
  context.header('Cache-Control', 'no-store');
  return next();
};

/** Host stops a page whose name was pointed at loopback; Origin stops any other page in the admin's browser. */
export const sameOriginOnly: MiddlewareHandler = async (context, next) => {
  const host = context.req.header('Host') ?? '';
  const origin = context.req.header('Origin');
  if (!LOOPBACK_HOST.test(host))
    return refuse(context, 403, 'Open the console as localhost or 127.0.0.1; from elsewhere, use ssh -L.');
  if (origin !== undefined && origin !== `http://${host}`)
    return refuse(context, 403, 'Requests from other pages are refused.');
  return next();
};

/** Each person and named token has a share, and the launch token one, so that nobody can use up another's. */
export function limitRate(most: number): MiddlewareHandler<SignedIn> {
  const limiter = new RateLimiterMemory({ points: most, duration: 1 });
  return async (context, next) => {
    const { signedIn, grants } = context.get('identity');
    const isStaff = !signedIn || grants.some(({ role }) => role !== 'owner');
    const requestsASecond = isStaff ? most : Math.min(most, MAX_OWNER_REQUESTS_A_SECOND);
    const { consumedPoints } = await limiter.penalty(signedIn ? `${signedIn.as} ${signedIn.name}` : 'all');
    if (consumedPoints <= requestsASecond) return next();
    context.header('Retry-After', '1');
    return refuse(context, 429, `More than ${requestsASecond} requests in a second.`);
  };
}

export const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError: (context) => refuse(context, 413, `The request is larger than ${formatBytes(MAX_BODY_BYTES)}.`),
});

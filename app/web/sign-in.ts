import type { Context, MiddlewareHandler } from 'hono';
import { timingSafeEqual } from 'hono/utils/buffer';
import { tryDecodeURIComponent } from 'hono/utils/url';
import type { NamedToken } from '../../main/config/site/named-tokens';
import {
  OPERATOR_HEADER,
  OWNER_HEADER,
  PROOF_HEADER,
  ROLE_HEADER,
} from '../../main/engine/attach/announcement';
import { type Grant, type Identity, isAtLeast, lowerOf, ROLES, withAllPowers } from '../../shared/access';
import { refuse } from './replies';

export interface SignedIn {
  Variables: { identity: Identity };
}

export interface Tokens {
  /** This launch's, which has all powers. */
  launch: string;
  proof: string;
  /** The user who runs the service. */
  account: string;
  find(secret: string): Promise<NamedToken | null>;
}

/** How one listener learns who is asking. A response refuses the request. */
export type Identify = (context: Context) => Promise<Identity | Response>;

const OPERATOR_NAME = /^[^\p{C}]{1,100}$/u;

export function bearerOf(context: Context): string {
  return /^Bearer +(\S+)$/i.exec(context.req.header('Authorization') ?? '')?.[1] ?? '';
}

export function unauthorised(context: Context, message: string): Response {
  context.header('WWW-Authenticate', 'Bearer');
  return refuse(context, 401, message);
}

function decoded(context: Context, header: string): string | undefined {
  const value = context.req.header(header);
  return value === undefined ? undefined : tryDecodeURIComponent(value);
}

/** A service in front of this one says what its own caller is. That can take from a token's powers, and never add. */
function narrowed(context: Context, identity: Identity): Identity | Response {
  const given = context.req.header(ROLE_HEADER) ?? 'admin';
  const most = ROLES.find((role) => role === given);
  if (!most) return refuse(context, 400, `A role is one of ${ROLES.join(', ')}.`);
  const user = decoded(context, OWNER_HEADER);
  const asOwner = identity.grants
    .filter(({ role }) => user && isAtLeast(role, 'operator'))
    .map(({ clusters }): Grant => ({ role: 'owner', clusters }));
  const grants = identity.grants.map(({ role, clusters }) => ({ role: lowerOf(role, most), clusters }));
  return { ...identity, grants: [...grants, ...asOwner], ...(asOwner.length > 0 && { user }) };
}

export function byToken(tokens: Tokens, ifMissing: string): Identify {
  return async (context) => {
    const offered = bearerOf(context);
    const isLaunch = await timingSafeEqual(tokens.launch, offered);
    const named = isLaunch ? null : await tokens.find(offered);
    if (!isLaunch && !named) return unauthorised(context, ifMissing);
    // With the proof, a viewer could stand in for the service once it has ended.
    context.header(PROOF_HEADER, named ? 'none' : tokens.proof);
    const claimed = decoded(context, OPERATOR_HEADER);
    if (claimed !== undefined && !OPERATOR_NAME.test(claimed))
      return refuse(context, 400, 'An operator is 1 to 100 printable characters.');
    // The suffixes say that the name is the token holder's word.
    if (!named) return narrowed(context, withAllPowers(`${claimed ?? tokens.account} (serve)`));
    const { name, role, clusters } = named;
    return narrowed(context, {
      operator: `${name} (token)${claimed === undefined ? '' : ` for ${claimed} (claimed)`}`,
      grants: [{ role, clusters }],
      signedIn: { as: 'token', name },
    });
  };
}

export function requireIdentity(identify: Identify): MiddlewareHandler<SignedIn> {
  return async (context, next) => {
    const found = await identify(context);
    if (found instanceof Response) return found;
    context.set('identity', found);
    return next();
  };
}

/** Each may do all that those before it may. */
export const ROLES = ['owner', 'viewer', 'operator', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** The roles that are given by name. Whoever else signs in is an owner, if the site allows that. */
export const GIVEN_ROLES = ['viewer', 'operator', 'admin'] as const;

export interface Grant {
  role: Role;
  /** Null for all of them. */
  clusters: readonly string[] | null;
}

/** Who is asking, as the way in has found it. */
export interface Identity {
  /** Who the audit log names. */
  operator: string;
  grants: readonly Grant[];
  /** The account whose processes an `owner` grant is about. */
  user?: string;
  /** A person whom the proxy has signed in, or a named token. */
  signedIn?: { as: 'person' | 'token'; name: string };
}

export function withAllPowers(operator: string): Identity {
  return { operator, grants: [{ role: 'admin', clusters: null }] };
}

export function isAtLeast(role: Role | null | undefined, least: Role): boolean {
  return ROLES.findIndex((each) => each === role) >= ROLES.indexOf(least);
}

export function highestOf(roles: readonly (Role | null)[]): Role | null {
  return ROLES.findLast((role) => roles.includes(role)) ?? null;
}

export function lowerOf(a: Role, b: Role): Role {
  return isAtLeast(a, b) ? b : a;
}

export function aRole(role: Role): string {
  return `${role === 'viewer' ? 'a' : 'an'} ${role}`;
}

/** Whether the audit log's name is, or ends with, only the caller's own word. */
export function isClaimed(operator: string): boolean {
  return / \((serve|claimed|as [^()]+)\)$/.test(operator);
}

import { z } from 'zod';
import { GIVEN_ROLES, type Grant } from '../../../shared/access';

const word = z
  .union([z.string(), z.number().transform(String)], { error: 'expected a name' })
  .pipe(z.string().trim().min(1, 'expected a name').max(256));

/** A single name needs no brackets, but several in one string would match nobody. */
const names = z.union(
  [z.array(word).min(1, 'expected at least one name'), word.transform((name) => [name])],
  { error: 'expected a list such as [alice, bob]' },
);
const noCommas = (list: string[]): boolean => list.every((name) => !name.includes(','));
const AS_A_LIST = 'write several names as a list: [alice, bob]';

const header = z
  .string({ error: 'expected the name of a header' })
  .regex(/^[A-Za-z][\w-]*$/, 'expected the name of a header, such as X-Remote-User');

function isPublicUrl(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : null;
  return /^https?:$/.test(url?.protocol ?? '') && `${url?.origin}${url?.pathname}` === url?.href;
}

const NOT_A_URL = 'expected the address that people open, such as https://hpc.example.org/rackwarden/';

const proxySchema = z.strictObject(
  {
    url: z
      .string({ error: NOT_A_URL })
      .refine(isPublicUrl, NOT_A_URL)
      .transform((text) => new URL(text).href.replace(/\/*$/, '/')),
    socket: z.string({ error: 'expected the path of a Unix socket' }).trim().min(1, 'expected a path'),
    group: word.optional(),
    userHeader: header.default('X-Remote-User'),
    // No default: a header that the proxy does not set comes from the browser.
    groupsHeader: header.optional(),
    domain: word.optional(),
  },
  { error: 'expected the keys "url" and "socket"' },
);

const roleSchema = z
  .strictObject(
    {
      role: z.enum(GIVEN_ROLES, {
        error: 'expected viewer, operator or admin; for owners, write "owners: true"',
      }),
      users: names
        .refine((list) => noCommas(list) && !list.some((name) => /\s/.test(name)), AS_A_LIST)
        .optional(),
      groups: names.refine(noCommas, AS_A_LIST).optional(),
      clusters: names.optional(),
    },
    { error: 'expected an entry such as { role: admin, groups: [hpcadmin] }' },
  )
  .refine(({ users, groups }) => (users ?? groups) !== undefined, 'say whose role it is: users or groups');

export const accessSchema = z.strictObject(
  {
    proxy: proxySchema.optional(),
    roles: z.array(roleSchema, { error: 'expected a list of roles' }).default([]),
    owners: z
      .union([z.boolean(), z.array(word)], { error: 'expected true, false or a list of clusters' })
      .default(false),
  },
  { error: 'expected the keys "proxy", "roles" and "owners"' },
);

export type AccessSettings = z.output<typeof accessSchema>;
export type ProxySettings = z.output<typeof proxySchema>;

export const NO_ACCESS: AccessSettings = { roles: [], owners: false };

/** The keys that may stand at this path below `access`. */
export function accessKeysAt([first]: readonly PropertyKey[]): string[] {
  return Object.keys((first === 'proxy' ? proxySchema : first === 'roles' ? roleSchema : accessSchema).shape);
}

/** Each cluster that the settings name, with its path below `access`. */
export function clustersNamedIn({ roles, owners }: AccessSettings): { name: string; at: PropertyKey[] }[] {
  return [
    ...roles.flatMap(({ clusters = [] }, index) =>
      clusters.map((name) => ({ name, at: ['roles', index, 'clusters'] })),
    ),
    ...(Array.isArray(owners) ? owners.map((name) => ({ name, at: ['owners'] })) : []),
  ];
}

export function grantsOf(
  { roles, owners }: AccessSettings,
  user: string,
  groups: readonly string[],
): Grant[] {
  const given = roles
    .filter((entry) => entry.users?.includes(user) || entry.groups?.some((group) => groups.includes(group)))
    .map(({ role, clusters = null }) => ({ role, clusters }));
  // A uid with no name is shown in digits, and is not whoever signs in with those.
  if (owners === false || /^\d+$/.test(user)) return given;
  return [...given, { role: 'owner', clusters: owners === true ? null : owners }];
}

import { groupBy } from '../../../shared/group-by';
import { foldHostList } from '../../../shared/hosts/hostlist';
import type { Policy } from './policy';

/** For each kind of protection, the audit log's action when it is added and when it is removed. */
const ACTIONS = {
  exemption: ['exempt', 'end-exemption'],
  reservation: ['reserve', 'end-reservation'],
  maintenance: ['start-maintenance', 'end-maintenance'],
} as const;

/** One thing that a policy spares. It is stored, and compared by all its fields. */
export interface Protection {
  kind: keyof typeof ACTIONS;
  /** Where in the policy, and with what value. */
  what: string;
  user?: string;
  host?: string;
}

export interface ProtectionChange {
  action: string;
  what: string;
  user: string | null;
  /** Folded. */
  host: string | null;
}

const instant = (at: number): string => new Date(at).toISOString().replace('.000', '');

export function protectionsOf(policy: Policy): Protection[] {
  const { exempt, loginNodes, enforcement } = policy;
  const exemption = (what: string, more = {}): Protection => ({ kind: 'exemption', what, ...more });
  const users = (key: string, names: ReadonlySet<string>): Protection[] =>
    [...names].map((user) => exemption(`${key}: ${user}`, { user }));
  return [
    ...(exempt.self ? [exemption('exempt.self')] : []),
    ...users('exempt.users', exempt.users),
    ...[...exempt.groups].map((group) => exemption(`exempt.groups: ${group}`)),
    ...exempt.commands.flatMap(({ exact, pattern, children }) =>
      (pattern ? [`/${pattern.pattern()}/`] : exact).map((command) =>
        exemption(`exempt.commands: ${command}${children === null ? '' : `, children: ${children}`}`),
      ),
    ),
    ...exempt.where.map(({ text }) => exemption(`exempt.where: ${text}`)),
    ...users('serviceUsers', policy.serviceUsers),
    ...users('schedulerUsers', policy.schedulerUsers),
    ...(policy.containers === 'exempt' ? [exemption('containers: exempt')] : []),
    ...policy.cgroups.services.map((path) => exemption(`cgroups.services: ${path}`)),
    ...[...loginNodes.hosts].map((host) => exemption('loginNodes.hosts', { host })),
    ...policy.reservations.map(({ user, hosts, from, until }): Protection => {
      const host = hosts === null ? undefined : foldHostList(hosts);
      const times =
        (from === null ? '' : ` from ${instant(from)}`) + (until === null ? '' : ` until ${instant(until)}`);
      return {
        kind: 'reservation',
        what: `reservations: ${user} on ${host ?? 'every node'}${times}`,
        user,
        host,
      };
    }),
    ...[...(enforcement.maintenance ?? [])].map((host): Protection => ({
      kind: 'maintenance',
      what: 'enforcement.maintenance',
      host,
    })),
  ];
}

/** What was removed, then what was added. Nodes that changed alike are one change. */
export function changesBetween(
  before: readonly Protection[],
  after: readonly Protection[],
): ProtectionChange[] {
  const keyOf = ({ what, host }: Protection): string => `${host ?? ''} ${what}`;
  const onlyIn = (
    some: readonly Protection[],
    others: readonly Protection[],
    side: 0 | 1,
  ): ProtectionChange[] => {
    const known = new Set(others.map(keyOf));
    const missing = some.filter((protection) => !known.has(keyOf(protection)));
    return [...groupBy(missing, ({ what }) => what)].map(([what, alike]) => {
      const { kind, user = null, host = null } = alike[0];
      const hosts =
        kind === 'reservation' || host === null ? host : foldHostList(alike.flatMap((one) => one.host ?? []));
      return { action: ACTIONS[kind][side], what, user, host: hosts };
    });
  };
  return [...onlyIn(before, after, 1), ...onlyIn(after, before, 0)];
}

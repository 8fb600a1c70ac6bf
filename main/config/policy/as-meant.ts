import type { Reading } from './account-slips';
import type { ListKey } from './entries';
import type { Policy } from './policy';
import type { Where } from './query/where';

function whereAsMeant({ text, clauses }: Where, item: number, readings: readonly Reading[]): Where {
  const own = readings.filter(
    ({ entry, isGroup }) => entry.key === 'exempt.where' && entry.item === item && !entry.negated && !isGroup,
  );
  return {
    text,
    clauses: clauses.map((clause) => {
      const meant = own.flatMap((reading) => (reading.entry.kind === clause.field ? reading.meant : []));
      return clause.negated || meant.length === 0
        ? clause
        : { ...clause, names: [...clause.names, ...meant] };
    }),
  };
}

/** The policy with some of its entries read as they were meant. It spares all that it did before, and more. */
export function asMeant(policy: Policy, readings: readonly Reading[]): Policy {
  if (readings.length === 0) return policy;
  const meantIn = (key: ListKey, item?: number): string[] =>
    readings
      .filter(
        ({ entry, isGroup }) =>
          entry.key === key && (item ?? entry.item) === entry.item && !isGroup && !entry.excludes,
      )
      .map(({ meant }) => meant);
  const widened = (names: ReadonlySet<string>, added: string[]): ReadonlySet<string> =>
    added.length === 0 ? names : new Set([...names, ...added]);

  const { exempt, loginNodes } = policy;
  const gids = readings.flatMap(({ entry, isGroup, meant }) =>
    isGroup && entry.key === 'exempt.users' ? [meant] : [],
  );
  const exact = meantIn('exempt.commands');
  return {
    ...policy,
    schedulerUsers: widened(
      policy.schedulerUsers,
      meantIn('schedulerUsers').map((user) => user.toLowerCase()),
    ),
    serviceUsers: widened(policy.serviceUsers, meantIn('serviceUsers')),
    exempt: {
      ...exempt,
      users: widened(exempt.users, meantIn('exempt.users')),
      groups: widened(exempt.groups, [...meantIn('exempt.groups'), ...gids]),
      commands:
        exact.length === 0 ? exempt.commands : [...exempt.commands, { exact, pattern: null, children: null }],
      executables: widened(exempt.executables, exact),
      where: exempt.where.map((where, item) => whereAsMeant(where, item, readings)),
    },
    reservations: policy.reservations.flatMap((reservation) => {
      const { item, user } = reservation;
      const hosts = reservation.hosts && widened(reservation.hosts, meantIn('reservations.hosts', item));
      return [user, ...meantIn('reservations.user', item)].map((name) => ({
        ...reservation,
        user: name,
        hosts,
      }));
    }),
    loginNodes: {
      ...loginNodes,
      hosts: widened(loginNodes.hosts, meantIn('loginNodes.hosts')),
      overrides: loginNodes.overrides.map(({ hosts, users, groups, ...caps }, item) => ({
        ...caps,
        hosts: hosts && widened(hosts, meantIn('loginNodes.overrides.hosts', item)),
        users: users && widened(users, meantIn('loginNodes.overrides.users', item)),
        groups: groups && widened(groups, meantIn('loginNodes.overrides.groups', item)),
      })),
    },
  };
}

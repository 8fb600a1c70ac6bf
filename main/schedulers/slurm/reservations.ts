import type { Reservation } from '../adapter';
import { readList, readNodeList, readPairs, readTime } from './fields';

export interface Reservations {
  reservations: Reservation[];
  /** By node, the name of a reservation that does not list its users. */
  unlisted: Map<string, string>;
}

/** Reads the active ones from `scontrol --oneliner show reservation`. */
export function readReservations(text: string): Reservations {
  const result: Reservations = { reservations: [], unlisted: new Map() };
  for (const pairs of text.split('\n').map(readPairs)) {
    const name = pairs.get('ReservationName');
    if (name === undefined || pairs.get('State') === 'INACTIVE') continue;
    const nodes = readNodeList(pairs.get('Nodes'));
    const users = readList(pairs.get('Users'));
    // It is for accounts, for groups, or for everyone but the users marked with a minus.
    if (users.length === 0 || users.some((user) => user.startsWith('-'))) {
      for (const node of nodes) result.unlisted.set(node, name);
      continue;
    }
    const startedAt = readTime(pairs.get('StartTime'));
    for (const user of users) result.reservations.push({ name, user, nodes, startedAt });
  }
  return result;
}

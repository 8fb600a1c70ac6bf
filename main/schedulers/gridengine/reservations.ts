import { splitInstance } from './jobs';

export interface AdvanceReservation {
  id: string;
  /** Its owner and those whom it names. "@team" is an access list. */
  users: string[];
  hosts: string[];
  startedAt: number;
  endsAt: number;
}

function reservationOf(record: string): AdvanceReservation {
  const fields = new Map(Array.from(record.matchAll(/^(\w+) +(.*)$/gm), ([, key, value]) => [key, value]));
  const field = (key: string): string => {
    const value = fields.get(key)?.trim();
    if (!value) throw new Error(`qrstat gives no ${key} for a reservation`);
    return value;
  };
  const time = (key: string): number => {
    const at = Date.parse(`${field(key)} UTC`);
    if (Number.isNaN(at)) throw new Error(`qrstat gives a ${key} that is no time: ${field(key)}`);
    return at;
  };
  const granted = field('granted_slots_list').replaceAll(/=\d+/g, '').split(',');
  return {
    id: field('id'),
    users: [...new Set([field('owner'), ...(fields.has('acl_list') ? field('acl_list').split(',') : [])])],
    hosts: [...new Set(granted.map((instance) => splitInstance(instance).host))],
    startedAt: time('start_time'),
    endsAt: time('end_time'),
  };
}

/** `qrstat -ar`: records of `key value` lines, each under a rule of dashes. */
export function readReservations(text: string): AdvanceReservation[] {
  return text
    .split(/^-{10,}$/m)
    .filter((record) => record.trim() !== '')
    .map(reservationOf);
}

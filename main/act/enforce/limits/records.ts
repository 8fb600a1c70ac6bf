import type { Caps, Limit, Offence } from '../../../../shared/contract/limits';
import type { Hold } from './decide';
import type { Resource } from './node-script';

interface OnNode {
  host: string;
  uid: number;
}

/** One operator's or rule's wish. It is kept past its end, until the node is known to be free of it. */
export interface StoredLimit extends OnNode, Omit<Limit, 'state' | 'detail' | 'cluster'> {
  automatic: boolean;
  silent: boolean;
  liftedBy?: string;
  /** Another took its place, or it never took effect, so its end is no news. */
  withdrawn?: true;
}

/** What has been done to one user's cgroup. Only the holder of its lock writes it. */
export interface CgroupRecord extends OnNode {
  /** Its mark on the node, by which consoles of other data folders know to keep away. */
  id: string;
  cgroup: string;
  holds: Partial<Record<Resource, Hold>>;
  /** The ids of the limits that someone's change has overtaken, and of those that have been announced. */
  superseded: Partial<Record<Resource, string[]>>;
  announced: string[];
  /** Until then, steps whose answer was lost may still arrive. */
  unsettledUntil: number | null;
  holdsJob: boolean;
  notes: string[];
  failure: string | null;
  /** The change that was last recorded and has yet to succeed, so that retries do not fill the audit log. */
  attempt?: string | undefined;
}

export interface StoredStanding {
  user: string;
  step: number;
  /** When what the step brought ends. Fading, and the time to the next offence, count from then. */
  until: number;
  shadow: boolean;
  offences: Offence[];
}

export interface LimitRecords {
  limit: StoredLimit;
  cgroup: CgroupRecord;
  /** A rule's limit that a person lifted. The rule keeps off until it would have ended. */
  lifted: OnNode & { user: string; operator: string; by: string; until: number };
  standing: StoredStanding;
}

export function strictest(limits: readonly Caps[], cap: keyof Caps): number | null {
  const amounts = limits.flatMap((limit) => limit[cap] ?? []);
  return amounts.length === 0 ? null : Math.min(...amounts);
}

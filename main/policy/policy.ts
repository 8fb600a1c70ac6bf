import type { RE2JS } from 're2js';
import type { z } from 'zod';
import type { enforcementPolicySchema } from '../enforce/settings';
import type { schedulerSettingsSchema } from '../schedulers/settings';

/** A booking made by hand. Times are wall-clock milliseconds; null is no bound. */
export interface Reservation {
  /** A name, or a uid in digits. */
  user: string;
  /** Null for every node. */
  hosts: ReadonlySet<string> | null;
  from: number | null;
  until: number | null;
}

/** The limits apply to each user's sum; null is no limit. */
interface LoginNodes {
  hosts: ReadonlySet<string>;
  cpuPercent: number | null;
  memoryBytes: number | null;
  forMs: number;
}

export interface Exemptions {
  self: boolean;
  /** Names, or ids in digits. */
  users: ReadonlySet<string>;
  groups: ReadonlySet<string>;
  executables: ReadonlySet<string>;
  patterns: readonly RE2JS[];
}

/** Never changed once made, so it can key a cache. */
export interface Policy {
  /** Null: each node's own UID_MIN. */
  minUid: number | null;
  minAgeMs: number;
  jobEndGraceMs: number;
  scheduler: z.output<typeof schedulerSettingsSchema>;
  /** In lower case. */
  schedulerUsers: ReadonlySet<string>;
  serviceUsers: ReadonlySet<string>;
  containers: 'unknown' | 'exempt' | 'rogue';
  exempt: Exemptions;
  reservations: readonly Reservation[];
  loginNodes: LoginNodes;
  /** Nodes that run a scheduler's controller and yet are not login nodes. */
  computeNodes: ReadonlySet<string>;
  /** DUCC's settings are in force, so its daemons are known by their arguments. */
  ducc: boolean;
  enforcement: z.output<typeof enforcementPolicySchema>;
  /** The files that it was read from, or would be if they existed. */
  files: string[];
}

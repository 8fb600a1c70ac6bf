import type { RE2JS } from 're2js';
import type { z } from 'zod';
import type { enforcementPolicySchema } from './enforcement-settings';
import type { PolicyEntry } from './entries';
import type { Where } from './query/where';
import type { NotifySettings } from './notify-settings';
import type { EpilogSettings } from './epilog-settings';
import type { schedulerSettingsSchema } from './scheduler-settings';

/** A booking made by hand. Times are wall-clock milliseconds; null is no bound. */
export interface Reservation {
  /** A name, or a uid in digits. */
  user: string;
  /** Which of the file's reservations it comes from, as in `PolicyEntry.item`. */
  item: number;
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
  /** The first that fits takes the place of the limits that it gives. Null fits all. */
  overrides: readonly (Record<'hosts' | 'users' | 'groups', ReadonlySet<string> | null> &
    Record<'cpuPercent' | 'memoryBytes', number | null>)[];
  /** Programs whose use does not count. */
  uncounted: ReadonlySet<string>;
}

/** One entry of `exempt.commands`. */
export interface ExemptCommand {
  /** Executables, or whole command lines. */
  exact: readonly string[];
  pattern: RE2JS | null;
  /** Whether what it starts is exempt too. Null where the entry does not say. */
  children: boolean | null;
}

export interface Exemptions {
  self: boolean;
  /** Names, or ids in digits. */
  users: ReadonlySet<string>;
  groups: ReadonlySet<string>;
  commands: readonly ExemptCommand[];
  /** Of all `commands` together. */
  executables: ReadonlySet<string>;
  patterns: readonly RE2JS[];
  where: readonly Where[];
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
  /** Paths with no slash at the end, in which `*` stands for any text within one folder's name. */
  cgroups: { services: readonly string[]; users: readonly string[] };
  exempt: Exemptions;
  reservations: readonly Reservation[];
  loginNodes: LoginNodes;
  /** Nodes that run a scheduler's controller and yet are not login nodes. */
  computeNodes: ReadonlySet<string>;
  /** In RE2's syntax; see `maskerOf`. */
  secretPatterns: readonly string[];
  /** DUCC's settings are in force, so its daemons are known by their arguments. */
  ducc: boolean;
  enforcement: z.output<typeof enforcementPolicySchema>;
  notify: NotifySettings;
  epilog: EpilogSettings;
  /** The names in its lists, with their lines. Defaults are not among them. */
  entries: readonly PolicyEntry[];
  /** The files that it was read from, or would be if they existed. */
  files: string[];
}

import { z } from 'zod';
import type { InCluster } from '../in-cluster';
import { LEAST_MEMORY_BYTES, LONGEST_LIMIT_SECONDS, MOST_CPU_PERCENT } from '../limits';
import { route } from './route';

/** Null is no cap. A `cpuPercent` of 100 is one core. */
export interface Caps {
  cpuPercent: number | null;
  memoryBytes: number | null;
}

/** How a user can be slowed down on a node. With `renice`, no limit can be set. */
export type LimitMeans = 'systemd' | 'cgroup' | 'renice';

export interface LimitPlan extends InCluster, Caps {
  host: string;
  user: string;
  /** Null where the node could not be asked. */
  uid: number | null;
  means: LimitMeans | null;
  /** Why no limit can be set there. */
  obstacle: string | null;
  /** Where the limit would be other than was asked. The caps are those that it would have. */
  notes: string[];
}

export interface LimitResult extends InCluster {
  host: string;
  user: string;
  /**
   * `standing`: that rule's limit is in force already. `spared`: a protection holds. `unconfirmed`: it is stored, and
   * takes effect once the node answers.
   */
  outcome: 'applied' | 'lifted' | 'standing' | 'spared' | 'denied' | 'unconfirmed';
  detail: string;
}

export interface Limit extends InCluster, Caps {
  id: string;
  host: string;
  user: string;
  uid: number;
  operator: string;
  reason: string;
  /** Wall-clock milliseconds. */
  since: number;
  until: number;
  /**
   * `pending`: it is not known to be in force. `suspended`: a job is in the user's slice. `superseded`: someone has set
   * another value, which is left alone. `overdue`: it has ended, and the node is not known to be restored.
   */
  state: 'active' | 'pending' | 'suspended' | 'superseded' | 'overdue';
  detail: string | null;
}

/** One time that a user stayed over a login node's allowance. */
export interface Offence {
  at: number;
  host: string;
  /** Counted from 1. */
  step: number;
  /** What the step does, in words. */
  action: string;
  reason: string;
  allowance: Caps;
  /** The use that counted, up to the offence. */
  use: { at: number; cpuPercent: number | null; memoryBytes: number }[];
}

/** Where a user is in the escalation. */
export interface Standing extends InCluster {
  user: string;
  /** Counted from 1, after fading. */
  step: number;
  steps: string[];
  /** When it goes down by one, if there is no new offence. */
  fadesAt: number;
  /** It was earned in shadow mode, so nothing was done. */
  shadow: boolean;
  /** The latest first. */
  offences: Offence[];
}

export interface LimitList {
  /** The first to end first. */
  limits: Limit[];
  standings: Standing[];
  /** Whether a service or a console runs that will end the limits on time. */
  attended: boolean;
}

const text = z.string().trim().min(1).max(1000);
// A name or a uid. Without `hosts`: the login nodes, and wherever the user runs something outside a job.
const whom = { user: text, hosts: z.array(text).min(1).max(10_000).optional() };
const caps = {
  cpuPercent: z.number().min(1).max(MOST_CPU_PERCENT).optional(),
  memoryBytes: z
    .number()
    .min(LEAST_MEMORY_BYTES)
    .max(2 ** 50)
    .optional(),
};

export const limitsRoutes = {
  'limits.list': route('query', z.object({ user: text.optional() })).returns<LimitList>(),
  // It asks each node, so call it on demand and do not poll it.
  'limits.plan': route('query', z.strictObject({ ...whom, ...caps })).returns<LimitPlan[]>(),
  // It replaces a limit that was set by hand. Beside a rule's, the stricter holds.
  'limits.set': route(
    'action',
    z
      .strictObject({
        ...whom,
        ...caps,
        seconds: z.number().min(1).max(LONGEST_LIMIT_SECONDS),
        reason: text.optional(),
      })
      .refine(({ cpuPercent, memoryBytes }) => (cpuPercent ?? memoryBytes) !== undefined, {
        error: 'give cpuPercent, memoryBytes or both',
      }),
  ).returns<LimitResult[]>(),
  // Without `hosts`, everywhere.
  'limits.lift': route('action', z.strictObject(whom)).returns<LimitResult[]>(),
  // Forgets the user's offences, and takes back what the escalation has in force.
  'limits.forgive': route('action', z.strictObject({ user: text })).returns<LimitResult[]>(),
  // Does now what a service does every second: brings the nodes into line with the stored limits.
  'limits.reconcile': route('action', z.strictObject({})).returns<null>(),
};

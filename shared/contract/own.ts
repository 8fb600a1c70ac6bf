import { z } from 'zod';
import type { InCluster } from '../in-cluster';
import type { ProcessView } from '../process';
import type { RogueLife } from './history';
import type { Limit } from './limits';
import type { Outcome } from './reap';
import { route } from './route';

export const LONGEST_TIME_ASKED_SECONDS = 30 * 86_400;

/** An owner's wish that a rogue tree of theirs, or all with its command, may run on. */
export interface TimeRequest extends InCluster {
  id: string;
  user: string;
  /** Where it was asked, which is the first of `hosts`. */
  host: string;
  hosts: string[];
  /** As `RogueGroup.command`. */
  command: string;
  /** The trees' processes when it was asked. */
  ids: string[];
  seconds: number;
  reason: string;
  /** Wall-clock milliseconds. */
  at: number;
  /** Null while it waits. `until` is the end of the snooze, and null if it was declined. */
  answer: { until: number | null; note: string } | null;
}

// An owner's replies are built field by field. Evidence and details are left out, as they can name other people.

export interface OwnProcess
  extends
    InCluster,
    Pick<
      ProcessView,
      'id' | 'host' | 'pid' | 'args' | 'verdict' | 'cpuPercent' | 'rssBytes' | 'ageSeconds'
    > {}

export interface OwnRogue extends InCluster {
  /** The root's identity. */
  id: string;
  host: string;
  pid: number;
  args: string;
  processCount: number;
  /** On how many nodes the owner runs this command as a rogue. */
  hostCount: number;
  why: string;
  /** When a warning runs out, and when a snooze does. */
  deadline: number | null;
  snoozedUntil: number | null;
  /** Why it cannot be ended from here now. */
  obstacle: string | null;
  request: Pick<TimeRequest, 'seconds' | 'at' | 'answer'> | null;
}

export interface OwnWarning extends InCluster {
  host: string;
  pid: number;
  args: string;
  deadline: number;
}

export type OwnLimit = Pick<
  Limit,
  'cluster' | 'host' | 'cpuPercent' | 'memoryBytes' | 'reason' | 'until' | 'state'
>;

export interface OwnView {
  user: string;
  rogues: OwnRogue[];
  warnings: OwnWarning[];
  limits: OwnLimit[];
  /** The busiest of `processCount`. */
  processes: OwnProcess[];
  processCount: number;
}

export interface OwnPast {
  /** Both the latest first. */
  rogues: (InCluster &
    Pick<RogueLife, 'id' | 'host' | 'args' | 'firstSeenAt' | 'lastSeenAt' | 'cpuSeconds'>)[];
  actions: (InCluster & {
    at: number;
    host: string;
    /** Null for a limit. */
    pid: number | null;
    args: string;
    action: string;
    outcome: Outcome;
    by: 'you' | 'a rule' | 'an operator';
    why: string | null;
  })[];
}

const id = z.string().min(1).max(1000);
const seconds = z.number().min(60).max(LONGEST_TIME_ASKED_SECONDS);

// The `own` routes are about whoever has signed in, and no input names a user.
export const ownRoutes = {
  'own.get': route('query', z.strictObject({})).returns<OwnView>(),
  // The last 30 days.
  'own.past': route('query', z.strictObject({})).returns<OwnPast>(),
  // TERM, then KILL, to the tree of this `OwnRogue`.
  'own.end': route('action', z.strictObject({ id })).returns<{ ended: number; left: number }>(),
  // It replaces an earlier request for that tree, and holds no deadline back until it is granted.
  'own.askForTime': route(
    'action',
    z.strictObject({
      id,
      seconds,
      reason: z.string().trim().min(1).max(500),
      // For its command on every node that runs it now.
      everywhere: z.boolean().default(false),
    }),
  ).returns<null>(),
  // Those that wait, the oldest first, each with the deadline of its warning.
  'timeRequests.list': route('query', z.strictObject({})).returns<
    (TimeRequest & { deadline: number | null })[]
  >(),
  // It grants a snooze of `seconds`, by default as long as was asked.
  'timeRequests.answer': route(
    'action',
    z.strictObject({
      id,
      grant: z.boolean(),
      seconds: seconds.optional(),
      note: z.string().trim().max(400).default(''),
    }),
  ).returns<null>(),
};

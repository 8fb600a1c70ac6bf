import { z } from 'zod';
import type { InCluster } from '../in-cluster';
import type { Verdict } from '../verdict';
import { route } from './route';

/** In `shadow`, rules record what they would have done, and touch no node. */
export const ENFORCEMENT_MODES = ['off', 'shadow', 'enforce'] as const;
export type EnforcementMode = (typeof ENFORCEMENT_MODES)[number];

export const RULE_ACTIONS = ['notify', 'warn', 'reap', 'limit'] as const;

export const EVENT_NAMES = [
  'started',
  'stopped',
  'node',
  'scheduler',
  'policy',
  'problem',
  'rogue',
  'cleared',
  'notice',
  'shadow',
  'warning',
  'reaped',
  'respawn',
  'breaker',
  'limit',
  'lifted',
  'step',
  'forgiven',
  'time-request',
] as const;
export type EventName = (typeof EVENT_NAMES)[number];

export interface PendingWarning extends InCluster {
  requestId: string;
  processId: string;
  host: string;
  pid: number;
  user: string;
  args: string;
  operator: string;
  /** Wall-clock milliseconds. */
  deadline: number;
}

/** A process whose warning was cancelled. No rule touches it or its tree. */
export interface Reprieve extends Omit<PendingWarning, 'deadline'> {
  /** Wall-clock milliseconds; null for as long as it runs. */
  until: number | null;
}

/** A process that a pause has stopped, whatever its verdict has become. */
export interface PausedProcess extends Omit<PendingWarning, 'deadline'> {
  at: number;
  /** Null while its node is not live. */
  verdict: Verdict | null;
}

export interface Respawn {
  host: string;
  user: string;
  args: string;
  times: number;
  /** Such as "cron", "the user unit miner.service" or "its parent 4711 (sh loop.sh)". */
  restartedBy: string;
}

export interface MaintenanceEntry {
  host: string;
  reason: string;
  /** Null where the policy file lists it. */
  operator: string | null;
}

/** A running `watch`, `serve` or desktop console on the same data folder. */
export interface RunningService {
  cluster: string;
  pid: number;
  policyFile: string | null;
  readOnly: boolean;
  /** The nodes of the open cluster that it sees to deadlines on, folded. Empty if it is read-only or stands by. */
  hosts: string;
}

export interface EnforcementStatus {
  /** Those of `service` if there is one, and else of this engine's policy. */
  mode: EnforcementMode;
  rules: { name: string; action: (typeof RULE_ACTIONS)[number] }[];
  /** The service that watches these machines, unless this engine is their enforcer. */
  service: RunningService | null;
  /** Why automatic action has yet to begin. */
  waitingFor: string | null;
  /** Whether this engine acts by itself on any of its nodes. Of a data folder's engines, one does on each machine. */
  enforcer: boolean;
  /** Set while the circuit breaker has halted automatic action. */
  breaker: { at: number; cause: string } | null;
  /** In shadow mode, why the breaker would have halted automatic action. */
  wouldHalt: string | null;
  warnings: PendingWarning[];
  reprieves: Reprieve[];
  paused: PausedProcess[];
  respawns: Respawn[];
  maintenance: MaintenanceEntry[];
}

/** What a list of rules makes of a rogue tree or a branch of one, of flagged work or of a job, as things are now. */
export interface RuleOutlook {
  id: string;
  host: string;
  user: string;
  command: string;
  /** Set where it is a whole job, which counts as one. */
  job?: string;
  /** The first rule that matches, counted from 0; null if none does. */
  rule: number | null;
  ruleName: string | null;
  action: (typeof RULE_ACTIONS)[number] | null;
  processCount: number;
  /** How many of them the gate lets the rule have. */
  taken: number;
  /** Why any are left. */
  left: string | null;
}

const text = z.string().min(1).max(1000);
const hosts = z.array(text).min(1).max(10_000);

export const enforcementRoutes = {
  'enforcement.status': route('query', z.object({})).returns<EnforcementStatus>(),
  'enforcement.outlook': route('query', z.object({})).returns<RuleOutlook[]>(),
  'enforcement.resetBreaker': route('action', z.object({})).returns<null>(),
  // The whole request, or the trees of the given processes or user. They are spared for `seconds`, or until they end.
  'enforcement.cancelWarning': route(
    'action',
    z.strictObject({
      requestId: text.optional(),
      ids: z.array(text).min(1).max(100_000).optional(),
      user: text.optional(),
      seconds: z
        .number()
        .positive()
        .max(366 * 86_400)
        .optional(),
    }),
  ).returns<null>(),
  'enforcement.endReprieve': route(
    'action',
    z.strictObject({ ids: z.array(text).min(1).max(100_000) }),
  ).returns<null>(),
  'enforcement.startMaintenance': route('action', z.strictObject({ hosts, reason: text })).returns<null>(),
  'enforcement.endMaintenance': route('action', z.strictObject({ hosts })).returns<null>(),
};

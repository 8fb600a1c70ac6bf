import { z } from 'zod';
import { route } from './route';

/** In `shadow`, rules record what they would have done, and touch no node. */
export const ENFORCEMENT_MODES = ['off', 'shadow', 'enforce'] as const;
export type EnforcementMode = (typeof ENFORCEMENT_MODES)[number];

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
] as const;
export type EventName = (typeof EVENT_NAMES)[number];

export interface PendingWarning {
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

export interface EnforcementStatus {
  mode: EnforcementMode;
  rules: { name: string; action: 'notify' | 'warn' | 'reap' }[];
  /** Whether this engine holds the lock of its data folder and cluster. Only that one acts by itself. */
  enforcer: boolean;
  /** Set while the circuit breaker has halted automatic action. */
  breaker: { at: number; cause: string } | null;
  warnings: PendingWarning[];
  respawns: Respawn[];
  maintenance: MaintenanceEntry[];
}

const text = z.string().min(1).max(1000);
const hosts = z.array(text).min(1).max(10_000);

export const enforcementRoutes = {
  'enforcement.status': route('query', z.object({})).returns<EnforcementStatus>(),
  'enforcement.resetBreaker': route('action', z.object({})).returns<null>(),
  'enforcement.cancelWarning': route('action', z.strictObject({ requestId: text })).returns<null>(),
  'enforcement.startMaintenance': route('action', z.strictObject({ hosts, reason: text })).returns<null>(),
  'enforcement.endMaintenance': route('action', z.strictObject({ hosts })).returns<null>(),
};

import { z } from 'zod';
import { route } from './route';

export const DOCTOR_CHECKS = {
  connection: 'Connection',
  'host-key': 'Host key',
  login: 'Login',
  tools: 'Tools',
  visibility: 'Process visibility',
  cgroups: 'Cgroups',
  privilege: 'Right to signal',
  limits: 'Right to limit',
  names: 'Name look-ups',
  scheduler: 'Scheduler',
  identity: 'Identity',
  policy: 'Policy',
} as const;
export type DoctorCheck = keyof typeof DOCTOR_CHECKS;

/** With a `warning` the node is watched, but something is missing. With `failed` it cannot be watched or judged. */
export type DoctorStatus = 'ok' | 'warning' | 'failed';

export interface DoctorResult {
  check: DoctorCheck;
  status: DoctorStatus;
  /** Leaves out the node's name, so that like results fold. */
  message: string;
  fix: string | null;
}

/** One result, and every node that gave it. */
export interface DoctorFinding extends DoctorResult {
  /** Folded, such as `n[03-09]`. */
  hosts: string;
  nodeCount: number;
}

export interface DoctorReport {
  /** Wall-clock milliseconds. */
  checkedAt: number;
  nodeCount: number;
  /** Nodes by their worst result. */
  counts: Record<DoctorStatus, number>;
  /** Failures first, then warnings, then what works. A check that could not be reached is left out. */
  findings: DoctorFinding[];
}

export const doctorRoutes = {
  // It waits for nodes that are connecting and can take seconds, so call it on demand and do not poll it.
  // Without `hosts` it examines every node.
  'doctor.run': route(
    'query',
    z.object({ hosts: z.array(z.string()).max(100_000).optional() }),
  ).returns<DoctorReport>(),
};

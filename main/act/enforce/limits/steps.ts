import type { Caps } from '../../../../shared/contract/limits';
import { formatDuration } from '../../../../shared/format';
import { describeCaps, LEAST_MEMORY_BYTES } from '../../../../shared/limits';
import type { EscalationStep } from '../../../config/policy/escalation-settings';
import type { StoredStanding } from './records';

type LimitStep = Extract<EscalationStep, { action: 'limit' }>;

export function capsOf({ share, cpuPercent, memory }: LimitStep, allowance: Caps): Caps {
  const shareOf = (allowed: number | null, least: number): number | null =>
    share === null || allowed === null ? null : Math.max(least, Math.round((allowed * share) / 100));
  return {
    cpuPercent: cpuPercent ?? shareOf(allowance.cpuPercent, 1),
    memoryBytes: memory ?? shareOf(allowance.memoryBytes, LEAST_MEMORY_BYTES),
  };
}

/** With an allowance, a share is given as what it comes to. */
export function describeStep(step: EscalationStep, allowance?: Caps): string {
  if (step.action === 'warn') return `warn, and reap after ${formatDuration(step.deadlineMs / 1000)}`;
  if (step.action !== 'limit') return step.action;
  const caps =
    allowance || step.share === null
      ? describeCaps(capsOf(step, allowance ?? { cpuPercent: null, memoryBytes: null }))
      : `${step.share}% of the allowance`;
  return `limit to ${caps} for ${formatDuration(step.forMs / 1000)}`;
}

export function durationOf(step: EscalationStep): number {
  if (step.action === 'limit') return step.forMs;
  return step.action === 'warn' ? step.deadlineMs : 0;
}

/** The step that is left once the quiet time has been counted, and when it next goes down. */
export function faded(
  { step, until }: StoredStanding,
  fadeMs: number,
  now: number,
): { step: number; fadesAt: number } {
  const fades = Math.max(0, Math.floor((now - until) / fadeMs));
  return { step: Math.max(0, step - fades), fadesAt: until + (fades + 1) * fadeMs };
}

export const VERDICTS = ['rogue', 'unknown', 'managed', 'reserved', 'exempt', 'system'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const ROGUE_REASONS = [
  'job-ended',
  'container',
  'predates-allocation',
  'over-limit',
  'rogue-parent',
  'no-allocation',
] as const;

export const REASONS = [
  ...ROGUE_REASONS,
  'protected',
  'policy',
  'in-job',
  'system-uid',
  'service',
  'scheduler',
  'owner-allocated',
  'login-node',
  'too-young',
  // The evidence is on its way: a newer scheduler answer, or another look at the process.
  'awaiting-evidence',
  // It hangs on what happened before the console watched.
  'unseen-history',
  'scheduler-unavailable',
  'no-scheduler',
  'unreadable',
  // It runs in a cgroup that root made for a purpose that is not known.
  'unknown-cgroup',
  // An entry of the policy looks mistyped, and was plainly meant for it.
  'policy-mistake',
] as const;
export type Reason = (typeof REASONS)[number];

export interface Judgement {
  verdict: Verdict;
  reason: Reason;
  /** One sentence of evidence. */
  explanation: string;
  /** The job that the verdict names, if any. */
  job: string | null;
  /** Worth showing, but no change to the verdict. */
  flags: readonly ProcessFlag[];
  /** Why this process, though rogue, is reaped only by its id: never in bulk, by a rule or as a descendant. */
  caution?: string;
}

export type ProcessFlag = 'outside-job-limits' | 'foreign-gpu';

export function emptyCounts(): Record<Verdict, number> {
  return { rogue: 0, unknown: 0, managed: 0, reserved: 0, exempt: 0, system: 0 };
}

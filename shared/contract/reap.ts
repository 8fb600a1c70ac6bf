import { z } from 'zod';
import type { InCluster } from '../in-cluster';
import type { ProcessView } from '../process';
import type { Reason, Verdict } from '../verdict';
import type { ProtectionKind } from './rogues';
import { route } from './route';

const MAX_REAP_TARGETS = 100_000;
export const DEFAULT_GRACE_SECONDS = 5;

// By name, since the numbers differ between architectures. STOP and CONT are `pause` and `resume`.
export const SIGNALS = [
  'HUP',
  'INT',
  'QUIT',
  'ILL',
  'TRAP',
  'ABRT',
  'BUS',
  'FPE',
  'KILL',
  'USR1',
  'SEGV',
  'USR2',
  'PIPE',
  'ALRM',
  'TERM',
  'CHLD',
  'TSTP',
  'TTIN',
  'TTOU',
  'URG',
  'XCPU',
  'XFSZ',
  'VTALRM',
  'PROF',
  'WINCH',
  'PWR',
  'SYS',
] as const;

const text = z.string().min(1).max(1000);

const selectionSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('ids'),
    ids: z.array(text).min(1).max(MAX_REAP_TARGETS),
    // Act on these processes whatever their verdict. It does not extend to their descendants.
    override: z.boolean().default(false),
    // They were not picked one by one, so what is kept out of bulk reaps stays.
    bulk: z.boolean().default(false),
  }),
  // The rogues that meet every condition given; with none, all of them. This is a bulk reap.
  z.strictObject({
    kind: z.literal('rogues'),
    user: text.optional(),
    job: text.optional(),
    hosts: z.string().min(1).max(1_000_000).optional(),
    where: text.optional(),
  }),
]);
export type Selection = z.output<typeof selectionSchema>;

const actionSchema = z.discriminatedUnion('kind', [
  // TERM, then KILL for what is left after the grace period.
  z.strictObject({
    kind: z.literal('terminate'),
    graceSeconds: z.number().min(0).max(3600).default(DEFAULT_GRACE_SECONDS),
  }),
  z.strictObject({ kind: z.literal('kill') }),
  // One signal, to the selected processes alone. The other actions take rogue descendants too.
  z.strictObject({ kind: z.literal('signal'), signal: z.enum(SIGNALS) }),
  z.strictObject({ kind: z.literal('pause') }),
  z.strictObject({ kind: z.literal('resume') }),
  z.strictObject({ kind: z.literal('renice'), nice: z.int().min(-20).max(19) }),
]);
export type ReapAction = z.output<typeof actionSchema>;

const planSchema = z.strictObject({
  selection: selectionSchema,
  // The rogues to take although the policy of a running service or a named cluster would spare them.
  despitePolicy: z.array(text).max(MAX_REAP_TARGETS).default([]),
  action: actionSchema.default({ kind: 'terminate', graceSeconds: DEFAULT_GRACE_SECONDS }),
});

export type PlanRequest = z.output<typeof planSchema>;

export const reapRequestSchema = planSchema.extend({
  // Sent twice, it returns the first report and signals nothing.
  requestId: z.string().regex(/^[\w.:-]{1,100}$/),
  // Graceful: tell the owners now, and act after this long on what is still rogue. Without it, act now.
  warnSeconds: z.number().min(1).max(604_800).optional(),
});
export type ReapRequest = z.output<typeof reapRequestSchema>;

export const OUTCOMES = [
  'gone',
  'already-gone',
  'spared', // its verdict does not allow it
  'denied', // its node does not allow it: no privilege, not live, no /proc
  'survived',
  'unconfirmed', // the link dropped
  'applied', // a signal, pause, resume or renice was delivered
  'warned',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface ReapResult extends InCluster {
  id: string;
  outcome: Outcome;
  /** Why, where the outcome alone does not say. */
  detail: string | null;
  host: string;
  pid: number;
  /** Null for a process that was not found. */
  user: string | null;
  args: string | null;
}

export interface ReapPlan {
  /** What would be acted on now. To act on exactly these, run with their ids. */
  targets: (ProcessView & { descendant: boolean })[];
  /** What was asked for or descends from it, and would be left alone. */
  skipped: (ReapResult & { protection?: ProtectionKind })[];
  /** Of a request to several clusters: those that gave no plan, and why. */
  failures?: string[];
}

export interface ReapReport {
  requestId: string;
  /** This id was seen before, and nothing was signalled this time. */
  repeated: boolean;
  results: ReapResult[];
  /** For a graceful request, the wall-clock time at which it acts. */
  deadline: number | null;
  /** Nodes where a process survived KILL, and whose scheduler can drain them. */
  drainable: string[];
  /** How many of those `spared` are orphans that the reaped may have started. An older service does not say. */
  remaining?: number;
  /** Of a request to several clusters: those that gave no report, and why. */
  failures?: string[];
}

export const AUDIT_EVENTS = [
  'intent',
  'outcome',
  'shadow',
  'notice',
  'node',
  'enforcement',
  'protection',
  'limit',
] as const;
export type AuditEvent = (typeof AUDIT_EVENTS)[number];

/** An `intent` is written before every signal, and an `outcome` once for each process of a request. */
export interface AuditEntry {
  sequence: number;
  at: number;
  cluster: string;
  requestId: string;
  operator: string;
  event: AuditEvent;
  /** For an intent, what is sent: TERM, KILL, STOP, "renice 19". Else what was asked: terminate, drain… */
  action: string;
  host: string | null;
  processId: string | null;
  pid: number | null;
  user: string | null;
  args: string | null;
  verdict: Verdict | null;
  reason: Reason | null;
  evidence: string | null;
  outcome: Outcome | null;
  detail: string | null;
}

/** The log names every simulated cluster with this at the end. */
export const SIMULATED_SUFFIX = ' (simulated)';

export const auditQuerySchema = z.strictObject({
  event: z.enum(AUDIT_EVENTS).optional(),
  outcome: z.enum(OUTCOMES).optional(),
  host: text.optional(),
  user: text.optional(),
  operator: text.optional(),
  requestId: text.optional(),
  // A request with what followed at its deadline, by the id of any of those.
  wholeRequest: text.optional(),
  cluster: text.optional(),
  // Only the demo's entries, or none of them. By default, those of the open cluster's kind.
  simulated: z.boolean().optional(),
  // Each word of it, anywhere in an entry's texts or its PID.
  text: text.optional(),
  since: z.number().optional(),
  until: z.number().optional(),
  // The `next` of the last page.
  before: z.int().optional(),
  limit: z.int().min(1).max(10_000).default(200),
});
export type AuditQuery = z.output<typeof auditQuerySchema>;

export interface AuditPage {
  /** Newest first. */
  entries: AuditEntry[];
  next: number | null;
}

const hosts = z.array(text).min(1).max(10_000);

export interface NodeActionResult {
  host: string;
  error: string | null;
}

export const reapRoutes = {
  'reap.plan': route('query', planSchema).returns<ReapPlan>(),
  // Answers once every outcome is known, or for a graceful request once the owners have been told.
  'reap.run': route('action', reapRequestSchema).returns<ReapReport>(),
  // Waits out a graceful request's deadline, acts if no enforcer has, and answers with the final outcomes.
  'reap.await': route('action', z.strictObject({ requestId: text })).returns<ReapReport>(),
  // For a request whose reply was lost: its report, once it has ended. Null if it never began. It signals nothing.
  'reap.lookUp': route('action', z.strictObject({ requestId: text })).returns<ReapReport | null>(),
  'audit.query': route('query', auditQuerySchema).returns<AuditPage>(),
  'nodes.drain': route('action', z.strictObject({ hosts, reason: text })).returns<NodeActionResult[]>(),
  'nodes.resume': route('action', z.strictObject({ hosts })).returns<NodeActionResult[]>(),
};

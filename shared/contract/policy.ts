import { z } from 'zod';
import type { Verdict } from '../verdict';
import { ENFORCEMENT_MODES, type RuleOutlook } from './enforcement';
import { route } from './route';

const name = z.string().trim().min(1).max(4096);
const hosts = z.array(name).min(1).max(100_000);

/** The lists that the console shows, by their keys in the file. */
export const POLICY_LISTS = [
  'exempt.users',
  'exempt.groups',
  'exempt.commands',
  'exempt.where',
  'reservations',
  'loginNodes.hosts',
  'enforcement.rules',
] as const;
export type PolicyList = (typeof POLICY_LISTS)[number];

/** One item of a list. `was` is its value as JSON, so that an edit from an outdated listing is refused. */
const itemSchema = z.strictObject({
  list: z.enum(POLICY_LISTS),
  index: z.int().min(0),
  was: z.string().max(1_000_000),
});
export type PolicyItem = z.infer<typeof itemSchema>;

/** With the keys and values of a rule in the file, which checks them. */
const ruleSchema = z.record(
  z.string().max(40),
  z.union([
    name,
    z.number(),
    z.boolean(),
    z.array(z.union([name, z.number()])).max(10_000),
    z.record(z.string().max(40), z.union([name, z.number()])),
  ]),
);
export type WrittenRule = z.infer<typeof ruleSchema>;

export const STARTERS = ['compute', 'login', 'gpu-lab'] as const;
export type Starter = (typeof STARTERS)[number];

const policyEditSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('exempt-user'), user: name }),
  z.strictObject({ kind: z.literal('exempt-group'), group: name }),
  // An executable (`ProcessDetail.executable`), or /regex/ for the whole command line.
  z.strictObject({ kind: z.literal('exempt-command'), command: name, children: z.boolean().optional() }),
  z.strictObject({ kind: z.literal('exempt-where'), where: name }),
  // Each of `hosts` may be a host list, and null is every node. `until` is in wall-clock milliseconds; null is for good.
  z.strictObject({
    kind: z.literal('reserve'),
    user: name,
    hosts: hosts.nullable(),
    until: z.int().min(0).max(4e12).nullable(),
  }),
  z.strictObject({
    kind: z.literal('scheduler'),
    scheduler: z.enum(['auto', 'none', 'slurm', 'yarn', 'ducc', 'pbs', 'htcondor', 'gridengine']),
  }),
  // The answer to a suggested login node, either way.
  z.strictObject({ kind: z.literal('login-nodes'), hosts, login: z.boolean() }),
  z.strictObject({ kind: z.literal('containers'), verdict: z.enum(['unknown', 'exempt', 'rogue']) }),
  // With `name`, only that one of the names that the item holds.
  z.strictObject({ kind: z.literal('remove'), item: itemSchema, name: name.optional() }),
  // It replaces `item`, or without one comes last.
  z.strictObject({ kind: z.literal('rule'), item: itemSchema.optional(), rule: ruleSchema }),
  z.strictObject({ kind: z.literal('move'), item: itemSchema, by: z.literal([-1, 1]) }),
  z.strictObject({ kind: z.literal('mode'), mode: z.enum(ENFORCEMENT_MODES) }),
  // It adds what the policy lacks of a starter. `login` needs `hosts`, a host list.
  z.strictObject({ kind: z.literal('starter'), starter: z.enum(STARTERS), hosts: name.optional() }),
]);
export type PolicyEdit = z.infer<typeof policyEditSchema>;

/** The processes of one user and command that would go from one verdict to another. */
export interface VerdictChange {
  user: string;
  command: string;
  from: Verdict;
  to: Verdict;
  processCount: number;
  /** Folded: "n[01-04,07]". */
  hosts: string;
}

export interface PolicyPreview {
  file: string;
  /** Names the file's content at the time of the preview. */
  revision: string;
  /** The lines that the edit adds to the file and takes from it. */
  added: string[];
  removed: string[];
  processCount: number;
  /** Those that become rogue first, then the largest; at most 200. */
  changes: VerdictChange[];
  /** What the admin should know before agreeing. */
  caution: string | null;
  /** For an edit of the rules or the mode: what the rules would then make of today's rogues. */
  outlook: RuleOutlook[] | null;
}

/** An exemption, a reservation or a list of login nodes. */
export interface Allowance {
  item: PolicyItem;
  /** Set where the item holds several names. */
  name?: string;
  /** The user, group or command; for login nodes, their list. */
  subject: string;
  /** For a reservation: its nodes, folded, or null for all of them; and its bounds. */
  hosts: string | null;
  from: number | null;
  until: number | null;
  line: number;
  /** From the audit log; null if it was there before Rackwarden first read the file. */
  added: { by: string; at: number } | null;
  /** The users' processes that it covers now. */
  matches: { processCount: number; hosts: string };
}

export interface PolicyEntries {
  file: string;
  /** Why the console cannot edit the file, such as a fault in it. */
  locked: string | null;
  allowances: Allowance[];
  rules: { item: PolicyItem; name: string; line: number; rule: WrittenRule }[];
}

/** What is to be said about one entry of the policy. */
export interface PolicyFinding {
  file: string;
  line: number;
  /** Such as `exempt.users`. */
  key: string;
  /** As it is written. */
  entry: string;
  message: string;
  /** Folded: the nodes where it looks meant for something. Empty if there are none. */
  hosts: string;
}

export interface PolicyCheck {
  file: string;
  /** The names, host patterns and commands in the policy's lists. */
  entryCount: number;
  nodeCount: number;
  /** The entries that match nothing or look mistyped, in the order of their lines. */
  problems: PolicyFinding[];
  /** Those that these nodes can neither confirm nor fault. */
  unchecked: PolicyFinding[];
}

/** The keys of the notices that each report one problem start with this. */
export const POLICY_PROBLEM_KEY = 'policy-entry:';

export function describeFinding({ file, line, key, message }: PolicyFinding): string {
  return `${file}:${line}: ${key}: ${message}`;
}

export const policyRoutes = {
  // By what the nodes have said so far; it does not wait for them.
  'policy.check': route('query', z.object({})).returns<PolicyCheck>(),
  // `text` is null while the file does not exist.
  'policy.get': route('query', z.object({})).returns<{ file: string; text: string | null }>(),
  'policy.entries': route('query', z.object({})).returns<PolicyEntries>(),
  'policy.preview': route('query', z.object({ edit: policyEditSchema })).returns<PolicyPreview>(),
  // With a preview's `revision`, the edit is refused if the file has changed since.
  'policy.apply': route(
    'action',
    z.object({
      edit: policyEditSchema,
      revision: z.string().optional(),
      note: z.string().max(200).optional(),
    }),
  ).returns<null>(),
};

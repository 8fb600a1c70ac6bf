import { z } from 'zod';
import type { InCluster } from '../in-cluster';
import type { Holdings } from '../node';
import type { ProcessView } from '../process';
import { pageInput, type Page } from './page';
import { route } from './route';

export const ORIGIN_KINDS = [
  'job',
  'container',
  'editor',
  'multiplexer',
  'cron',
  'ssh',
  'user-unit',
  'detached',
] as const;

/** Where a tree came from. Much of this is named by the process itself, so it decides only where a policy asks for it. */
export interface Origin {
  kind: (typeof ORIGIN_KINDS)[number];
  /** "ssh login from 10.0.0.7", "tmux", "job 42". */
  label: string;
  /** The node has yet to say whether ssh or cron opened its session. */
  provisional?: true;
}

export interface Snooze extends InCluster {
  id: string;
  user: string;
  /** As `RogueGroup.command`. */
  command: string;
  /** Null for every node. */
  hosts: string[] | null;
  /** Wall-clock milliseconds. */
  until: number;
  operator: string;
  note: string;
}

export type ProtectionKind =
  | 'policy'
  | 'caution'
  | 'snooze'
  | 'login-node'
  | 'maintenance'
  | 'policy-mistake'
  | 'reprieve'
  | 'warning'
  | 'warned-tree'
  | 'unreached'
  | 'predates-allocation'
  | 'survived'
  | 'respawn'
  | 'escalation'
  | 'other-enforcer'
  | 'halted';

/** Why the gate keeps a rogue from some requests. */
export interface HeldBack {
  kind: ProtectionKind;
  /** From every request but an override; from bulk reaps and rules; or from rules alone. */
  from: 'all' | 'bulk' | 'rules';
  why: string;
}

/** Rogues of one owner on one node that are joined by parentage. */
export interface RogueTree extends InCluster {
  /** The root's identity. */
  id: string;
  host: string;
  root: ProcessView;
  /** The member that holds most. It names the tree and gives its evidence. */
  lead: ProcessView;
  processCount: number;
  /** Every member, parents first: what a reap is asked for. */
  ids: string[];
  holdings: Holdings;
  /** The jobs that it makes wait, by the node's findings: "job 42". */
  stalls?: string[] | undefined;
  /** Null if nothing tells. */
  origin: Origin | null;
  /** The node is not live, so this is its last known state and cannot be reaped. */
  stale: boolean;
  /** The console has no way to signal on this node. */
  viewOnly: boolean;
  /** The node may be a login node; it is kept out of bulk reaps until that is answered. */
  suggestedLoginNode: boolean;
  snooze: Snooze | null;
  /** The furthest-reaching protection of any member. */
  heldBack: HeldBack | null;
}

/** The trees of one user and command, across nodes. */
export interface RogueGroup extends InCluster {
  /** Stable for as long as the user runs the command. */
  key: string;
  user: string;
  /** The program, with its script where it is an interpreter: "python train.py". */
  command: string;
  treeCount: number;
  processCount: number;
  hostCount: number;
  /** Folded: "n[01-04,07]". */
  hosts: string;
  holdings: Holdings;
  stalls?: string[] | undefined;
  /** Of the oldest tree. */
  ageSeconds: number;
  /** The tree that holds most; the only one where `treeCount` is 1. */
  top: RogueTree;
}

export interface Inbox extends Page<RogueGroup> {
  treeCount: number;
  processCount: number;
  holdings: Holdings;
  /** Trees that match, but are snoozed. */
  snoozedTrees: number;
}

/** What one user runs on a node where they have a job, but outside it. It is not rogue. */
export interface OutsideJob extends InCluster {
  host: string;
  user: string;
  job: string | null;
  command: string;
  /** The process that holds most. */
  lead: ProcessView;
  processCount: number;
  holdings: Holdings;
}

const inboxFilter = {
  /** A search query. A tree is kept if any of its members matches. */
  query: z.string().max(1000).default(''),
  snoozed: z.enum(['hide', 'only', 'include']).default('hide'),
};

export const INBOX_SORTS = ['rank', 'cpu', 'memory', 'age', 'user'] as const;

export const roguesRoutes = {
  // `rank` puts those that stall a job first, then GPUs, then cores and memory.
  'rogues.inbox': route(
    'query',
    z.object({ ...inboxFilter, sort: z.enum(INBOX_SORTS).default('rank'), ...pageInput }),
  ).returns<Inbox>(),
  // The trees of one group, or of all without `group`, by rank.
  'rogues.trees': route(
    'query',
    z.object({ ...inboxFilter, group: z.string().optional(), ...pageInput }),
  ).returns<Page<RogueTree>>(),
  // Every rogue process that the gate keeps from some request, by id.
  'rogues.heldBack': route('query', z.object({})).returns<Record<string, HeldBack>>(),
  // Those that hold most first; an idle login is left out.
  'rogues.outsideJobs': route('query', z.object({})).returns<OutsideJob[]>(),
  'rogues.snoozes': route('query', z.object({})).returns<Snooze[]>(),
  // A snoozed tree stays rogue, but leaves the inbox, notifications and automatic reaping.
  'rogues.snooze': route(
    'action',
    z.object({
      user: z.string().min(1).max(256),
      command: z.string().max(1000),
      hosts: z.array(z.string().max(300)).min(1).max(100_000).nullable().default(null),
      seconds: z
        .number()
        .positive()
        .max(366 * 86_400),
      note: z.string().max(1000).default(''),
      // The trees of these processes are covered too, whatever they are running by now.
      ids: z.array(z.string().max(1000)).max(100_000).default([]),
    }),
  ).returns<Snooze>(),
  'rogues.unsnooze': route('action', z.object({ id: z.string() })).returns<null>(),
};

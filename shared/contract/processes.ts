import { z } from 'zod';
import type { ContainerView } from '../container';
import type { Holdings } from '../node';
import type { ProcessView } from '../process';
import type { Verdict } from '../verdict';
import { pageInput, type Page } from './page';
import type { Origin } from './rogues';
import { route } from './route';

const PROCESS_SORTS = ['pid', 'user', 'cpu', 'memory', 'time', 'age', 'verdict', 'command', 'host'] as const;
export type ProcessSort = (typeof PROCESS_SORTS)[number];

/** A process with all that descends from it. */
export interface SubtreeTotals {
  processCount: number;
  rogueCount: number;
  /** Null if no member has a rate yet. */
  cpuPercent: number | null;
  rssBytes: number;
}

export interface ProcessRow extends ProcessView {
  /** 0 for a root, and in a flat list. */
  depth: number;
  /** False in a flat list. */
  expandable: boolean;
  collapsed: boolean;
  /** False for an ancestor that is listed only to place a match. */
  matches: boolean;
  subtree: SubtreeTotals;
}

export interface ProcessRows extends Page<ProcessRow> {
  /** The row number of `locate`, or null if it is not listed. */
  located: number | null;
}

export interface ProcessDetail {
  process: ProcessView;
  executable: string | null;
  cgroup: string | null;
  container: ContainerView | null;
  origin: Origin | null;
  /** The process's group names, or numbers where they have none. */
  groups: string[];
  majorFaults: number | null;
  /** From the parent upwards. */
  ancestors: ProcessView[];
  subtree: SubtreeTotals;
  stale: boolean;
}

export interface UserSummary {
  user: string;
  hostCount: number;
  counts: Record<Verdict, number>;
  /** The Java processes among `counts`. */
  javaCounts: Record<Verdict, number>;
  holdings: Holdings;
  rogueHoldings: Holdings;
}

export interface NodeProcesses {
  host: string;
  /** By PID. */
  processes: ProcessView[];
  containers: ContainerView[];
}

const query = z.string().max(1000).default('');

export const processesRoutes = {
  // Null if the node has no frame. In a tree, siblings are sorted, and `cpu` and `memory` go by subtree totals.
  'processes.rows': route(
    'query',
    z.object({
      host: z.string(),
      layout: z.enum(['tree', 'flat']).default('tree'),
      sort: z.enum(PROCESS_SORTS).default('pid'),
      descending: z.boolean().default(false),
      query,
      kernelThreads: z.boolean().default(false),
      collapsed: z.array(z.string()).max(100_000).default([]),
      // An id, or `rogue` for the first of them.
      locate: z.string().optional(),
      ...pageInput,
    }),
  ).returns<ProcessRows | null>(),
  // The rogue and unknown processes of these nodes; or all of them; or those that match a query, of any verdict.
  'processes.list': route(
    'query',
    z.object({
      hosts: z.array(z.string().max(300)).max(1000),
      all: z.boolean().default(false),
      query: z.string().max(1000).optional(),
    }),
  ).returns<NodeProcesses[]>(),
  'processes.detail': route('query', z.object({ id: z.string() })).returns<ProcessDetail | null>(),
  // For one node, or the fleet without `host`. Users with rogues come first; those with only system processes are left out.
  'processes.users': route('query', z.object({ host: z.string().optional() })).returns<UserSummary[]>(),
  // A query that cannot be read fails as `bad-input`, with a message to show beside the field.
  'processes.search': route(
    'query',
    z.object({
      query,
      sort: z.enum(PROCESS_SORTS).default('cpu'),
      descending: z.boolean().default(true),
      ...pageInput,
    }),
  ).returns<Page<ProcessView> & { searched: number; hostCount: number }>(),
};

import type { Parsed } from '../../../shared/contract';
import type { Page } from '../../../shared/contract/page';
import type { Inbox, INBOX_SORTS, RogueGroup, RogueTree, Snooze } from '../../../shared/contract/rogues';
import { jobsStalledBy } from '../../../shared/finding';
import { foldHostList } from '../../../shared/hosts/hostlist';
import type { Holdings } from '../../../shared/node';
import { memoised } from '../../base/memoise';
import type { FleetNode } from '../../fleet/fleet';
import { unmaskedView } from '../../fleet/node-views';
import { compareKeys } from '../../fleet/search/process-order';
import { compileQuery } from '../../fleet/search/query';
import { compareHoldings, sumHoldings } from '../../fleet/trees/holdings';
import { rogueTreesOf, type ProcessTree } from '../../fleet/trees/rogue-trees';
import type { Process } from '../../node/model/snapshot';
import { heldBackBy, type Protection } from '../../rules/gate';

type Request = Omit<Parsed<'rogues.inbox'>, 'sort'>;

export interface InboxProtections {
  /** With the processes that each covers, those that last longest first. */
  snoozesOn(node: FleetNode): ReadonlyMap<Snooze, ReadonlySet<Process>>;
  on(node: FleetNode): (process: Process) => Protection[];
}

/** What a tree and a group of trees are both ranked by. */
interface Ranked {
  key: string;
  user: string;
  holdings: Holdings;
  /** Absent from an older service's groups. */
  stalls?: string[] | undefined;
  ageSeconds: number;
}

interface Entry extends ProcessTree, Ranked {
  node: FleetNode;
  snooze: Snooze | null;
  protectionsOf: (process: Process) => Protection[];
}

interface Group extends Ranked {
  top: Entry;
  entries: Entry[];
}

/** Ages come from frames taken at different moments, so they are too unsteady to break ties; names are not. */
function byRank(a: Ranked, b: Ranked): number {
  const harmOf = ({ stalls }: Ranked): number => Math.sign(stalls?.length ?? 0);
  return harmOf(b) - harmOf(a) || compareHoldings(a.holdings, b.holdings) || compareKeys(a.key, b.key);
}

const ORDERS: Record<(typeof INBOX_SORTS)[number], (a: Ranked, b: Ranked) => number> = {
  rank: byRank,
  cpu: (a, b) => b.holdings.cpuPercent - a.holdings.cpuPercent,
  memory: (a, b) => b.holdings.rssBytes - a.holdings.rssBytes,
  age: (a, b) => b.ageSeconds - a.ageSeconds,
  user: (a, b) => compareKeys(a.user, b.user),
};

export function inboxOrder(sort: keyof typeof ORDERS): (a: Ranked, b: Ranked) => number {
  return (a, b) => ORDERS[sort](a, b) || byRank(a, b);
}

/** The trees that match the query, snoozed or not, by rank; ties keep the order of nodes and PIDs. */
function entriesOf(nodes: Iterable<FleetNode>, protections: InboxProtections, text: string): Entry[] {
  const query = compileQuery(text);
  const entries: Entry[] = [];
  // Only for the rows that are shown.
  const protectionsOn = memoised((node: FleetNode) => protections.on(node));
  for (const node of nodes) {
    if (node.rogues.length === 0) continue;
    const matches = query(node);
    const { findings } = node.summary();
    const snoozes = [...protections.snoozesOn(node)];
    const protectionsOf = (process: Process): Protection[] => protectionsOn(node)(process);
    for (const tree of rogueTreesOf(node).sort((a, b) => a.root.pid - b.root.pid)) {
      if (!tree.members.some(matches)) continue;
      const { user, command, root } = tree;
      entries.push({
        ...tree,
        node,
        key: JSON.stringify([user, command]),
        ageSeconds: Math.max(0, (node.snapshot?.uptimeSeconds ?? 0) - root.startSeconds),
        stalls: jobsStalledBy(tree.members, findings),
        snooze: snoozes.find(([, members]) => members.has(root))?.[0] ?? null,
        protectionsOf,
      });
    }
  }
  return entries.sort(byRank);
}

function isShown({ snooze }: Entry, snoozed: Request['snoozed']): boolean {
  return snoozed === 'include' || (snoozed === 'only') === (snooze !== null);
}

function processCountOf(entries: readonly Entry[]): number {
  return entries.reduce((count, { members }) => count + members.length, 0);
}

function treeViewOf({
  node,
  root,
  lead,
  members,
  holdings,
  stalls,
  snooze,
  protectionsOf,
}: Entry): RogueTree {
  const { privilege, suggestedLoginNode } = node.summary();
  return {
    id: node.idOf(root),
    host: node.host.name,
    root: unmaskedView(node, root),
    lead: unmaskedView(node, lead),
    processCount: members.length,
    ids: members.map((member) => node.idOf(member)),
    holdings,
    stalls,
    origin: node.originOf(lead),
    stale: node.state !== 'live',
    viewOnly: privilege === 'none',
    suggestedLoginNode,
    snooze,
    heldBack: heldBackBy(members.flatMap(protectionsOf)),
  };
}

function groupsOf(ranked: readonly Entry[]): Group[] {
  const groups = new Map<string, Group>();
  for (const entry of ranked) {
    const { key, user, holdings, stalls = [], ageSeconds } = entry;
    const group = groups.get(key);
    if (!group) {
      groups.set(key, { key, user, holdings, stalls, ageSeconds, top: entry, entries: [entry] });
      continue;
    }
    group.entries.push(entry);
    group.holdings = sumHoldings([group.holdings, holdings]);
    if (stalls.length > 0) group.stalls = [...new Set([...(group.stalls ?? []), ...stalls])];
    group.ageSeconds = Math.max(group.ageSeconds, ageSeconds);
  }
  return [...groups.values()];
}

function groupViewOf({ top, entries, ...ranked }: Group): RogueGroup {
  const hosts = new Set(entries.map(({ node }) => node.host.name));
  return {
    ...ranked,
    command: top.command,
    treeCount: entries.length,
    processCount: processCountOf(entries),
    hostCount: hosts.size,
    hosts: foldHostList(hosts),
    top: treeViewOf(top),
  };
}

export function inboxOf(
  nodes: Iterable<FleetNode>,
  protections: InboxProtections,
  { query, snoozed, sort, offset, limit }: Parsed<'rogues.inbox'>,
): Inbox {
  const matching = entriesOf(nodes, protections, query);
  const shown = matching.filter((entry) => isShown(entry, snoozed));
  const groups = groupsOf(shown).sort(inboxOrder(sort));
  return {
    total: groups.length,
    offset,
    rows: groups.slice(offset, offset + limit).map(groupViewOf),
    treeCount: shown.length,
    processCount: processCountOf(shown),
    holdings: sumHoldings(groups.map(({ holdings }) => holdings)),
    snoozedTrees: matching.filter(({ snooze }) => snooze !== null).length,
  };
}

export function inboxTreesOf(
  nodes: Iterable<FleetNode>,
  protections: InboxProtections,
  { query, snoozed, group, offset, limit }: Request & { group?: string },
): Page<RogueTree> {
  const shown = entriesOf(nodes, protections, query).filter(
    (entry) => isShown(entry, snoozed) && (group === undefined || entry.key === group),
  );
  return { total: shown.length, offset, rows: shown.slice(offset, offset + limit).map(treeViewOf) };
}

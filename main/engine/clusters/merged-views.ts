import type { clusterRoutes, Input, Output } from '../../../shared/contract';
import { ENFORCEMENT_MODES } from '../../../shared/contract/enforcement';
import type { ClusterSummary, FleetSummary } from '../../../shared/contract/fleet';
import { MAX_PAGE, type Page } from '../../../shared/contract/page';
import type { ProcessSort } from '../../../shared/contract/processes';
import type { HandlersOf } from '../../../shared/contract/route';
import { qualified, splitQualified } from '../../../shared/in-cluster';
import { largestFirst } from '../../../shared/leftovers';
import { firstToEnd } from '../../../shared/limits';
import type { ProcessView } from '../../../shared/process';
import { emptyCounts, VERDICTS } from '../../../shared/verdict';
import { largestOutsideFirst } from '../../fleet/outside-jobs';
import { compareKeys, type SortKey } from '../../fleet/search/process-order';
import { compareHoldings, sumHoldings } from '../../fleet/trees/holdings';
import { inboxOrder } from '../../report/views/rogue-inbox';
import { type Answers, describeFailures, type FanOut } from './fan-out';
import { mergedNotices } from './merged-notices';
import { nameOf } from './member';

type Paged = 'rogues.inbox' | 'rogues.trees' | 'processes.search';
type Range = { offset: number; limit: number };

const LARGEST_PAGE = 10_000;
const MODES = ['undecided', 'searching', 'asking', 'none'] as const;

const PROCESS_KEYS: Record<ProcessSort, (view: ProcessView) => SortKey> = {
  pid: ({ pid }) => pid,
  user: ({ user }) => user,
  cpu: ({ cpuPercent }) => cpuPercent ?? -1,
  memory: ({ rssBytes }) => rssBytes,
  time: ({ cpuSeconds }) => cpuSeconds,
  age: ({ ageSeconds }) => ageSeconds,
  verdict: ({ verdict }) => VERDICTS.indexOf(verdict),
  command: ({ args }) => args,
  host: () => 0,
};

function sumOf<Part>(parts: readonly Part[], read: (part: Part) => number): number {
  return parts.reduce((sum, part) => sum + read(part), 0);
}

/** Each list keeps its own order, so pages neither overlap nor miss a row. An earlier list wins a tie. */
function mergedPage<Row>(
  pages: readonly Page<Row>[],
  { offset, limit }: Range,
  compare: (a: Row, b: Row) => number,
): Page<Row> {
  const lists = pages.map(({ rows }) => rows.toReversed());
  const rows: Row[] = [];
  while (rows.length < offset + limit) {
    const heads = lists.filter((list) => list.length > 0);
    if (heads.length === 0) break;
    const first = heads.reduce((best, list) =>
      compare(list.at(-1) as Row, best.at(-1) as Row) < 0 ? list : best,
    );
    rows.push(first.pop() as Row);
  }
  return { total: sumOf(pages, ({ total }) => total), offset, rows: rows.slice(offset) };
}

/** From each cluster, the rows that could be on or before the page. */
async function leadingRows<Name extends Paged>(
  all: FanOut,
  name: Name,
  { offset, limit, ...input }: Range,
  only?: string,
): Promise<Answers<Output<Name>>['answers']> {
  const pageFrom = (
    start: number,
    wanted: (cluster: string) => boolean,
  ): Promise<Answers<Output<Name>>['answers']> =>
    all.read(name, (member) =>
      wanted(nameOf(member))
        ? ({ ...input, offset: start, limit: Math.min(LARGEST_PAGE, offset + limit - start) } as Input<Name>)
        : null,
    );
  const answers = await pageFrom(0, (cluster) => cluster === (only ?? cluster));
  for (let start = LARGEST_PAGE; start < offset + limit; start += LARGEST_PAGE) {
    const longer = new Map(
      answers.flatMap(({ cluster, value }) => (value.total > start ? [[cluster, value]] : [])),
    );
    if (longer.size === 0) break;
    for (const { cluster, value } of await pageFrom(start, (each) => longer.has(each)))
      (longer.get(cluster)?.rows as unknown[] | undefined)?.push(...value.rows);
  }
  return answers;
}

function sumSummaries(clusters: ClusterSummary[]): FleetSummary {
  const parts = clusters.flatMap(({ summary }) => summary ?? []);
  const counts = emptyCounts();
  for (const verdict of VERDICTS) counts[verdict] = sumOf(parts, (part) => part.counts[verdict]);
  const inState = (state: keyof FleetSummary['states']): number =>
    sumOf(parts, ({ states }) => states[state]);
  return {
    nodeCount: sumOf(parts, ({ nodeCount }) => nodeCount),
    states: {
      connecting: inState('connecting'),
      live: inState('live'),
      stale: inState('stale'),
      offline: inState('offline'),
    },
    partlyVisible: sumOf(parts, ({ partlyVisible }) => partlyVisible),
    counts,
    undecided: sumOf(parts, ({ undecided }) => undecided),
    nodesWithRogues: sumOf(parts, ({ nodesWithRogues }) => nodesWithRogues),
    rogueHoldings: sumHoldings(parts.map(({ rogueHoldings }) => rogueHoldings)),
    schedulerMode:
      MODES.find((mode) => parts.some(({ schedulerMode }) => schedulerMode === mode)) ?? 'searching',
    schedulers: clusters.flatMap(({ name, summary }) =>
      (summary?.schedulers ?? []).map((status) => ({ ...status, label: `${status.label} of ${name}` })),
    ),
    exemptSelf: [...new Set(parts.flatMap(({ exemptSelf }) => exemptSelf))].sort(),
    intervalMs: Math.max(0, ...parts.map(({ intervalMs }) => intervalMs)),
    backgroundIntervalMs: Math.max(0, ...parts.map(({ backgroundIntervalMs }) => backgroundIntervalMs)),
    clusters,
  };
}

/** The routes that cover all clusters where a request names none. */
export function mergedViews(all: FanOut): Partial<HandlersOf<typeof clusterRoutes>> {
  return {
    'fleet.summary': async () => {
      const { answers, failures } = await all.ask('fleet.summary', () => ({}));
      return sumSummaries(
        all.members.map((member) => ({
          name: nameOf(member),
          simulated: member.describe().cluster.simulated,
          summary: answers.find(({ cluster }) => cluster === nameOf(member))?.value ?? null,
          error: failures.find(({ cluster }) => cluster === nameOf(member))?.message ?? null,
        })),
      );
    },
    'fleet.nodes': async () =>
      (await all.read('fleet.nodes', () => ({}))).flatMap(({ cluster, value }) =>
        value.map((node) => ({ cluster, ...node })),
      ),
    'fleet.wait': async (input) => {
      const { answers, failures } = await all.ask('fleet.wait', () => input);
      const gaps = answers.flatMap(({ cluster, value }) => value.gaps.map((gap) => `${cluster}: ${gap}`));
      return {
        timedOut: answers.some(({ value }) => value.timedOut),
        gaps: [...describeFailures(failures), ...gaps],
      };
    },
    'fleet.reconnect': () => all.ask('fleet.reconnect', () => ({})).then(() => null),
    'rogues.inbox': async (input) => {
      const inboxes = (await leadingRows(all, 'rogues.inbox', input)).map(({ cluster, value }) => ({
        ...value,
        rows: value.rows.map((group) => ({ cluster, ...group, key: qualified(cluster, group.key) })),
      }));
      return {
        ...mergedPage(inboxes, input, inboxOrder(input.sort)),
        treeCount: sumOf(inboxes, ({ treeCount }) => treeCount),
        processCount: sumOf(inboxes, ({ processCount }) => processCount),
        holdings: sumHoldings(inboxes.map(({ holdings }) => holdings)),
        snoozedTrees: sumOf(inboxes, ({ snoozedTrees }) => snoozedTrees),
      };
    },
    'rogues.trees': async (input) => {
      const { cluster, id: group } = input.group === undefined ? {} : splitQualified(input.group);
      const request = { ...input, group };
      const pages = (await leadingRows(all, 'rogues.trees', request, cluster)).map(({ value }) => value);
      return mergedPage(pages, input, (a, b) => compareHoldings(a.holdings, b.holdings));
    },
    'rogues.heldBack': async () =>
      Object.fromEntries(
        (await all.read('rogues.heldBack', () => ({}))).flatMap(({ cluster, value }) =>
          Object.entries(value).map(([id, heldBack]) => [qualified(cluster, id), heldBack]),
        ),
      ),
    'rogues.outsideJobs': async () =>
      (await all.read('rogues.outsideJobs', () => ({})))
        .flatMap(({ cluster, value }) =>
          value.map((work) => ({
            cluster,
            ...work,
            lead: { ...work.lead, id: qualified(cluster, work.lead.id) },
          })),
        )
        .sort(largestOutsideFirst),
    'rogues.snoozes': async () =>
      (await all.read('rogues.snoozes', () => ({}))).flatMap(({ cluster, value }) =>
        value.map((snooze) => ({ cluster, ...snooze, id: qualified(cluster, snooze.id) })),
      ),
    'processes.search': async (input) => {
      const found = (await leadingRows(all, 'processes.search', input)).map(({ value }) => value);
      const [keyOf, direction] = [PROCESS_KEYS[input.sort], input.descending ? -1 : 1];
      const inOrder = input.sort === 'host' && input.descending ? found.toReversed() : found;
      return {
        ...mergedPage(inOrder, input, (a, b) => direction * compareKeys(keyOf(a), keyOf(b))),
        searched: sumOf(found, ({ searched }) => searched),
        hostCount: sumOf(found, ({ hostCount }) => hostCount),
      };
    },
    'processes.detail': async ({ id }) => {
      const ids = all.idsByMember([id]);
      const [detail] = await all.read('processes.detail', (member) => {
        const [own] = ids.get(member) ?? [];
        return own === undefined ? null : { id: own };
      });
      if (!detail) throw new Error('Its cluster is out of reach');
      return detail.value;
    },
    'enforcement.status': async () => {
      const answers = await all.read('enforcement.status', () => ({}));
      const statuses = answers.map(({ value }) => value);
      const [breaker = null] = answers.flatMap(({ cluster, value }) =>
        value.breaker ? [{ ...value.breaker, cause: `${cluster}: ${value.breaker.cause}` }] : [],
      );
      return {
        mode: ENFORCEMENT_MODES.findLast((mode) => statuses.some((status) => status.mode === mode)) ?? 'off',
        rules: answers.flatMap(({ cluster, value }) => value.rules.map((rule) => ({ cluster, ...rule }))),
        service: null,
        wouldHalt: null,
        waitingFor: statuses.find(({ waitingFor }) => waitingFor !== null)?.waitingFor ?? null,
        enforcer: statuses.some(({ enforcer }) => enforcer),
        breaker,
        warnings: statuses.flatMap(({ warnings }) => warnings),
        reprieves: statuses.flatMap(({ reprieves }) => reprieves),
        paused: statuses.flatMap(({ paused }) => paused),
        respawns: statuses.flatMap(({ respawns }) => respawns),
        maintenance: statuses.flatMap(({ maintenance }) => maintenance),
      };
    },
    'leftovers.list': async (input) => {
      const answers = await all.read('leftovers.list', () => ({
        ...input,
        offset: 0,
        limit: Math.min(MAX_PAGE, input.offset + input.limit),
      }));
      const lists = answers.map(({ value }) => value);
      const lost = all.members.map(nameOf).filter((name) => !answers.some(({ cluster }) => cluster === name));
      return {
        ...mergedPage(lists, input, largestFirst),
        bytes: sumOf(lists, ({ bytes }) => bytes),
        reading: sumOf(lists, ({ reading }) => reading),
        gaps: [
          ...lost.map((name) => `${name}: out of reach`),
          ...answers.flatMap(({ cluster, value }) => value.gaps.map((gap) => `${cluster}: ${gap}`)),
        ],
      };
    },
    'limits.list': async (input) => {
      const answers = await all.read('limits.list', () => input);
      return {
        limits: answers.flatMap(({ value }) => value.limits).sort(firstToEnd),
        standings: answers.flatMap(({ cluster, value }) =>
          value.standings.map((each) => ({ cluster, ...each })),
        ),
        attended: answers.every(({ value }) => value.attended || value.limits.length === 0),
      };
    },
    ...mergedNotices(all),
    'policy.check': async () => {
      const checks = (await all.read('policy.check', () => ({}))).map(({ value }) => value);
      return {
        file: [...new Set(checks.map(({ file }) => file))].join(', '),
        entryCount: sumOf(checks, ({ entryCount }) => entryCount),
        nodeCount: sumOf(checks, ({ nodeCount }) => nodeCount),
        problems: checks.flatMap(({ problems }) => problems),
        unchecked: checks.flatMap(({ unchecked }) => unchecked),
      };
    },
  };
}

import type { Command } from 'commander';
import type { PausedProcess } from '../../../shared/contract/enforcement';
import type { HeldBack, OutsideJob } from '../../../shared/contract/rogues';
import { describeCoverage, isAllClear } from '../../../shared/coverage';
import { messageOf } from '../../../shared/errors';
import { plural } from '../../../shared/format';
import { describeHeldBack } from '../../../shared/held-back';
import { describeOutsideJob } from '../../../shared/outside-job';
import type { ProcessView } from '../../../shared/process';
import { EXIT } from '../exit-codes';
import { foldTrees } from '../fold-trees';
import { addFormatOptions, type FormatOptions } from '../format-options';
import { examples } from '../help';
import { type ListedNode, listProcesses } from '../list-processes';
import { once } from '../option-parsers';
import { print, printCsv, printJsonList, warn } from '../output';
import { PROCESS_CSV, PROCESS_TABLE, withClusterColumn } from '../process-columns';
import { protectionNotes } from '../protection-notes';
import { tableLines } from '../table';
import { addTargetOptions, type TargetOptions } from '../targets';
import { type Cluster, withCluster } from '../with-cluster';
import { warnAboutPolicy } from './policy';

const MOST_NOTICES = 5;

interface ScanOptions extends TargetOptions, FormatOptions {
  all?: true;
  where?: string;
  explain?: true;
}

async function* nodesAsJson(
  nodes: AsyncIterable<ListedNode>,
  heldBack: Record<string, HeldBack>,
): AsyncGenerator<object> {
  for await (const { summary, processes: views, containers } of nodes) {
    const { cluster, name, aliases, state, error, partlyVisible, suggestedLoginNode, groups } = summary;
    const processes = views.map((view) => ({ ...view, heldBack: heldBack[view.id] ?? null }));
    yield {
      cluster,
      name,
      aliases,
      state,
      error,
      partlyVisible,
      suggestedLoginNode,
      groups,
      processes,
      containers,
    };
  }
}

async function processesOf(nodes: AsyncIterable<ListedNode>): Promise<ProcessView[]> {
  const lists: ProcessView[][] = [];
  for await (const { processes } of nodes) lists.push(processes);
  return lists.flat();
}

/** The verdicts are worth having even if what protects them cannot be read. */
async function readProtections({ call }: Cluster): Promise<[Record<string, HeldBack>, PausedProcess[]]> {
  try {
    const [heldBack, status] = await Promise.all([
      call('rogues.heldBack', {}),
      call('enforcement.status', {}),
    ]);
    return [heldBack, status.paused];
  } catch (error) {
    warn(`snoozes, maintenance and warnings cannot be read: ${messageOf(error)}`);
    return [{}, []];
  }
}

function processLines(
  processes: ProcessView[],
  explain: boolean,
  heldBack: Record<string, HeldBack>,
): string[] {
  if (processes.length === 0) return [];
  const evidenceOf = ({ explanation, id }: ProcessView): string[] => {
    const held = heldBack[id];
    return [explanation, ...(held ? [describeHeldBack(held)] : []), id];
  };
  return [
    ...tableLines(processes, withClusterColumn(processes, PROCESS_TABLE), (view) =>
      explain ? evidenceOf(view) : [],
    ),
    '',
  ];
}

/** One example of each reason for `unknown`, since its evidence says what to mend. */
function doubtsAmong(processes: ProcessView[]): string[] {
  const doubted = processes.filter(({ verdict, reason }) => verdict === 'unknown' && reason !== 'too-young');
  const byReason = new Map(doubted.toReversed().map((view) => [view.reason, view]));
  return [...byReason.values()].map(({ reason, explanation }) => `Unknown (${reason}): ${explanation}`);
}

function noticesOf(outsideJobs: readonly OutsideJob[]): string[] {
  const more = outsideJobs.length - MOST_NOTICES;
  return [
    ...outsideJobs.slice(0, MOST_NOTICES).map((work) => `Notice: ${describeOutsideJob(work)}`),
    ...(more > 0 ? [`Notice: ${more} more like these; --where flag:outside-job-limits lists them`] : []),
  ];
}

async function scan(options: ScanOptions): Promise<void> {
  const { where: query, all = false, explain = false } = options;
  await withCluster(options, async (cluster) => {
    const { simulated, clusters, read, call } = cluster;
    // A query that cannot be read fails before any node is waited for.
    if (query !== undefined) await call('processes.search', { query, limit: 0 });
    const readInFull = await read();
    const policyProblems = await warnAboutPolicy(cluster);
    const [heldBack, paused] = await readProtections(cluster);
    const [summary, nodes] = await Promise.all([call('fleet.summary', {}), call('fleet.nodes', {})]);
    for (const note of protectionNotes(nodes, heldBack, paused)) warn(note);
    // An older service does not have this route.
    const outsideJobs = await call('rogues.outsideJobs', {}).catch(() => null);
    const listed = listProcesses(cluster, nodes, { query, all });
    if (options.json) {
      await printJsonList('nodes', nodesAsJson(listed, heldBack), {
        simulated,
        clusters: summary.clusters?.map(({ summary: _, ...rest }) => rest),
        schedulers: summary.schedulers,
        policyProblems,
        outsideJobs,
      });
    } else if (options.csv) {
      await printCsv(await processesOf(listed), {
        ...(clusters && { cluster: (row) => row.cluster ?? '' }),
        ...PROCESS_CSV,
      });
    } else {
      const processes = await processesOf(listed);
      const matched = query === undefined ? [] : [`The query matches ${plural(processes.length, 'process')}`];
      const folds = process.stdout.isTTY && !all && !explain && query === undefined;
      // Trees come with their protections, which may not be readable.
      const rows = folds ? await foldTrees(cluster, processes).catch(() => processes) : processes;
      print([
        ...processLines(rows, explain, heldBack),
        ...doubtsAmong(processes),
        ...noticesOf(outsideJobs ?? []),
        ...matched,
        describeCoverage(summary),
      ]);
    }

    if (summary.counts.rogue > 0) process.exitCode = EXIT.found;
    else if (!readInFull || !isAllClear(summary)) process.exitCode = EXIT.incomplete;
  });
}

const EXIT_CODES = `
Exit codes: 0 all clear, 1 rogues found, 2 bad usage or file, 3 no rogue found
but the answer is incomplete. They cover every process, whatever is listed.`;

export function registerScan(program: Command): void {
  const command = program.command('scan').description('list the rogue and unknown processes, once');
  addFormatOptions(addTargetOptions(command))
    .option('--all', 'list every process')
    .option('--where <query>', 'list the processes that match, of any verdict', once)
    .option('--explain', "add each process's evidence, what protects it, and its id")
    .addHelpText('after', EXIT_CODES)
    .addHelpText(
      'after',
      examples(
        ['scan -i /etc/slurm/slurm.conf', 'Find the rogues of a Slurm cluster'],
        ["scan -w 'gpu[01-08]' --explain", 'Say why each is one'],
        ["scan --demo --where 'verdict:rogue cpu>50' --csv", 'Export the busy ones of a simulated cluster'],
      ),
    )
    .action(scan);
}

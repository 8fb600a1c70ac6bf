import type { Command } from 'commander';
import type { FleetNode } from '../../../main/fleet/fleet';
import type { Query } from '../../../main/fleet/search/query';
import type { HeldBack } from '../../../shared/contract/rogues';
import { describeCoverage } from '../../../shared/coverage';
import { messageOf } from '../../../shared/errors';
import { plural } from '../../../shared/format';
import { describeHeldBack } from '../../../shared/held-back';
import type { ProcessView } from '../../../shared/process';
import { EXIT } from '../exit-codes';
import { addFormatOptions, type FormatOptions } from '../format-options';
import { examples } from '../help';
import { once } from '../option-parsers';
import { print, printCsv, printJsonList, warn } from '../output';
import { PROCESS_CSV, PROCESS_TABLE } from '../process-columns';
import { protectionNotes } from '../protection-notes';
import { tableLines } from '../table';
import { addTargetOptions, type TargetOptions } from '../targets';
import { withCluster } from '../with-cluster';
import { warnAboutPolicy } from './policy';

interface ScanOptions extends TargetOptions, FormatOptions {
  all?: true;
  where?: string;
  explain?: true;
}

function processesOn(node: FleetNode, query: Query | null, all: boolean): ProcessView[] {
  const matches = query?.(node);
  return [...node.judgements]
    .filter(
      ([process, { verdict }]) => matches?.(process) ?? (all || verdict === 'rogue' || verdict === 'unknown'),
    )
    .map(([process]) => node.view(process))
    .sort((a, b) => a.pid - b.pid);
}

function nodeJson(node: FleetNode, views: ProcessView[], heldBack: Record<string, HeldBack>): object {
  const { name, aliases, state, error, partlyVisible, suggestedLoginNode, groups } = node.summary();
  const processes = views.map((view) => ({ ...view, heldBack: heldBack[view.id] ?? null }));
  const containers = [...(node.snapshot?.containers.values() ?? [])];
  return { name, aliases, state, error, partlyVisible, suggestedLoginNode, groups, processes, containers };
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
  return [...tableLines(processes, PROCESS_TABLE, (view) => (explain ? evidenceOf(view) : [])), ''];
}

/** One example of each reason for `unknown`, since its evidence says what to mend. */
function doubtsAmong(processes: ProcessView[]): string[] {
  const doubted = processes.filter(({ verdict, reason }) => verdict === 'unknown' && reason !== 'too-young');
  const byReason = new Map(doubted.toReversed().map((view) => [view.reason, view]));
  return [...byReason.values()].map(({ reason, explanation }) => `Unknown (${reason}): ${explanation}`);
}

async function scan(options: ScanOptions): Promise<void> {
  const { where, all = false, explain = false } = options;
  const query =
    where === undefined ? null : (await import('../../../main/fleet/search/query')).compileQuery(where);
  await withCluster(options, async ({ fleet, simulated, read, call }) => {
    const readInFull = await read();
    const summary = await call('fleet.summary', {});
    const policyProblems = await warnAboutPolicy({ call });
    const nodes = [...fleet.nodes.values()];
    // The verdicts are worth having even if what protects them cannot be read.
    const [heldBack, paused] = await Promise.all([
      call('rogues.heldBack', {}),
      call('enforcement.status', {}),
    ]).then(
      ([held, status]) => [held, status.paused] as const,
      (error: unknown) => {
        warn(`snoozes, maintenance and warnings cannot be read: ${messageOf(error)}`);
        return [{}, []] as const;
      },
    );
    for (const note of protectionNotes(nodes, heldBack, paused)) warn(note);
    const listed = (node: FleetNode): ProcessView[] => processesOn(node, query, all);

    if (options.json) {
      printJsonList('nodes', nodes, (node) => nodeJson(node, listed(node), heldBack), {
        simulated,
        schedulers: summary.schedulers,
        policyProblems,
      });
    } else if (options.csv) {
      await printCsv(nodes.flatMap(listed), PROCESS_CSV);
    } else {
      const processes = nodes.flatMap(listed);
      const matched = query ? [`The query matches ${plural(processes.length, 'process')}`] : [];
      print([
        ...processLines(processes, explain, heldBack),
        ...doubtsAmong(processes),
        ...matched,
        describeCoverage(summary),
      ]);
    }

    if (summary.counts.rogue > 0) process.exitCode = EXIT.found;
    else if (!readInFull || summary.undecided > 0) process.exitCode = EXIT.incomplete;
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

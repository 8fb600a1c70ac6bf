import { randomUUID } from 'node:crypto';
import { InvalidArgumentError, type Command } from 'commander';
import { foldHostList } from '../../../main/inventory/hostlist';
import type { Outcome, ReapPlan, ReapReport, ReapResult, Selection } from '../../../shared/contract/reap';
import { InputError } from '../../../shared/errors';
import { formatDateTime } from '../../../shared/format';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { secondsBetween } from '../option-parsers';
import { print, printJson, warn } from '../output';
import { addRequestOptions, requestOf, type Request, type RequestOptions } from '../reap-request';
import { describePlan, planLines, resultLines, tally } from '../reap-text';
import { addTargetOptions, type TargetOptions } from '../targets';
import { canAsk, confirm } from '../terminal';
import { withCluster, type Cluster } from '../with-cluster';

interface ReapOptions extends TargetOptions, RequestOptions {
  warn?: number;
  requestId?: string;
  dryRun?: true;
  yes?: true;
  json?: true;
}

type Report = Pick<ReapReport, 'results'> & Partial<ReapReport>;

const FAILURES: Outcome[] = ['denied', 'survived', 'unconfirmed'];
const WEEK_SECONDS = 604_800;

function printPlan(plan: ReapPlan, request: Request, options: ReapOptions): void {
  const planned = plan.targets.map((target) => ({ ...target, outcome: 'planned' }));
  if (options.json) printJson({ dryRun: true, results: [...planned, ...plan.skipped] });
  else print([...planLines(plan), `Dry run: would ${describePlan(plan, request.action, options.warn)}`]);
}

async function run({ call }: Cluster, request: Request, options: ReapOptions): Promise<ReapReport> {
  const requestId = options.requestId ?? randomUUID();
  const report = await call('reap.run', { ...request, requestId, warnSeconds: options.warn });
  if (report.repeated) warn(`request ${requestId} was made before; these are its outcomes`);
  if (!report.results.some(({ outcome }) => outcome === 'warned')) return report;
  warn(`the owners are warned; waiting until ${formatDateTime(report.deadline)} (request ${requestId})`);
  return call('reap.await', { requestId });
}

/** Null if the operator declines. Rogues that appear while the question stands are not part of the answer. */
async function runConfirmed(
  cluster: Cluster,
  request: Request,
  options: ReapOptions,
): Promise<Report | null> {
  const plan = await cluster.call('reap.plan', request);
  if (plan.targets.length === 0) return { results: plan.skipped };
  if (!(await confirm(planLines(plan), `Really ${describePlan(plan, request.action, options.warn)}?`)))
    return null;
  if (request.selection.kind === 'ids') return run(cluster, request, options);
  const selection: Selection = { kind: 'ids', ids: plan.targets.map(({ id }) => id), override: false };
  const report = await run(cluster, { ...request, selection }, options);
  const reported = new Set(report.results.map(({ id }) => id));
  return { ...report, results: [...report.results, ...plan.skipped.filter(({ id }) => !reported.has(id))] };
}

/** Sparing a descendant or a snoozed rogue is as it should be; sparing a process that was named is a refusal. */
function exitCodeOf(results: readonly ReapResult[], selection: Selection, readInFull: boolean): number {
  const named = new Set(selection.kind === 'ids' ? selection.ids : []);
  if (
    results.some(({ id, outcome }) => FAILURES.includes(outcome) || (outcome === 'spared' && named.has(id)))
  )
    return EXIT.found;
  return selection.kind === 'rogues' && !readInFull ? EXIT.incomplete : EXIT.clear;
}

async function reap(options: ReapOptions): Promise<void> {
  const request = await requestOf(options);
  // A read-only engine refuses the request and records that, so there is nothing to confirm.
  const asks = !options.dryRun && !options.yes && !options.readOnly;
  if (asks && !canAsk())
    throw new InputError('no terminal to confirm on; look with --dry-run, then add --yes');

  await withCluster(options, async (cluster) => {
    const readInFull = await cluster.read();
    if (options.dryRun) {
      const plan = await cluster.call('reap.plan', request);
      printPlan(plan, request, options);
      process.exitCode = exitCodeOf(plan.skipped, request.selection, readInFull);
      return;
    }
    const report = await (asks ? runConfirmed : run)(cluster, request, options);
    if (report === null) {
      warn('nothing was signalled');
      process.exitCode = EXIT.found;
      return;
    }
    if (options.json) printJson(report);
    else print([...resultLines(report.results), tally(report.results)]);
    if (report.drainable?.length)
      warn(`a process survived KILL; consider draining ${foldHostList(report.drainable)}`);
    process.exitCode = exitCodeOf(report.results, request.selection, readInFull);
  });
}

function requestId(text: string): string {
  if (/^[\w.:-]{1,100}$/.test(text)) return text;
  throw new InvalidArgumentError('Use up to 100 letters, digits and any of . : _ -');
}

const EXIT_CODES = `
Exit codes: 0 done, 1 a target was refused or remains, 2 bad usage or file,
3 done on the nodes that could be read.`;

export function registerReap(program: Command): void {
  const command = program.command('reap').description('judge rogues again, end them, and record it');
  addTargetOptions(command)
    .option(
      '--warn <time>',
      'tell the owners, wait this long, then act on what is still rogue',
      secondsBetween(1, WEEK_SECONDS),
    )
    .option('--request-id <id>', 'a repeat with the same id signals nothing', requestId)
    .option('--dry-run', 'show what would be done')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print JSON');
  addRequestOptions(command)
    .usage('TARGETS (--id ID ... | --user NAME | --all-rogues | ...) [options]')
    .addHelpText('after', EXIT_CODES)
    .addHelpText(
      'after',
      examples(
        ['reap -i hosts --all-rogues --dry-run', 'See what would go'],
        ['reap -i hosts --user u2001 --warn 10m', "End a user's rogues after ten minutes' notice"],
        ['reap --local --job 4242 --yes --json', 'Clear up after a job, from a script'],
        ["reap -i hosts --where 'cpu>50' --renice 19", 'Make the busy ones give way'],
      ),
    )
    .action(reap);
}

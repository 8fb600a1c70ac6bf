import { InvalidArgumentError, type Command } from 'commander';
import type { EpilogReport, EpilogRequest } from '../../../shared/contract/epilog';
import { InputError, messageOf } from '../../../shared/errors';
import type { ServiceOptions } from '../call-epilog';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { once, secondsBetween } from '../option-parsers';
import { print, printJson, warn } from '../output';
import { resultLines, tally } from '../reap-text';

interface EpilogOptions extends ServiceOptions {
  job: string;
  nodes?: string;
  strict?: true;
  json?: true;
}

const STRICT_CODES = { clean: EXIT.clear, remains: EXIT.found, incomplete: EXIT.incomplete };

function jobId(text: string, earlier?: string): string {
  if (/^[\w+]{1,100}$/.test(once(text, earlier))) return text;
  throw new InvalidArgumentError('Give a Slurm job id, such as 4242, 42_7 or 42+1.');
}

/** A shell inside some job has these variables too, so they count only in this job's epilog. */
function requestOf({ job, nodes }: EpilogOptions): Omit<EpilogRequest, 'seconds'> {
  const { SLURM_SCRIPT_CONTEXT, SLURM_JOB_ID, SLURM_JOB_NODELIST, SLURM_JOB_UID = '' } = process.env;
  if (!SLURM_SCRIPT_CONTEXT?.startsWith('epilog') || SLURM_JOB_ID !== job) return { job, nodes };
  const uid = /^\d+$/.test(SLURM_JOB_UID) ? Number(SLURM_JOB_UID) : undefined;
  return { job, nodes: nodes ?? (SLURM_JOB_NODELIST || undefined), uid };
}

function linesOf({ job, status, results, drained }: EpilogReport): string[] {
  const words = { clean: 'clean', remains: 'not clean', incomplete: 'not known to be clean' };
  const done = [...(results.length > 0 ? [tally(results)] : []), ...drained.map((host) => `${host} drained`)];
  return [...resultLines(results), [`Job ${job}: ${words[status]}`, ...done].join('; ')];
}

async function epilog(options: EpilogOptions): Promise<void> {
  if (options.tokenFile !== undefined && options.service === undefined)
    throw new InputError('--token-file needs --service');
  const { callEpilog } = await import('../call-epilog');
  const report = await callEpilog(requestOf(options), options).catch((error: unknown): EpilogReport => {
    if (error instanceof InputError) throw error;
    return { job: options.job, status: 'incomplete', results: [], drained: [], gaps: [messageOf(error)] };
  });
  for (const gap of report.gaps) warn(gap);
  if (options.json) printJson(report);
  else print(linesOf(report));
  if (options.strict) process.exitCode = STRICT_CODES[report.status];
}

const EXIT_CODES = `
Exit codes: 0 whatever came of it, so that no job or node fails; 2 bad usage.
With --strict: 0 clean, 1 something remains, 3 not known to be clean.`;

export function registerEpilog(program: Command): void {
  program
    .command('epilog')
    .description('have the running `serve` reap what an ended Slurm job left on its nodes')
    .usage('--job ID [options]')
    .requiredOption('--job <id>', 'the job; nothing is reaped unless Slurm says that it has ended', jobId)
    .option('--nodes <list>', 'its nodes (default: $SLURM_JOB_NODELIST in its epilog, else ask Slurm)', once)
    .option('--timeout <time>', 'return by then; the service goes on', secondsBetween(1, 3600), 60)
    .option('--cluster <name>', 'where several are served (default: $SLURM_CLUSTER_NAME)', once)
    .option('--service <url>', 'the service (default: the one announced on this host)', once)
    .option('--token-file <file>', 'with --service: the file that holds its token', once)
    .option('--strict', 'tell the outcome in the exit code')
    .option('--json', 'print JSON')
    .addHelpText('after', EXIT_CODES)
    .addHelpText(
      'after',
      examples(
        ['epilog --job "$SLURM_JOB_ID"', "In Slurm's EpilogSlurmctld"],
        ['epilog --job 4242 --strict', 'By hand, for a job that has just ended'],
      ),
    )
    .action(epilog);
}

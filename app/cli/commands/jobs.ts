import { Option, type Command } from 'commander';
import type { JobRow } from '../../../shared/contract/dashboard';
import type { EndedJob } from '../../../shared/contract/history';
import { MAX_PAGE, type Page } from '../../../shared/contract/page';
import { InputError } from '../../../shared/errors';
import type { Columns } from '../../../shared/export';
import {
  formatBytes,
  formatCount,
  formatDateTime,
  formatDecimal,
  formatDuration,
  NOT_MEASURED,
  plural,
} from '../../../shared/format';
import { EXIT } from '../exit-codes';
import { addFormatOptions, type FormatOptions } from '../format-options';
import { examples } from '../help';
import { integerBetween, moment, once } from '../option-parsers';
import { print, printCsv, printJsonList, warn } from '../output';
import { type Column, fieldColumns, tableLines } from '../table';
import { addTargetOptions, type TargetOptions } from '../targets';
import { askEach, type Cluster, withCluster } from '../with-cluster';

interface JobsOptions extends TargetOptions, FormatOptions {
  running?: true;
  ended?: true;
  idle?: true;
  since?: number;
  user?: string;
  filter?: string;
  limit?: number;
}

type Row = (JobRow | EndedJob) & { cluster?: string; phase: JobRow['phase'] };
type Lists = Record<'running' | 'ended', Page<Row> | null>;

const TABLE_ROWS = 25;

function against(used: number | null, granted: number | null, format = formatDecimal): string {
  return `${format(used)} / ${Number.isInteger(granted) && format === formatDecimal ? formatCount(granted) : format(granted)}`;
}

function columnsOf(isEnded: boolean, withCluster: boolean): Column<Row>[] {
  const right = (heading: string, text: (row: Row) => string): Column<Row> => ({
    heading,
    text,
    alignRight: true,
  });
  return [
    ...(withCluster ? [{ heading: 'CLUSTER', text: (row: Row) => row.cluster ?? '' }] : []),
    { heading: 'JOB', text: (row) => row.id },
    { heading: 'STATUS', text: (row) => row.flags.join() || row.state.toLowerCase() },
    { heading: 'USER', text: (row) => row.user },
    { heading: 'ACCOUNT', text: (row) => row.account ?? NOT_MEASURED },
    ...(isEnded ? [{ heading: 'ENDED', text: (row: Row) => formatDateTime(row.endedAt).slice(5, 16) }] : []),
    right('TIME', (row) => formatDuration(row.elapsedSeconds)),
    ...(isEnded
      ? [right('WATCHED', (row) => formatDuration('watchedSeconds' in row ? row.watchedSeconds : null))]
      : []),
    right('CORES', (row) => against(row.usedCores, row.allocated.cores)),
    right('PEAK MEMORY', (row) => against(row.peakBytes ?? null, row.allocated.memoryBytes, formatBytes)),
    right('GPUS', (row) => (row.allocated.gpus ? against(row.usedGpus ?? null, row.allocated.gpus) : '')),
    { heading: 'NAME', text: (row) => row.name },
  ];
}

const timeOf = (at: number | null): string | null => (at === null ? null : new Date(at).toISOString());

const CSV: Columns<Row> = {
  cluster: (row) => row.cluster ?? null,
  ...fieldColumns(['id', 'phase', 'state', 'name', 'user', 'account', 'queue', 'hosts', 'elapsedSeconds']),
  started: (row) => timeOf(row.startedAt),
  ended: (row) => timeOf(row.endedAt),
  watchedSeconds: (row) => ('watchedSeconds' in row ? row.watchedSeconds : null),
  allocatedCores: (row) => row.allocated.cores,
  allocatedBytes: (row) => row.allocated.memoryBytes,
  allocatedGpus: (row) => row.allocated.gpus,
  ...fieldColumns(['usedCores', 'peakBytes', 'usedGpus']),
  flags: (row) => row.flags.join(' '),
};

async function listsOf({ call }: Cluster, cluster: string | undefined, options: JobsOptions): Promise<Lists> {
  const { user, since, idle, limit = options.json || options.csv ? MAX_PAGE : TABLE_ROWS } = options;
  const query = {
    cluster,
    user,
    filter: `${options.filter ?? ''} ${idle ? 'idle' : ''}`,
    limit: idle ? MAX_PAGE : limit,
  };
  const rowsOf = (page: Page<JobRow | EndedJob>, phase: Row['phase']): Page<Row> => {
    // The filter also finds the word in a job's name.
    const rows = page.rows.filter(({ flags }) => !idle || flags.some((flag) => flag.startsWith('idle')));
    const total = idle ? rows.length : page.total;
    return { ...page, total, rows: rows.slice(0, limit).map((row) => ({ cluster, ...row, phase })) };
  };
  const rangeMs = since === undefined ? undefined : Math.max(1000, Date.now() - since);
  return {
    running: options.ended ? null : rowsOf(await call('dashboard.jobs', query), 'live'),
    ended: options.running ? null : rowsOf(await call('history.jobs', { ...query, rangeMs }), 'ended'),
  };
}

function listLines(pages: Page<Row>[], isEnded: boolean): string[] {
  if (pages.length === 0) return [];
  const rows = pages.flatMap((page) => page.rows);
  const total = pages.reduce((sum, page) => sum + page.total, 0);
  const jobs = plural(total, isEnded ? 'ended job' : 'running job');
  if (rows.length === 0) return ['', jobs];
  const what = isEnded
    ? 'cores and GPUs are means over the watched time'
    : 'cores and GPUs as they are used now';
  return [
    '',
    `${jobs}; ${what}`,
    ...tableLines(rows, columnsOf(isEnded, rows[0]?.cluster !== undefined)),
    ...(total > rows.length ? [`${formatCount(total - rows.length)} more; raise --limit to see them`] : []),
  ];
}

async function showJobs(options: JobsOptions): Promise<void> {
  if (options.since !== undefined && options.since > Date.now())
    throw new InputError('--since must be in the past');
  await withCluster(options, async (opened) => {
    const isWhole = await opened.read();
    const answers = await askEach(opened, (cluster) => listsOf(opened, cluster, options));
    const pagesOf = (list: keyof Lists): Page<Row>[] => answers.flatMap(({ value }) => value?.[list] ?? []);
    const rows = [...pagesOf('running'), ...pagesOf('ended')].flatMap((page) => page.rows);
    const complete = isWhole && answers.every(({ value }) => value !== null);
    if (options.json) await printJsonList('jobs', rows, { simulated: opened.simulated, complete });
    else if (options.csv) await printCsv(rows, CSV);
    else print([...listLines(pagesOf('running'), false), ...listLines(pagesOf('ended'), true)].slice(1));
    if (rows.length === 0 && (await opened.call('fleet.summary', {})).schedulerMode !== 'asking')
      warn('no scheduler is being asked, so there are no jobs to list');
    else if (rows.some((row) => 'watchedSeconds' in row && row.peakBytes === null) && !options.json)
      warn("a dash was not measured: an ended job's use is kept while the console, watch or serve runs");
    if (!complete) process.exitCode = EXIT.incomplete;
  });
}

export function registerJobs(program: Command): void {
  const command = program
    .command('jobs')
    .description('show what running and ended jobs use, against their allocation');
  addFormatOptions(addTargetOptions(command))
    .addOption(new Option('--running', 'only running jobs').conflicts(['ended', 'since']))
    .option('--ended', 'only ended jobs')
    .option('--idle', 'only jobs with idle cores or GPUs')
    .option('--since <when>', 'of ended jobs, those since a date, or a time ago', moment('start'))
    .option('--user <name>', "only this user's", once)
    .option('--filter <words>', "words in a job's id, name, account, queue, state or nodes", once)
    .option(
      '--limit <count>',
      `rows in each list (default: ${TABLE_ROWS} in a table, else all)`,
      integerBetween(1, MAX_PAGE),
    )
    .addHelpText(
      'after',
      examples(
        ['jobs --demo', 'Try it on a simulated cluster'],
        ['jobs -i hosts --idle', 'Who holds cores or GPUs and does not use them'],
        ['jobs -i hosts --ended --user u2001 --since 1d --csv', "One user's jobs of the past day"],
      ),
    )
    .action(showJobs);
}

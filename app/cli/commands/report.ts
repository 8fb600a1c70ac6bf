import { readdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { Option, type Command } from 'commander';
import type { Waste, WasteReport } from '../../../shared/contract/history';
import { InputError, messageOf } from '../../../shared/errors';
import { formatCount, formatDateTime, formatDecimal, formatDuration, plural } from '../../../shared/format';
import { EXIT } from '../exit-codes';
import { addFormatOptions, type FormatOptions } from '../format-options';
import { examples } from '../help';
import { moment } from '../option-parsers';
import { print, printCsv, printJson, warn } from '../output';
import { fieldColumns, tableLines, type Column } from '../table';
import { addTargetOptions, clusterRequestOf, hasTargets, type TargetOptions } from '../targets';
import { withCluster } from '../with-cluster';

interface ReportOptions extends TargetOptions, FormatOptions {
  since: number;
  until?: number;
}

type ClusterReport = WasteReport & { cluster: string };
type Row = Waste & { cluster: string; by: 'user' | 'node'; name: string };

/** A little is not nothing. */
function formatHours(hours: number): string {
  return hours > 0 && hours < 0.05 ? '<0.1' : formatDecimal(hours);
}

const FIGURES: Column<Waste>[] = [
  { heading: 'ROGUES', text: (row) => formatCount(row.rogues), alignRight: true },
  { heading: 'CORE-HOURS', text: (row) => formatHours(row.coreHours), alignRight: true },
  { heading: 'GIB-HOURS', text: (row) => formatHours(row.memoryGibHours), alignRight: true },
  { heading: 'GPU-HOURS', text: (row) => formatHours(row.gpuHours), alignRight: true },
];

function rowsOf({ cluster, users, nodes }: ClusterReport): Row[] {
  return [
    ...users.map((waste): Row => ({ ...waste, cluster, by: 'user', name: waste.user })),
    ...nodes.map((waste): Row => ({ ...waste, cluster, by: 'node', name: waste.node })),
  ];
}

function reportLines(report: ClusterReport): string[] {
  const { cluster, since, until, watchedSeconds, unjudgedSeconds, total } = report;
  const table = (by: Row['by']): string[] => {
    const rows = rowsOf(report).filter((row) => row.by === by);
    return [
      '',
      ...tableLines<Row>(rows, [{ heading: by.toUpperCase(), text: (row) => row.name }, ...FIGURES]),
    ];
  };
  return [
    `${cluster}, ${formatDateTime(since)} to ${formatDateTime(until)}, watched for ${formatDuration(watchedSeconds)}`,
    ...(unjudgedSeconds >= 60
      ? [`For another ${formatDuration(unjudgedSeconds)}, verdicts could not be given`]
      : []),
    `${plural(total.rogues, 'rogue')} held ${formatHours(total.coreHours)} core-hours`,
    ...(total.rogues === 0 ? [] : [...table('user'), ...table('node')]),
  ];
}

/** The cluster that the options name, or else every real one that has a history. */
async function readReports(options: ReportOptions, until: number): Promise<ClusterReport[]> {
  const [{ readWaste }, { historyPath }, { ClusterList }, { loadSite }, { defaultHome }] = await Promise.all([
    import('../../../main/report/history/read-waste'),
    import('../../../main/report/history/store/history-file'),
    import('../../../main/engine/cluster-list'),
    import('../../../main/config/site/site-file'),
    import('../../../main/config/site/home'),
  ]);
  const home = defaultHome();
  const list = new ClusterList(home, await loadSite(home));
  for (const message of list.unreadable) warn(message);
  const recorded = async (): Promise<{ id: string; name: string }[]> => {
    const files = await readdir(dirname(historyPath(home, 'any'))).catch(() => []);
    const ids = files
      .filter((file) => file.endsWith('.db') && !file.startsWith('demo-'))
      .map((file) => basename(file, '.db'));
    return ids.map((id) => ({ id, name: list.nameOf(id) }));
  };
  const named = hasTargets(options) ? list.resolve(clusterRequestOf(options)) : null;
  const services = (named ? [named] : options.allClusters ? list.named : []).filter(
    ({ spec }) => spec.targets.kind === 'service',
  );
  const own = (named ? list.withTargetsOf(named) : await recorded()).map(({ id, name }) => ({
    cluster: name,
    ...readWaste(home, id, options.since, until),
  }));
  for (const { id, name } of services) {
    await withCluster(
      { cluster: id },
      async ({ call }) => {
        own.push({
          cluster: name,
          ...(await call('history.waste', { until, rangeMs: until - options.since })),
        });
      },
      name,
    ).catch((error: unknown) => {
      warn(`${name}: ${messageOf(error)}`);
      process.exitCode = EXIT.incomplete;
    });
  }
  return own.filter((report) => report.watchedSeconds > 0 || report.total.rogues > 0);
}

async function showReport(options: ReportOptions): Promise<void> {
  const { until = Date.now() } = options;
  if (until <= options.since) throw new InputError('--since must be before --until, and in the past');
  const reports = await readReports(options, until);
  if (options.json) printJson({ reports });
  else if (options.csv)
    await printCsv(
      reports.flatMap(rowsOf),
      fieldColumns(['cluster', 'by', 'name', 'rogues', 'coreHours', 'memoryGibHours', 'gpuHours']),
    );
  else if (reports.length > 0) print(reports.flatMap((report) => ['', ...reportLines(report)]).slice(1));
  if (reports.length > 0) return;
  warn('nothing was recorded in that period; history is kept while the console, watch or serve runs');
  process.exitCode = EXIT.incomplete;
}

export function registerReport(program: Command): void {
  const command = program
    .command('report')
    .description('show what rogues wasted, by user and node, from history');
  const since = moment('start');
  addFormatOptions(addTargetOptions(command))
    .usage('[TARGETS] [options]')
    .addOption(
      new Option('--since <when>', 'a date, or a time ago').argParser(since).default(since('7d'), '7d'),
    )
    .option('--until <when>', 'likewise (default: now)', moment('end'))
    .addHelpText('after', '\nIt connects to no node. Without TARGETS it covers every cluster with a history.')
    .addHelpText(
      'after',
      examples(
        ['report --since 7d', 'The past week'],
        ['report -i hosts --since 2027-01-25 --until 2027-01-29 --csv', 'Five days of one cluster'],
      ),
    )
    .action(showReport);
}

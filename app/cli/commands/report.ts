import { readdir, writeFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { Option, type Command } from 'commander';
import { InputError, messageOf } from '../../../shared/errors';
import { EXIT } from '../exit-codes';
import { addFormatOptions, type FormatOptions } from '../format-options';
import { examples } from '../help';
import { moment, once } from '../option-parsers';
import { print, printJson, warn } from '../output';
import {
  type ClusterReport,
  knowsRogues,
  shortfallOf,
  TABLE_NAMES,
  type TableName,
} from '../report/contents';
import { printReportCsv, reportLines } from '../report/text';
import { addTargetOptions, clusterRequestOf, hasTargets, type TargetOptions } from '../targets';
import { withCluster } from '../with-cluster';

interface ReportOptions extends TargetOptions, FormatOptions {
  since: number;
  until?: number;
  html?: string;
  by?: TableName;
}

/** The cluster that the options name, or else every real one that has a history. */
async function readReports(options: ReportOptions, until: number): Promise<ClusterReport[]> {
  const [{ readReport }, { historyPath }, { ClusterList }, { loadSite }, { defaultHome }] = await Promise.all(
    [
      import('../../../main/engine/read-report'),
      import('../../../main/report/history/store/history-file'),
      import('../../../main/engine/cluster-list'),
      import('../../../main/config/site/site-file'),
      import('../../../main/config/site/home'),
    ],
  );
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
  const { since } = options;
  const own: ClusterReport[] = (named ? list.withTargetsOf(named) : await recorded()).map((cluster) => ({
    cluster: cluster.name,
    ...readReport(home, cluster, { since, until }, warn),
  }));
  for (const { id, name } of services) {
    await withCluster(
      { cluster: id },
      async ({ call }) => {
        const period = { until, rangeMs: until - since };
        const report = await call('history.report', period).catch(async () => {
          const waste = await call('history.waste', period);
          warn(`${name} gave only what rogues wasted; its service may be of an earlier release`);
          return waste;
        });
        own.push({ cluster: name, ...report });
      },
      name,
    ).catch((error: unknown) => {
      warn(`${name}: ${messageOf(error)}`);
      process.exitCode = EXIT.incomplete;
    });
  }
  return own.filter((report) => knowsRogues(report) || report.allocations?.users.length);
}

async function savePage(file: string, reports: ClusterReport[]): Promise<void> {
  const { reportPage } = await import('../report/page');
  await writeFile(file, await reportPage(reports)).catch((error: unknown) => {
    throw new InputError(`the page cannot be saved: ${messageOf(error)}`);
  });
  warn(`saved as ${file}`);
}

async function showReport(options: ReportOptions): Promise<void> {
  const until = Math.min(options.until ?? Infinity, Date.now());
  if (until <= options.since) throw new InputError('--since must be before --until, and in the past');
  const reports = await readReports(options, until);
  if (options.html !== undefined && reports.length > 0) await savePage(options.html, reports);
  if (options.json) printJson({ reports });
  else if (options.csv) await printReportCsv(reports, options.by);
  else if (reports.length > 0 && options.html === undefined)
    print(reports.flatMap((report) => ['', ...reportLines(report, options.by)]).slice(1));
  if (options.csv)
    for (const report of reports) for (const note of shortfallOf(report)) warn(`${report.cluster}: ${note}`);
  if (reports.some(knowsRogues)) return;
  if (reports.length === 0)
    warn('nothing was recorded in that period; history is kept while the console, watch or serve runs');
  process.exitCode = EXIT.incomplete;
}

export function registerReport(program: Command): void {
  const command = program
    .command('report')
    .description('show what rogues wasted and jobs left unused, from history');
  const since = moment('start');
  addFormatOptions(addTargetOptions(command))
    .usage('[TARGETS] [options]')
    .addOption(
      new Option('--since <when>', 'a date, or a time ago').argParser(since).default(since('7d'), '7d'),
    )
    .option('--until <when>', 'likewise (default: now)', moment('end'))
    .addOption(new Option('--by <what>', 'only this table, with all its rows').choices(TABLE_NAMES))
    .option('--html <file>', 'save it as one page with charts', once)
    .addHelpText('after', '\nIt connects to no node. Without TARGETS it covers every cluster with a history.')
    .addHelpText(
      'after',
      examples(
        ['report --since 7d', 'The past week'],
        ['report --since 90d --html quarter.html', 'A page to pass on'],
        ['report --by account --csv', 'What each account left unused'],
        ['report -i hosts --since 2027-01-25 --until 2027-01-29 --csv', 'Five days of one cluster'],
      ),
    )
    .action(showReport);
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Limit, LimitList, Standing } from '../../../shared/contract/limits';
import { formatBytes, formatDateTime, formatPercent } from '../../../shared/format';
import { describeStanding, describeTimeLeft } from '../../../shared/limits';
import { EXIT } from '../exit-codes';
import { addFormatOptions, type FormatOptions } from '../format-options';
import { examples } from '../help';
import { once } from '../option-parsers';
import { print, printCsv, printJsonList, warn } from '../output';
import { withClusterColumn } from '../process-columns';
import { type Column, fieldColumns, tableLines } from '../table';
import { addTargetOptions, type TargetOptions } from '../targets';
import { askEach, type Cluster, withCluster } from '../with-cluster';

interface LimitsOptions extends TargetOptions, FormatOptions {
  user?: string;
  wait?: true;
}

const POLL_MS = 1000;
/** A node that stays away this long after a limit's end is left to the next service or command. */
const PATIENCE_MS = 3_600_000;

const LIMIT_COLUMNS: Column<Limit>[] = [
  { heading: 'NODE', text: (row) => row.host },
  { heading: 'USER', text: (row) => row.user },
  { heading: 'CPU', text: (row) => formatPercent(row.cpuPercent), alignRight: true },
  { heading: 'MEMORY', text: (row) => formatBytes(row.memoryBytes), alignRight: true },
  { heading: 'LEFT', text: (row) => describeTimeLeft(row, Date.now()), alignRight: true },
  { heading: 'STATE', text: (row) => row.state },
  { heading: 'BY', text: (row) => row.operator },
  { heading: 'DETAIL', text: (row) => row.detail ?? row.reason },
];

const STANDING_COLUMNS: Column<Standing>[] = [
  { heading: 'USER', text: (row) => row.user },
  { heading: 'STEP', text: describeStanding },
  { heading: 'FADES', text: (row) => formatDateTime(row.fadesAt) },
  {
    heading: 'LAST OFFENCE',
    text: ({ offences: [last] }) =>
      last ? `${formatDateTime(last.at)} on ${last.host}: ${last.action}` : '',
  },
];

function listLines({ limits, standings }: LimitList): string[] {
  return [
    ...(limits.length > 0 ? tableLines(limits, withClusterColumn(limits, LIMIT_COLUMNS)) : ['No limits']),
    ...(standings.length > 0
      ? ['', ...tableLines(standings, withClusterColumn(standings, STANDING_COLUMNS))]
      : []),
  ];
}

/** With no service, this command is what keeps the limits and ends them. */
async function currentList(cluster: Cluster, { user, readOnly }: LimitsOptions): Promise<LimitList> {
  const list = await cluster.call('limits.list', { user });
  if (list.attended || list.limits.length === 0 || readOnly) return list;
  await askEach(cluster, (name) => cluster.call('limits.reconcile', { cluster: name }));
  return cluster.call('limits.list', { user });
}

function showLimits(options: LimitsOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    const complete = await cluster.read();
    let list = await currentList(cluster, options);
    while (options.wait && list.limits.some(({ until }) => until + PATIENCE_MS > Date.now())) {
      await sleep(POLL_MS);
      list = await currentList(cluster, options);
    }
    const { limits, standings, attended } = list;
    if (options.json)
      await printJsonList('limits', limits, { simulated: cluster.simulated, complete, attended, standings });
    else if (options.csv)
      await printCsv<Limit>(limits, {
        ...(cluster.clusters && { cluster: (row) => row.cluster ?? '' }),
        ...fieldColumns(['host', 'user', 'uid', 'cpuPercent', 'memoryBytes', 'state', 'operator', 'reason']),
        until: (row) => new Date(row.until).toISOString(),
      });
    else print(listLines(list));
    const isOverdue = limits.some(({ state }) => state === 'overdue');
    if (isOverdue && !attended)
      warn('no service runs; run this again once the node is back, to lift what is overdue');
    if (isOverdue) process.exitCode = EXIT.found;
    else if (!complete) process.exitCode = EXIT.incomplete;
  });
}

export function registerLimits(program: Command): void {
  const command = program
    .command('limits')
    .description('list the limits with their time left, and the steps');
  addFormatOptions(addTargetOptions(command))
    .option('--user <name>', "only this user's", once)
    .option('--wait', 'stay until they have ended, and end them if no service does')
    .addHelpText(
      'after',
      '\nExit codes: 0 listed, 1 a limit is overdue, 2 bad usage or file, 3 a node could not be read.',
    )
    .addHelpText(
      'after',
      examples(
        ['limits -i hosts', 'See who is limited, and for how long'],
        ['limits --demo --json', 'The same for a script, on a simulated cluster'],
      ),
    )
    .action(showLimits);
}

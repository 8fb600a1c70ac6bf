import { Option, type Command } from 'commander';
import { messageOf } from '../../../shared/errors';
import { plural } from '../../../shared/format';
import { placeOf } from '../../../shared/in-cluster';
import { examples } from '../help';
import { listProcesses } from '../list-processes';
import { assess, parseRange, STATUS_CODES, statusLine, withoutBars, type Range } from '../nagios';
import { secondsBetween } from '../option-parsers';
import { print } from '../output';
import { addTargetOptions, type TargetOptions } from '../targets';
import { withCluster, type Cluster } from '../with-cluster';

interface CheckOptions extends TargetOptions {
  warning: Range;
  critical?: Range;
  timeout: number;
}

/** A monitor keeps only the first few KiB of a plugin's output. */
const MAX_DETAILS = 20;

async function report({ call }: Cluster, options: CheckOptions): Promise<void> {
  // Nodes that are late count as not read, and the rest are still reported.
  const { timedOut, gaps } = await call('fleet.wait', { seconds: options.timeout });
  const [summary, { breaker }] = await Promise.all([
    call('fleet.summary', {}),
    call('enforcement.status', {}),
  ]);
  const { status, line } = assess(
    summary,
    breaker,
    options,
    timedOut ? [`timed out after ${options.timeout} s`] : [],
  );
  const withRogues = (await call('fleet.nodes', {})).filter(({ counts }) => counts.rogue > 0);
  const details: string[] = [];
  for await (const node of listProcesses({ call }, withRogues.slice(0, MAX_DETAILS), {
    query: 'verdict:rogue',
  })) {
    const users = [...new Set(node.processes.map(({ user }) => user))].join(', ');
    const place = placeOf({ cluster: node.summary.cluster, host: node.host });
    details.push(`${place}: ${plural(node.summary.counts.rogue, 'rogue process')} of ${users}`);
  }
  details.push(...gaps.map((gap) => gap.replaceAll('\n', '. ')));
  const left = withRogues.length + gaps.length - MAX_DETAILS;
  const unlisted = left > 0 ? [`and ${left} more`] : [];
  print([line, ...details.slice(0, MAX_DETAILS).map(withoutBars), ...unlisted]);
  process.exitCode = STATUS_CODES[status];
}

async function check(options: CheckOptions): Promise<void> {
  try {
    await withCluster({ ...options, readOnly: true }, (cluster) => report(cluster, options));
  } catch (error) {
    print(statusLine('UNKNOWN', messageOf(error)));
    process.exitCode = STATUS_CODES.UNKNOWN;
  }
}

export function registerCheck(program: Command): void {
  const command = program.command('check').description('report as a Nagios or Icinga plugin does');
  addTargetOptions(command)
    .addOption(
      new Option('--warning <range>', 'WARNING when the count of rogue processes is outside this range')
        .argParser(parseRange)
        .default(parseRange('0'), '0'),
    )
    .option('-c, --critical <range>', 'CRITICAL when it is outside this one', parseRange)
    .option(
      '-t, --timeout <seconds>',
      'how long to wait for nodes and schedulers',
      secondsBetween(1, 3600),
      30,
    )
    .addHelpText('after', '\nExit codes: 0 OK, 1 WARNING, 2 CRITICAL, 3 UNKNOWN.')
    .addHelpText(
      'after',
      examples(['check -i hosts --warning 0 --critical 20', 'Warn of any rogue; over 20 is critical']),
    )
    // To a monitor, the usual code for bad usage would mean CRITICAL.
    .configureOutput({ outputError: (text) => print(statusLine('UNKNOWN', text.trim())) })
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : STATUS_CODES.UNKNOWN))
    .action(check);
}

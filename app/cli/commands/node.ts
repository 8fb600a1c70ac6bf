import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { ContainerView } from '../../../shared/container';
import type { NodeDetail } from '../../../shared/contract/fleet';
import { InputError } from '../../../shared/errors';
import { CONTAINER_FIGURES, type ContainerFigure, UNIT_FORMATS } from '../../../shared/figures';
import type { Finding } from '../../../shared/finding';
import { formatBytes, formatCount, formatDecimal, formatPercent } from '../../../shared/format';
import type { NodeSummary } from '../../../shared/node';
import { describeNoFinding, healthFigures } from '../../../shared/node-health';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { type Column, tableLines } from '../table';
import { addTargetOptions, type TargetOptions } from '../targets';
import { askEach, type Cluster, printEach, withCluster } from '../with-cluster';

const POLL_MS = 250;
/** Rates need two readings 4 s apart, and the cause of disk traffic two more. */
const MEASURING_MS = 20_000;
const VERDICTS_SECONDS = 20;
const CONTAINERS_SHOWN = 10;

const FIGURES: ContainerFigure[] = [
  'cpuPercent',
  'memoryBytes',
  'cpuStallPercent',
  'memoryStallPercent',
  'ioStallPercent',
  'diskBytesPerSecond',
  'gpuPercent',
  'oomKills',
];
const COLUMNS: Column<ContainerView>[] = [
  ...FIGURES.map((name): Column<ContainerView> => {
    const { label, unit } = CONTAINER_FIGURES[name];
    return { heading: label.toUpperCase(), text: (row) => UNIT_FORMATS[unit](row[name]), alignRight: true };
  }),
  { heading: 'CONTAINER', text: ({ name }) => name },
];

function isMeasured({ summary: { state, usage, findings = [] } }: NodeDetail): boolean {
  // Without /proc there is nothing to wait for.
  if (state === 'offline' || usage?.memoryTotalBytes === null) return true;
  return state === 'live' && usage?.stuckProcesses !== null && !findings.some(({ pending }) => pending);
}

/** Asking for the node keeps it sampled at the full rate. Null if the cluster has no such node. */
async function measure(
  { call }: Cluster,
  cluster: string | undefined,
  name: string,
): Promise<NodeDetail | null> {
  const ask = (): Promise<NodeDetail | null> => call('fleet.node', { cluster, name });
  // The verdicts tell a rogue from other work, and a head node may have yet to list this one.
  await call('fleet.wait', { cluster, seconds: VERDICTS_SECONDS });
  let deadline = Infinity;
  for (;;) {
    const detail = await ask();
    if (!detail || isMeasured(detail) || performance.now() > deadline) return detail;
    if (detail.summary.state !== 'connecting')
      deadline = Math.min(deadline, performance.now() + MEASURING_MS);
    await sleep(POLL_MS);
  }
}

interface NodeReport {
  findings: Finding[];
  node: NodeSummary;
  containers: ContainerView[];
}

function reportOf({ summary, containers }: NodeDetail): NodeReport {
  const { findings = [], ...node } = summary;
  return {
    findings,
    node,
    containers: containers.map(({ recent: _, ...container }): ContainerView => container),
  };
}

function reportLines({ findings, node, containers }: NodeReport): string[] {
  const { name, state, error, usage } = node;
  if (state !== 'live' || !usage)
    return [`${name} is ${state}${error ? `: ${error}` : ''}. Nothing is known of it now.`];
  const cores = usage.cpuPercent === null ? null : usage.cpuPercent / 100;
  const figures = [
    [
      'Cores',
      `${formatDecimal(cores)} of ${formatCount(usage.cores)} busy; load ${formatDecimal(usage.load)}`,
    ],
    ['Memory', `${formatBytes(usage.memoryUsedBytes)} of ${formatBytes(usage.memoryTotalBytes)}`],
    ...(usage.gpuPercent === null
      ? []
      : [['GPU use', `${formatPercent(usage.gpuPercent)}, where 100% is one busy GPU`]]),
    ...healthFigures(usage),
  ];
  const weightOf = (each: ContainerView): number =>
    (each.cpuPercent ?? 0) +
    (each.cpuStallPercent ?? 0) +
    (each.memoryStallPercent ?? 0) +
    (each.ioStallPercent ?? 0) +
    (each.memoryBytes ?? 0) / 2 ** 27;
  const shown = containers
    .filter((each) => each.job !== null || weightOf(each) >= 1)
    .sort((a, b) => weightOf(b) - weightOf(a))
    .slice(0, CONTAINERS_SHOWN);
  return [
    ...(findings.length > 0 ? findings.map(({ text }) => text) : [describeNoFinding(node)]).map(
      (text) => `${name}: ${text}`,
    ),
    '',
    ...figures.map(([label = '', value]) => `${label.padEnd(22)}${value}`),
    ...(shown.length > 0 ? ['', ...tableLines(shown, COLUMNS)] : []),
  ];
}

function explain(name: string, options: TargetOptions & { json?: true }): Promise<void> {
  return withCluster(options, async (cluster) => {
    const answers = await askEach(cluster, async (each) => ({ detail: await measure(cluster, each, name) }));
    const found = answers.flatMap(({ cluster: each, value }) =>
      value?.detail ? [{ cluster: each, value: reportOf(value.detail) }] : [],
    );
    if (found.length === 0) {
      const reachedAll = answers.every(({ value }) => value !== null);
      const message = `${name} is not one of ${cluster.clusters ? "these clusters'" : "this cluster's"} nodes`;
      throw reachedAll ? new InputError(message) : new Error(`${message} in reach`);
    }
    await printEach(found, options.json, reportLines);
    const reports = found.map(({ value }) => value);
    if (reports.some(({ node, findings }) => node.state === 'live' && findings.length > 0))
      process.exitCode = EXIT.found;
    else if (reports.some(({ node }) => node.state !== 'live' || node.partlyVisible !== null))
      process.exitCode = EXIT.incomplete;
  });
}

export function registerNode(program: Command): void {
  const command = program
    .command('node')
    .description('say why a node is slow, and who causes it')
    .argument('<name>', 'the node');
  addTargetOptions(command)
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      '\nExit codes: 0 nothing found, 1 something found, 2 bad usage or no such node,\n3 the node is out of reach or partly hidden.',
    )
    .addHelpText(
      'after',
      examples(
        ['node n01 -w n01', 'Watch one node for some seconds, and explain it'],
        ['node n01 --demo --demo-nodes 70', 'Try it on a simulated cluster'],
      ),
    )
    .action(explain);
}

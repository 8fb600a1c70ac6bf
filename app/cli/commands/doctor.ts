import type { Command } from 'commander';
import type { DoctorReport } from '../../../shared/contract/doctor';
import { formatCount, plural } from '../../../shared/format';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { addTargetOptions, type TargetOptions } from '../targets';
import { askEach, printEach, withCluster } from '../with-cluster';

const MARGIN = 'warning  '.length;

async function reportLines({ findings, counts, nodeCount }: DoctorReport): Promise<string[]> {
  const { DOCTOR_CHECKS } = await import('../../../shared/contract/doctor');
  const lines = findings.flatMap(({ status, check, hosts, message, fix }) => [
    `${status.padEnd(MARGIN)}${DOCTOR_CHECKS[check]}, ${hosts}: ${message}`,
    ...(fix === null ? [] : [`${' '.repeat(MARGIN)}Fix: ${fix}`]),
  ]);
  const verdict = `${formatCount(counts.ok)} ok, ${formatCount(counts.warning)} with warnings, ${formatCount(counts.failed)} failed`;
  return [...lines, '', `${plural(nodeCount, 'node')}: ${verdict}`];
}

function examine(options: TargetOptions & { json?: true }): Promise<void> {
  return withCluster(options, async (cluster) => {
    // Only then is the scheduler's own node list complete.
    const listed = options.head === undefined || (await cluster.read());
    const reports = await askEach(cluster, (name) => cluster.call('doctor.run', { cluster: name }));
    await printEach(reports, options.json, reportLines);
    if (!listed || reports.some(({ value }) => !value || value.counts.failed > 0))
      process.exitCode = EXIT.incomplete;
  });
}

export function registerDoctor(program: Command): void {
  addTargetOptions(
    program.command('doctor').description('check each node: what works, what does not, and the fix'),
  )
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExit codes: 0 every node can be watched, 2 bad usage or file, 3 some cannot.')
    .addHelpText('after', examples(["doctor -w 'n[01-16]'", 'Find out why nodes are offline or view-only']))
    .action(examine);
}

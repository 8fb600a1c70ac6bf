import { cpus, totalmem } from 'node:os';
import { Argument, program } from 'commander';
import { ensureDisplay } from '../scripts/setup/display';
import { formatBytes } from '../shared/format';
import { collector, crowded } from './collector';
import { delay } from './delay';
import { epilog } from './epilog';
import { fanOut } from './fan-out';
import { fleet, growth, site } from './fleet';
import { latency } from './latency';
import { type Benchmark, printRow } from './report';
import { scan } from './scan';
import { services } from './services';
import { thisTree, treeAt } from './trees';
import { soak, window } from './window';

const COMPARED = { collector, fleet, site, scan };
const USUAL = { collector, delay, crowded, 'fan-out': fanOut, latency, epilog, fleet, growth, scan, window };
const BENCHMARKS: Record<string, Benchmark> = { ...USUAL, site, services, soak };

program
  .name('npm run bench --')
  .addArgument(new Argument('[names...]').choices(Object.keys(BENCHMARKS)))
  .option(
    '--against <commit>',
    `measure that commit too, in turns, and give ratios: ${Object.keys(COMPARED).join(', ')}`,
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();
const { against } = program.opts<{ against?: string }>();
const names = program.args.length > 0 ? program.args : Object.keys(against === undefined ? USUAL : COMPARED);
const alone = names.find((name) => against !== undefined && !(name in COMPARED));
if (alone)
  program.error(`${alone} has peers of its own; --against works with ${Object.keys(COMPARED).join(', ')}`);

const other =
  against === undefined
    ? null
    : await treeAt(against).catch((error: unknown) =>
        program.error(`cannot build ${against}: ${String(error)}`),
      );
const trees = { own: await thisTree(), other };

console.log(
  `${cpus().length} cores (${cpus()[0]?.model}), ${formatBytes(totalmem())}, Node ${process.version}`,
);
console.log(`${other ? `Beside ${other.name}\n` : ''}\n| Work | Measured | Reach |\n| --- | --- | --- |`);
const closeDisplay = await ensureDisplay();
for (const name of names) {
  for await (const row of BENCHMARKS[name]?.(trees) ?? []) {
    printRow(row);
    if (row.reach?.holds === false) process.exitCode = 1;
  }
}
closeDisplay();

import { cpus, totalmem } from 'node:os';
import { build } from 'vite';
import { ensureDisplay } from '../scripts/setup/display';
import { formatBytes } from '../shared/format';
import { collector, crowded } from './collector';
import { fanOut } from './fan-out';
import { fleet, site } from './fleet';
import { latency } from './latency';
import { PROBES_FOLDER } from './probes/rpc';
import { printRow, type Row } from './report';
import { soak, window } from './window';

const USUAL = { collector, crowded, 'fan-out': fanOut, latency, fleet, window };
const BENCHMARKS: Record<string, () => AsyncGenerator<Row>> = { ...USUAL, site, soak };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(USUAL);
const unknown = names.find((name) => !(name in BENCHMARKS));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}`);
  process.exit(2);
}

const input = { engine: 'bench/probes/engine.ts', simulator: 'bench/probes/simulator.ts' };
await build({
  configFile: false,
  logLevel: 'warn',
  build: { ssr: true, target: 'node20', outDir: PROBES_FOLDER, rolldownOptions: { input } },
});

console.log(
  `${cpus().length} cores (${cpus()[0]?.model}), ${formatBytes(totalmem())}, Node ${process.version}\n`,
);
console.log('| Work | Measured | Reach |\n| --- | --- | --- |');
const closeDisplay = await ensureDisplay();
for (const name of names) {
  for await (const row of BENCHMARKS[name]?.() ?? []) {
    printRow(row);
    if (row.reach?.holds === false) process.exitCode = 1;
  }
}
closeDisplay();

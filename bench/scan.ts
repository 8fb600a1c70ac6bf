import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startLab } from '../e2e/lab';
import { formatBytes } from '../shared/format';
import { disposable, populate, reservedSpec } from './real-nodes';
import { comparer, median, type Row, type Trees } from './report';
import type { Tree } from './trees';

const ROUNDS = 11;

interface Run {
  seconds: number;
  bytes: number;
}

export async function* scan({ own, other }: Trees): AsyncGenerator<Row> {
  await using lab = disposable(await startLab({ nodes: 3 }));
  for (const node of lab.nodes) await populate(node, 100, 2, true);
  const { policyFile = '' } = reservedSpec(lab);
  const peakFile = join(lab.dir, 'peak');
  const notePeak = lab.write(
    'note-peak.cjs',
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)));`,
  );
  async function run({ name, cli }: Tree): Promise<Run> {
    const args = [
      '-r',
      notePeak,
      cli,
      'scan',
      '-i',
      lab.inventory,
      '-F',
      lab.sshConfig,
      '--policy',
      policyFile,
    ];
    const env = { ...process.env, RACKWARDEN_HOME: join(lab.dir, `home of ${name}`) };
    const start = performance.now();
    const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
    await once(child, 'exit');
    if (child.exitCode !== 0) throw new Error(`the scan of ${name} ended with ${child.exitCode}`);
    return {
      seconds: (performance.now() - start) / 1000,
      bytes: 1024 * Number(readFileSync(peakFile, 'utf8')),
    };
  }

  const [ours, theirs]: [Run[], Run[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    if (other) theirs.push(await run(other));
    ours.push(await run(own));
  }
  const row = comparer(ours, other && theirs);
  const middle = (figure: keyof Run) => (runs: Run[]) => median(runs.map((each) => each[figure]));
  yield row('`scan` of 3 real nodes: wall time', middle('seconds'), (value) => `${value.toFixed(2)} s`, 1);
  yield row('peak memory', middle('bytes'), formatBytes, 1);
}

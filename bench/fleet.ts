import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes, formatCount } from '../shared/format';
import type { EngineProbe, EngineReading } from './probes/engine';
import { type RunningProbe, startProbe } from './probes/rpc';
import type { SimulatorProbe } from './probes/simulator';
import { atMost, median, ratioRow, type Row } from './report';

const WARM_UP_MS = 20_000;
/** Long enough to hold history's writes and several scheduler answers. */
const STEADY_MS = 120_000;
const GIB = 2 ** 30;
const QUERIES = ['', 'python', 'user:u2001 cpu>50 verdict:rogue python', 'cpu>50', 'verdict:managed'];

interface Steady extends EngineReading {
  cores: number;
  framesPerSecond: number;
  openSeconds: number;
  timings: Row[];
}

const cores = (value: number): string => `${value.toFixed(2)} cores`;

async function searches({ remote }: RunningProbe<EngineProbe>): Promise<Row[]> {
  const rows: Row[] = [];
  for (const query of QUERIES) {
    const rounds: number[] = [];
    for (let round = 0; round < 5; round++) {
      await sleep(2000);
      rounds.push(await remote.timeCall('processes.search', { query }));
    }
    const taken = median(rounds);
    rows.push({
      work: `Search for "${query}"`,
      figure: `${taken.toFixed(0)} ms`,
      reach: atMost(taken, 100, ' ms'),
    });
  }
  return rows;
}

async function steady(nodes: number, processesPerNode: number, timed = false): Promise<Steady> {
  await using simulator = startProbe<SimulatorProbe>('simulator');
  await using engine = startProbe<EngineProbe>('engine');
  const { inventory, sshConfig } = await simulator.remote.start(nodes, processesPerNode);
  const start = performance.now();
  await engine.remote.open({ targets: { kind: 'inventory', file: inventory }, sshConfig });
  const openSeconds = (performance.now() - start) / 1000;
  await sleep(WARM_UP_MS);
  const before = await engine.remote.read();
  await sleep(STEADY_MS);
  const after = await engine.remote.read();
  const elapsed = after.at - before.at;
  return {
    ...after,
    openSeconds,
    lapses: after.lapses - before.lapses + nodes - after.live,
    cores: (after.cpuSeconds - before.cpuSeconds) / elapsed,
    framesPerSecond: (after.frames - before.frames) / elapsed,
    timings: timed ? await searches(engine) : [],
  };
}

function pace(nodes: number, run: Steady): Row {
  const figure = `${formatCount(run.processes)} processes; settled in ${run.openSeconds.toFixed(0)} s; a frame a node every ${(nodes / run.framesPerSecond).toFixed(2)} s`;
  return { work: `${formatCount(nodes)} simulated nodes`, figure };
}

export async function* fleet(): AsyncGenerator<Row> {
  const large = await steady(1000, 500, true);
  yield pace(1000, large);
  yield { work: 'Engine CPU', figure: cores(large.cores), reach: atMost(large.cores, 0.5) };
  yield {
    work: 'Peak memory',
    figure: formatBytes(large.peakRssBytes),
    reach: atMost(large.peakRssBytes / GIB, 1, ' GiB'),
  };
  yield { work: 'Nodes that went stale', figure: String(large.lapses), reach: atMost(large.lapses, 0) };
  yield* large.timings;
  const small = await steady(100, 500);
  yield ratioRow('1,000 nodes beside 100: CPU', large.cores, small.cores, 12, cores);
  yield ratioRow('memory', large.peakRssBytes, small.peakRssBytes, 12, formatBytes);
}

export async function* site(): AsyncGenerator<Row> {
  const run = await steady(10_000, 100);
  yield pace(10_000, run);
  yield {
    work: 'Engine',
    figure: `${cores(run.cores)}, ${formatBytes(run.peakRssBytes)} at the peak, ${run.lapses} went stale`,
  };
}

import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes, formatCount } from '../shared/format';
import type { EngineProbe, EngineReading } from './probes/engine';
import { type RunningProbe, startProbe } from './probes/rpc';
import type { SimulatorProbe } from './probes/simulator';
import { atMost, comparer, median, quantile, ratioRow, type Row, type Trees } from './report';
import type { Tree } from './trees';

const WARM_UP_MS = 20_000;
/** Long enough to hold history's writes and several scheduler answers. */
const STEADY_MS = 1000 * Number(process.env.BENCH_SECONDS ?? 120);
const REPLY_EVERY_MS = 100;
const SEARCH_ROUNDS = 7;
const QUERIES = ['', 'python', 'user:u2001 cpu>50 verdict:rogue python', 'cpu>50', 'verdict:managed'];

interface Steady extends EngineReading {
  cores: number;
  coordinatorCores: number;
  secondsBetweenFrames: number;
  secondsUntilLive: number;
  replyMs: number[];
  searchMs: number[];
}

interface Size {
  nodes: number;
  processesPerNode: number;
  queries?: readonly string[];
}

const cores = (value: number): string => `${value.toPrecision(2)} cores`;
const milliseconds = (value: number): string => `${value.toFixed(1)} ms`;
const seconds = (value: number): string => `${value.toFixed(1)} s`;

/** Asked at a fixed pace whatever is still unanswered, so that a stall counts for as long as it lasts. */
async function timeReplies({ remote }: RunningProbe<EngineProbe>): Promise<number[]> {
  const replies: Promise<number>[] = [];
  for (const end = performance.now() + STEADY_MS; performance.now() < end; await sleep(REPLY_EVERY_MS)) {
    const start = performance.now();
    replies.push(remote.timeCall('rogues.snoozes', {}).then(() => performance.now() - start));
  }
  return Promise.all(replies);
}

async function timeSearch({ remote }: RunningProbe<EngineProbe>, query: string): Promise<number> {
  const rounds: number[] = [];
  for (let round = 0; round < SEARCH_ROUNDS; round++) {
    await sleep(700);
    rounds.push(await remote.timeCall('processes.search', { query }));
  }
  return median(rounds);
}

async function steady(
  { own }: Trees,
  tree: Tree,
  { nodes, processesPerNode, queries = [] }: Size,
): Promise<Steady> {
  await using simulator = startProbe<SimulatorProbe>(own.probes, 'simulator');
  await using engine = startProbe<EngineProbe>(tree.probes, 'engine');
  const { inventory, sshConfig } = await simulator.remote.start(nodes, processesPerNode);
  const secondsUntilLive = await engine.remote.open({
    targets: { kind: 'inventory', file: inventory },
    sshConfig,
  });
  await sleep(WARM_UP_MS);
  const before = await engine.remote.read();
  const replyMs = await timeReplies(engine);
  const after = await engine.remote.read();
  const elapsed = after.at - before.at;
  const searchMs: number[] = [];
  for (const query of queries) searchMs.push(await timeSearch(engine, query));
  return {
    ...after,
    secondsUntilLive,
    replyMs,
    searchMs,
    lapses: after.lapses - before.lapses + nodes - after.live,
    cores: (after.cpuSeconds - before.cpuSeconds) / elapsed,
    coordinatorCores: (after.coordinatorSeconds - before.coordinatorSeconds) / elapsed,
    secondsBetweenFrames: (nodes * elapsed) / (after.frames - before.frames),
  };
}

async function inTurns(trees: Trees, size: Size): Promise<[Steady, ReturnType<typeof comparer<Steady>>]> {
  const other = trees.other && (await steady(trees, trees.other, size));
  const own = await steady(trees, trees.own, size);
  return [own, comparer(own, other)];
}

export async function* fleet(trees: Trees): AsyncGenerator<Row> {
  const [run, row] = await inTurns(trees, { nodes: 1000, processesPerNode: 500, queries: QUERIES });
  yield { work: '1,000 simulated nodes', figure: `${formatCount(run.processes)} processes` };
  yield row('Time between frames', (each) => each.secondsBetweenFrames, seconds, null);
  yield row('CPU', (each) => each.cores, cores, 0.5);
  yield row('Peak memory', (each) => each.peakRssBytes, formatBytes, 0.4);
  yield row('A small reply, 99th percentile', (each) => quantile(each.replyMs, 0.99), milliseconds, 0.1);
  for (const [index, query] of QUERIES.entries())
    yield row(`Search for "${query}"`, (each) => each.searchMs[index] ?? NaN, milliseconds, 0.25);
  yield { work: 'Nodes that went stale', figure: String(run.lapses), reach: atMost(run.lapses, 0) };
}

export async function* growth(trees: Trees): AsyncGenerator<Row> {
  const large = await steady(trees, trees.own, { nodes: 1000, processesPerNode: 500 });
  const small = await steady(trees, trees.own, { nodes: 100, processesPerNode: 500 });
  yield ratioRow('1,000 nodes beside 100: CPU', large.cores, small.cores, 12, cores);
  yield ratioRow('memory', large.peakRssBytes, small.peakRssBytes, 12, formatBytes);
}

export async function* site(trees: Trees): AsyncGenerator<Row> {
  const [run, row] = await inTurns(trees, { nodes: 10_000, processesPerNode: 100 });
  yield { work: '10,000 simulated nodes', figure: `${formatCount(run.processes)} processes` };
  yield row('Time between frames', (each) => each.secondsBetweenFrames, seconds, 0.25);
  yield row('Peak memory', (each) => each.peakRssBytes, formatBytes, 0.5);
  yield row('Until all are live', (each) => each.secondsUntilLive, seconds, 0.5);
  yield row('CPU', (each) => each.cores, cores, null);
  yield row('A small reply, 99th percentile', (each) => quantile(each.replyMs, 0.99), milliseconds, null);
  yield row('A small reply, the slowest', (each) => Math.max(...each.replyMs), milliseconds, null);
  const share = (100 * run.coordinatorCores) / run.cores;
  yield {
    work: "The coordinator's share of the CPU",
    figure: `${cores(run.coordinatorCores)}: ${share.toFixed(1)}%`,
    reach: atMost(share, 15, '%'),
  };
  yield { work: 'Nodes that went stale', figure: String(run.lapses), reach: atMost(run.lapses, 0) };
}

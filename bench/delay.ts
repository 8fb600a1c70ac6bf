import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type LabNode, reservePort, startLab, waitFor } from '../e2e/lab';
import { isListening } from '../e2e/lab/ports';
import { expandHostList } from '../shared/hosts/hostlist';
import type { EngineProbe } from './probes/engine';
import { startProbe } from './probes/rpc';
import { disposable, populate, PS, reservedSpec } from './real-nodes';
import { atMost, median, ms, type Row, type Trees } from './report';

const INTERVAL_SECONDS = 2;
/** A peer samples as its turn begins, so the turn must end just before its fifth sample. */
const WORK_SECONDS = 7.5;
const ROUNDS = 5;
const WARM_UP_MS = 8000;
const TRIAL_STEPS = 2e7;
/** Above this with no monitor, other work on the machine drowns the figures. */
const MOST_NOISE_MS = 20;

// For each line, that many steps. It prints the seconds that they took, on the core, and in its run queue.
const LOOP = String.raw`use Time::HiRes qw(clock_gettime); $| = 1;
  sub clocks { open my $file, '<', '/proc/self/schedstat' or die; (clock_gettime(1), clock_gettime(2), (split ' ', <$file>)[1] / 1e9) }
  while ($steps = <STDIN>) {
    @before = clocks(); $sum += $_ for 1 .. $steps; @after = clocks();
    print join(' ', map { $after[$_] - $before[$_] } 0 .. 2), "\n";
  }`;

/** Runs one turn of the loop with this monitor on the loop's core. */
type Monitor = <Value>(turn: () => Promise<Value>) => Promise<Value>;

function pin(pid: number | string, cores: string): void {
  execFileSync('taskset', ['--all-tasks', '--pid', '--cpu-list', cores, String(pid)]);
}

/** Keeps this process, and so the lab and the engine, off one core. */
function reserveCore(): { core: string; others: string } & Disposable {
  const allowed = /^Cpus_allowed_list:\s*(\S+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '';
  const [core, ...others] = expandHostList(`cpu[${allowed}]`).map((name) => name.slice('cpu'.length));
  if (others.length === 0) throw new Error('The delay benchmark needs two cores');
  pin(process.pid, others.join());
  return { core: String(core), others: others.join(), [Symbol.dispose]: () => pin(process.pid, allowed) };
}

/** It is frozen between its turns, so that its forks do not wake the others. */
async function command(node: LabNode, name: string, core: string, script: string): Promise<Monitor> {
  const cgroup = node.createCgroup(`/${name}`);
  await node.daemon(`taskset -pc ${core} $$; ${script}`, { cgroup });
  await sleep(500);
  cgroup.write('cgroup.freeze', '1');
  return (turn) => {
    cgroup.write('cgroup.freeze', '0');
    return turn().finally(() => cgroup.write('cgroup.freeze', '1'));
  };
}

/** Debian's package is only unpacked: installing it would start a service on every address. */
async function exporter(node: LabNode, folder: string, core: string): Promise<Monitor> {
  const unpack =
    'apt-get download -qq prometheus-node-exporter && dpkg-deb -x prometheus-node-exporter_*.deb exporter';
  execFileSync('sh', ['-c', unpack], { cwd: folder, stdio: 'pipe' });
  const port = await reservePort();
  const program = join(folder, 'exporter/usr/bin/prometheus-node-exporter');
  await node.daemon(`exec taskset -c ${core} ${program} --web.listen-address=127.0.0.1:${port}`);
  await waitFor('the exporter', () => isListening(port));
  const scrape = async (): Promise<void> => {
    const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
    if (!text.includes('node_cpu_seconds_total')) throw new Error('The exporter gave no figures');
  };
  await scrape();
  return (turn) => {
    let last = scrape();
    const timer = setInterval(() => {
      last = last.then(scrape);
    }, INTERVAL_SECONDS * 1000);
    return turn().finally(() => {
      clearInterval(timer);
      return last;
    });
  };
}

/** The collector and its sshd keep running, on the other cores between their turns. */
async function collector(node: LabNode, core: string, others: string): Promise<Monitor> {
  const cgroup = node.createCgroup('/collector');
  await node.run(`for file in /sys/fs/cgroup/*/collector/cgroup.procs; do
    for pid in $(pgrep -U admin); do echo $pid >$file || :; done; done`);
  const moveTo = (cores: string): void => {
    const pids = cgroup.read('cgroup.procs').match(/\d+/g) ?? [];
    if (pids.length === 0) throw new Error('The collector has ended');
    // One of its helpers may end meanwhile.
    execFileSync('sh', [
      '-c',
      `for pid; do taskset -apc ${cores} $pid || [ ! -e /proc/$pid ] || exit; done`,
      '-',
      ...pids,
    ]);
  };
  return (turn) => {
    moveTo(core);
    return turn().finally(() => moveTo(others));
  };
}

/** Gives a function that does the same work at each call, and says how long it waited for the core in each interval. */
async function startLoop(node: LabNode, core: string): Promise<() => Promise<number>> {
  const loop = node.spawn(['taskset', '-c', core, 'perl', '-e', LOOP], { user: 'u2001' });
  const lines = createInterface({ input: loop.stdout })[Symbol.asyncIterator]();
  const work = async (steps: number): Promise<{ took: number; ran: number; waited: number }> => {
    loop.stdin.write(`${steps}\n`);
    const [took = NaN, ran = NaN, waited = NaN] = String((await lines.next()).value)
      .split(' ')
      .map(Number);
    if (Number.isNaN(waited)) throw new Error('The loop has ended; it needs /proc/self/schedstat');
    return { took, ran, waited };
  };
  const { ran } = await work(TRIAL_STEPS);
  const steps = Math.round((TRIAL_STEPS * WORK_SECONDS) / ran);
  return async () => {
    const { took, waited } = await work(steps);
    return (waited / took) * INTERVAL_SECONDS;
  };
}

/**
 * Each monitor shares a core with the loop in turn, as it would on a full node. The figure is the loop's own wait in
 * the run queue, which a change of clock speed does not blur. It leaves out what a monitor does to the caches.
 */
export async function* delay({ own }: Trees): AsyncGenerator<Row> {
  using reserved = reserveCore();
  const { core, others } = reserved;
  await using lab = disposable(await startLab());
  const node = lab.node('n01');
  await populate(node, 2000, 50);
  await using engine = startProbe<EngineProbe>(own.probes, 'engine');
  await engine.remote.open(reservedSpec(lab));
  const warmedUp = sleep(WARM_UP_MS);
  const everyInterval = `exec 3<> <(:); while :; do ${PS} & read -t ${INTERVAL_SECONDS} -u 3; wait $!; done`;
  const peers: [string, Monitor][] = [
    ['ps', await command(node, 'ps', core, everyInterval)],
    ['top -b', await command(node, 'top', core, `exec top -b -d ${INTERVAL_SECONDS}`)],
    ['prometheus-node-exporter', await exporter(node, lab.dir, core)],
  ];
  const turn = await startLoop(node, core);
  await warmedUp;
  const monitors: [string, Monitor][] = [
    ['no monitor', (alone) => alone()],
    ['Rackwarden', await collector(node, core, others)],
    ...peers,
  ];

  const results = monitors.map(([name, monitor]) => ({ name, monitor, waits: [] as number[] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { monitor, waits } of [...results.slice(round), ...results.slice(0, round)])
      waits.push(await monitor(turn));
  }
  for (const { name, waits } of results) {
    const share = ((100 * median(waits)) / INTERVAL_SECONDS).toPrecision(2);
    yield {
      reach: name === 'no monitor' ? atMost(1000 * median(waits), MOST_NOISE_MS, ' ms') : undefined,
      work: `Delay of a fixed-work loop in ${INTERVAL_SECONDS} s: ${name}`,
      figure: `${ms(median(waits))}, ${share}% (median of ${ROUNDS} turns, ${ms(Math.min(...waits))} to ${ms(Math.max(...waits))})`,
    };
  }
}

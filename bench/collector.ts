import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type LabCgroup, type LabNode, startLab } from '../e2e/lab';
import { formatBytes } from '../shared/format';
import type { EngineProbe } from './probes/engine';
import { startProbe } from './probes/rpc';
import { countingProxy, disposable, populate, PS, reservedSpec } from './real-nodes';
import { ms, ratioRow, type Row, type Trees } from './report';
import type { Tree } from './trees';

/** Two whole rounds of the slow files and of the sweep's step, so that they are in the mean. */
const SAMPLES = 30;
const INTERVAL_SECONDS = 2;
/** Processes are read closely for their first seconds, and these have all just started. */
const WARM_UP_MS = 20_000;

// bash's own `read` paces the peers, so that no `sleep` is charged to them.
const paced = (command: string): string =>
  `exec 3<> <(:); for ((n = 0; n < ${SAMPLES}; n++)); do ${command}; read -t ${INTERVAL_SECONDS} -u 3 || :; done`;
// The files come on its input: as arguments they would be 32 KiB for the collector to send.
const FLOOR = `mawk -W interactive 'NF { file[++count] = $0; next }
  { for (i = 1; i <= count; i++) { getline line < file[i]; close(file[i]) } }'`;
const PEERS = {
  ps: paced(`${PS} >/dev/null`),
  top: `top -b -d ${INTERVAL_SECONDS} -n ${SAMPLES} >/dev/null`,
  floor: `{ printf '%s\\n' /proc/[0-9]*/stat; ${paced('echo')}; } | ${FLOOR}`,
};

/** Whatever they start later is counted too. */
async function encloseCollector(node: LabNode): Promise<LabCgroup> {
  const cgroup = node.createCgroup('/collector');
  const pids = node.processes().filter(({ uid, args }) => uid === 1500 && !args.startsWith('sshd'));
  await node.run(`for file in /sys/fs/cgroup/*/collector/cgroup.procs; do
    for pid in ${pids.map(({ pid }) => pid).join(' ')}; do echo $pid >$file || :; done; done`);
  return cgroup;
}

function proportionalBytes(cgroup: LabCgroup): number {
  const pids = cgroup.read('cgroup.procs').match(/\d+/g) ?? [];
  const kibibytes = pids.map((pid) =>
    Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]),
  );
  return 1024 * kibibytes.reduce((sum, value) => sum + value, 0);
}

interface Measured {
  cpu: number;
  memoryBytes: number;
  engineCpu: number;
  engineRssBytes: number;
  bytes: number;
  psBytes: number;
  peers: Record<string, number>;
}

async function measure(
  tree: Tree,
  processes: number,
  peers: Record<string, string>,
  onScreen = false,
): Promise<Measured> {
  await using lab = disposable(await startLab());
  const node = lab.node('n01');
  await populate(node, processes, 50);
  using proxy = await countingProxy(node.port);
  const sshConfig = lab.write(
    'proxied',
    `Port ${proxy.port}\nHostKeyAlias [127.0.0.1]:${node.port}\nInclude ${lab.sshConfig}`,
  );
  await using engine = startProbe<EngineProbe>(tree.probes, 'engine');
  await engine.remote.open({ ...reservedSpec(lab), sshConfig });
  const look = (): void => void engine.remote.timeCall('fleet.node', { name: 'n01' });
  const looking = onScreen ? setInterval(look, 3000) : undefined;
  await sleep(WARM_UP_MS);
  const collector = await encloseCollector(node);

  const [before, cpuBefore, bytesBefore] = [
    await engine.remote.read(),
    collector.cpuSeconds(),
    proxy.bytes(),
  ];
  const running = Object.entries(peers).map(async ([name, command], index) => {
    const cgroup = node.createCgroup(`/${name}`);
    await sleep(400 * index);
    await node.run(command, { user: 'viewer', cgroup });
    return [name, cgroup.cpuSeconds() / SAMPLES] as const;
  });
  await sleep(SAMPLES * INTERVAL_SECONDS * 1000);
  const after = await engine.remote.read();
  clearInterval(looking);
  // By the clock, so that a frame taken out of turn adds to the cost.
  const frames = (after.at - before.at) / INTERVAL_SECONDS;
  return {
    cpu: (collector.cpuSeconds() - cpuBefore) / frames,
    bytes: (proxy.bytes() - bytesBefore) / frames,
    memoryBytes: proportionalBytes(collector),
    engineCpu: (after.cpuSeconds - before.cpuSeconds) / frames,
    engineRssBytes: after.rssBytes,
    peers: Object.fromEntries(await Promise.all(running)),
    psBytes: Number(await node.run(`${PS} | wc -c`)),
  };
}

export async function* collector(trees: Trees): AsyncGenerator<Row> {
  const quiet = await measure(trees.own, 2000, PEERS);
  const { ps = NaN, top = NaN, floor = NaN } = quiet.peers;
  yield ratioRow('Collector CPU a sample, beside ps', quiet.cpu, ps, 0.1, ms);
  yield ratioRow('beside top -b', quiet.cpu, top, null, ms);
  yield ratioRow('beside reading each stat', quiet.cpu, floor, null, ms);
  yield ratioRow('Bytes a sample, beside the output of ps', quiet.bytes, quiet.psBytes, 0.02, formatBytes);
  yield* onScreen(trees);
}

async function* onScreen({ own, other }: Trees): AsyncGenerator<Row> {
  const shown = await measure(own, 2000, { ps: PEERS.ps }, true);
  const { ps = NaN } = shown.peers;
  yield ratioRow('On screen: collector CPU a sample, beside ps', shown.cpu, ps, null, ms);
  yield ratioRow('bytes, beside the output of ps', shown.bytes, shown.psBytes, null, formatBytes);
  if (!other) return;
  const earlier = await measure(other, 2000, { ps: PEERS.ps }, true);
  const share = (value: number): string => `${value.toFixed(3)} of ps`;
  yield ratioRow(
    `CPU, beside ${other.name}`,
    shown.cpu / ps,
    earlier.cpu / (earlier.peers.ps ?? NaN),
    1,
    share,
  );
  yield ratioRow(`bytes, beside ${other.name}`, shown.bytes, earlier.bytes, 1, formatBytes);
}

export async function* crowded({ own }: Trees): AsyncGenerator<Row> {
  const small = await measure(own, 2000, {});
  const large = await measure(own, 20_000, {});
  yield ratioRow('20,000 processes beside 2,000: collector CPU', large.cpu, small.cpu, 12, ms);
  yield ratioRow('collector memory', large.memoryBytes, small.memoryBytes, 12, formatBytes);
  yield ratioRow('engine CPU', large.engineCpu, small.engineCpu, 12, ms);
  yield ratioRow('engine memory', large.engineRssBytes, small.engineRssBytes, 12, formatBytes);
}

import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { type Lab, startLab } from '../e2e/lab';
import { LabCgroup } from '../e2e/lab/cgroup';
import { below, inCgroups, machineHierarchies } from '../e2e/lab/hierarchies';
import type { EngineProbe } from './probes/engine';
import { startProbe } from './probes/rpc';
import { disposable, populate, PS, reservedSpec } from './real-nodes';
import { median, ms, ratioRow, type Row, type Trees } from './report';

const NODES = 32;
const PROCESSES = 100;
const ROUNDS = 5;
const STEADY_MS = 60_000;

const seconds = (value: number): string => `${value.toFixed(2)} s`;

function peerCommands(lab: Lab, options = ''): Record<'pdsh' | 'clush', string> {
  const [ssh, hosts] = [`-F ${lab.sshConfig} ${options}`, `n[01-${NODES}]`];
  return {
    pdsh: `PDSH_SSH_ARGS_APPEND='${ssh}' pdsh -S -R ssh -w '${hosts}' '${PS}'`,
    clush: `clush -S -o '${ssh}' -w '${hosts}' '${PS}' </dev/null`,
  };
}

export async function* fanOut({ own }: Trees): AsyncGenerator<Row> {
  await using lab = disposable(await startLab({ nodes: NODES }));
  for (const node of lab.nodes) await populate(node, PROCESSES, 2, true);
  // The peers run inside the lab's cgroup, so that one counter holds both ends and every child.
  const labCgroups = below(machineHierarchies(), basename(lab.dir));
  const [bothEnds, client] = [new LabCgroup(labCgroups, '/', {}), new LabCgroup(labCgroups, '/client', {})];
  const run = async (command: string): Promise<{ wall: number; cpu: number }> => {
    const [start, cpu] = [performance.now(), bothEnds.cpuSeconds()];
    await promisify(execFile)(
      ...inCgroups(client.hierarchies, ['bash', '-ec', `{ ${command}; } >/dev/null`]),
    );
    return { wall: (performance.now() - start) / 1000, cpu: bothEnds.cpuSeconds() - cpu };
  };
  /** Takes turns, so that a busy moment on the machine falls on all alike. */
  const medians = async (commands: string[], figure: 'wall' | 'cpu'): Promise<number[]> => {
    const results = commands.map((): number[] => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, command] of commands.entries()) results[index]?.push((await run(command))[figure]);
    }
    return results.map(median);
  };

  const spec = reservedSpec(lab);
  const plain = Object.values(peerCommands(lab));
  const scan = `RACKWARDEN_HOME=${lab.dir}/home ${process.execPath} dist/cli/rackwarden.js scan --all -i ${lab.inventory} -F ${lab.sshConfig} --policy ${spec.policyFile}`;
  const [ours = NaN, pdsh = NaN, clush = NaN] = await medians(
    [scan, ...plain.map((peer) => `${peer}; sleep 1; ${peer}`)],
    'wall',
  );
  yield ratioRow(`First scan of ${NODES} nodes, beside pdsh twice`, ours, pdsh, 1, seconds);
  yield ratioRow('beside clush twice', ours, clush, 1, seconds);

  const refresh = await refreshCpu(own.probes, spec, bothEnds);
  const fresh = await medians(plain, 'cpu');
  // Both peers expand % themselves before ssh sees it.
  const shared = peerCommands(
    lab,
    `-oControlMaster=auto -oControlPersist=60 -oControlPath=${lab.dir}/master-%%n`,
  );
  await run(`${shared.pdsh} 2>/dev/null`);
  const multiplexed = await medians(Object.values(shared), 'cpu');
  yield ratioRow(
    'CPU of a later refresh, both ends, beside the cheaper of pdsh and clush',
    refresh,
    Math.min(...fresh),
    0.1,
    ms,
  );
  yield ratioRow('beside the cheaper with ControlMaster', refresh, Math.min(...multiplexed), 0.33, ms);
}

async function refreshCpu(
  probes: string,
  spec: ReturnType<typeof reservedSpec>,
  nodes: LabCgroup,
): Promise<number> {
  await using engine = startProbe<EngineProbe>(probes, 'engine');
  await engine.remote.open(spec);
  await sleep(10_000);
  const [before, nodesBefore] = [await engine.remote.read(), nodes.cpuSeconds()];
  await sleep(STEADY_MS);
  const after = await engine.remote.read();
  const cpu = after.cpuSeconds - before.cpuSeconds + nodes.cpuSeconds() - nodesBefore;
  return cpu / ((after.frames - before.frames) / NODES);
}

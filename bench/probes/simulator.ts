// The simulated nodes, in a process of their own so that their cost is not the engine's.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Simulator, startSimulator } from '../../main/simulator/simulator';
import { serveProbe } from './rpc';

let simulator: Simulator | undefined;

const probe = {
  async start(nodes: number, processesPerNode: number): Promise<{ inventory: string; sshConfig: string }> {
    simulator = await startSimulator({ nodes, processesPerNode, offlineShare: 0 });
    const inventory = join(dirname(simulator.sshConfig), 'inventory.ini');
    const lines = simulator.hosts.map(
      ({ name, address, port, user }) =>
        `${name} ansible_host=${address} ansible_port=${port} ansible_user=${user}`,
    );
    writeFileSync(inventory, `[all]\n${lines.join('\n')}\n`);
    return { inventory, sshConfig: simulator.sshConfig };
  },
};

export type SimulatorProbe = typeof probe;
serveProbe(probe, async () => simulator?.close());

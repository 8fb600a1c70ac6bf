import { hostname } from 'node:os';
import type { ClusterSpec } from '../../shared/contract/session';
import { InputError } from '../../shared/errors';
import { type Host, hostNamed } from '../../shared/host';
import type { Ask } from '../../shared/prompt';
import { type Inventory, parseHosts, readInventory } from '../config/inventory/inventory';
import { createTransport } from '../node/transport/create-transport';
import type { Transport } from '../node/transport/transport';

/** A cluster's hosts and the way to them. */
export interface Targets extends Pick<Inventory, 'hosts' | 'files' | 'notes'> {
  transport: Transport;
  close(): Promise<void>;
}

function reachedBy(transport: Transport, hosts: Host[]): Targets {
  return { hosts, files: [], notes: [], transport, close: () => transport.close() };
}

async function demoTargets(nodes: number | undefined, ask: Ask): Promise<Targets> {
  const { startSimulator } = await import('../simulator/simulator');
  const simulator = await startSimulator({ nodes });
  const transport = createTransport({ kind: 'ssh2', sshConfig: simulator.sshConfig, ask });
  const close = async (): Promise<void> => {
    await transport.close();
    await simulator.close();
  };
  return { ...reachedBy(transport, simulator.hosts), close };
}

export async function openTargets(
  { targets, transport: kind = 'auto', sshConfig, topologyFile }: ClusterSpec,
  { ask, home, given }: { ask: Ask; home: string; given?: Transport },
): Promise<Targets> {
  const overSsh = (): Transport => given ?? createTransport({ kind, sshConfig, topologyFile, home, ask });
  switch (targets.kind) {
    case 'inventory': {
      const { hosts, files, notes } = await readInventory(targets.file);
      return { ...reachedBy(overSsh(), hosts), files, notes };
    }
    case 'hosts': {
      const hosts = parseHosts(targets.list);
      return reachedBy(overSsh(), hosts);
    }
    case 'scheduler': {
      const [head, ...others] = parseHosts(targets.head);
      if (!head || others.length > 0) throw new InputError('name one head node to take the node list from');
      return reachedBy(overSsh(), [head]);
    }
    case 'local':
      return reachedBy(createTransport({ kind: 'local', ask }), [hostNamed(hostname())]);
    case 'demo':
      return demoTargets(targets.nodes, ask);
  }
}

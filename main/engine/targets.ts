import { hostname } from 'node:os';
import type { ClusterSpec } from '../../shared/contract/session';
import { InputError } from '../../shared/errors';
import { type Host, hostNamed } from '../../shared/host';
import { type Inventory, parseHosts, readInventory } from '../config/inventory/inventory';
import { checkTransportFiles, type TransportSettings } from '../node/transport/create-transport';

/** A cluster's hosts and the way to them. */
export interface Targets extends Pick<Inventory, 'hosts' | 'files' | 'notes'> {
  transport: TransportSettings;
  close(): Promise<void>;
}

function reachedBy(transport: TransportSettings, hosts: Host[]): Targets {
  checkTransportFiles(transport);
  return { hosts, files: [], notes: [], transport, close: () => Promise.resolve() };
}

async function demoTargets(nodes: number | undefined): Promise<Targets> {
  const { startSimulator } = await import('../simulator/simulator');
  const simulator = await startSimulator({ nodes });
  const targets = reachedBy({ kind: 'ssh2', sshConfig: simulator.sshConfig }, simulator.hosts);
  return { ...targets, close: () => simulator.close() };
}

export async function openTargets(
  { targets, transport: kind = 'auto', sshConfig, topologyFile }: ClusterSpec,
  home: string,
): Promise<Targets> {
  const overSsh = { kind, sshConfig, topologyFile, home };
  switch (targets.kind) {
    case 'inventory': {
      const { hosts, files, notes } = await readInventory(targets.file);
      return { ...reachedBy(overSsh, hosts), files, notes };
    }
    case 'hosts':
      return reachedBy(overSsh, parseHosts(targets.list));
    case 'scheduler': {
      const [head, ...others] = parseHosts(targets.head);
      if (!head || others.length > 0) throw new InputError('name one head node to take the node list from');
      return reachedBy(overSsh, [head]);
    }
    case 'local':
      return reachedBy({ kind: 'local' }, [hostNamed(hostname())]);
    case 'demo':
      return demoTargets(targets.nodes);
    case 'service':
      throw new Error('a service watches its own nodes');
  }
}

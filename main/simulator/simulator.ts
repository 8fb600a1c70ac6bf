import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import type { Host } from '../../shared/host';
import { SimulatedCluster, type ClusterOptions } from './cluster';
import { DEMO_NODES } from './layout';
import { createSshServer } from './ssh-server';

export interface Simulator {
  hosts: Host[];
  /** The path of an ssh_config that logs in to them. */
  sshConfig: string;
  close(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';

async function listen(onSocket: (socket: Socket) => void): Promise<{ port: number; close(): void }> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    onSocket(socket);
  });
  await once(server.listen({ port: 0, host: LOOPBACK, backlog: 4096 }), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close: () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

async function writeClientFiles(folder: string, port: number, hostKey: string, key: string): Promise<string> {
  const [config, identity, knownHosts] = [
    join(folder, 'ssh_config'),
    join(folder, 'id'),
    join(folder, 'known_hosts'),
  ];
  const settings = [
    `IdentityFile "${identity}"`,
    'IdentitiesOnly yes',
    'IdentityAgent none',
    `UserKnownHostsFile "${knownHosts}"`,
    'StrictHostKeyChecking yes',
  ];
  await writeFile(identity, key, { mode: 0o600 });
  await writeFile(knownHosts, `[${LOOPBACK}]:${port} ${hostKey}\n`);
  await writeFile(config, `Host *\n${settings.map((line) => `  ${line}\n`).join('')}`);
  return config;
}

/** A simulated Slurm cluster behind a real SSH server on loopback, for the demo and for benchmarks. */
export async function startSimulator(options: Partial<ClusterOptions> = {}): Promise<Simulator> {
  const cluster = new SimulatedCluster({
    nodes: options.nodes ?? DEMO_NODES,
    seed: options.seed ?? 1,
    processesPerNode: options.processesPerNode ?? 60,
    busyShare: options.busyShare ?? 0.02,
    offlineShare: options.offlineShare ?? 0.015,
    rogueShare: options.rogueShare ?? 0.07,
    now: options.now ?? (() => performance.timeOrigin + performance.now()),
  });
  // Not Ed25519: ssh2 writes such a key wrongly when it happens to begin with a zero byte.
  const hostKey = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 });
  const clientKey = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 });
  const folder = await mkdtemp(join(tmpdir(), 'rackwarden-demo-'));
  const live = await listen(createSshServer(cluster, hostKey.private, clientKey.public));
  // A port of our own, since another program could take one that was merely closed.
  const dead = await listen((socket) => socket.resetAndDestroy());
  return {
    hosts: [...cluster.plans.values()].map(({ name, rack, partition, offline }) => ({
      name,
      address: LOOPBACK,
      port: offline ? dead.port : live.port,
      user: name,
      identityFile: null,
      groups: [partition.name, rack],
    })),
    sshConfig: await writeClientFiles(folder, live.port, hostKey.public, clientKey.private),
    close: async () => {
      live.close();
      dead.close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

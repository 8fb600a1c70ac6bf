import { chmodSync, mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { whyNoLab } from './availability';
import { below, createBelow, machineHierarchies, mountedIn, type Hierarchy } from './hierarchies';
import { generateKey } from './keys';
import { LabNode } from './node';
import { writeAccounts, writeFstab, writeLines, writeNameService, writeSshdConfig } from './node-files';
import type { LabOptions, NodeOptions } from './options';
import { reservePort } from './ports';
import { armTearDown } from './tear-down';
import { withStandardUsers } from './users';

export interface Lab {
  /** Removed with the lab. Every node sees it at the same path, and root there can write to it. */
  dir: string;
  nodes: LabNode[];
  node(name: string): LabNode;
  /** The node names, one a line; `sshConfig` resolves them. */
  inventory: string;
  sshConfig: string;
  knownHosts: string;
  /** Logs in as any user of any node. */
  identityFile: string;
  sshConfigFor(login: string): string;
  /** Writes a file into `dir` and gives its path. */
  write(name: string, content: string): string;
  close(): Promise<void>;
}

interface Site {
  dir: string;
  nodeNames: string[];
  authorizedKey: string;
  labCgroups: Hierarchy[];
}

async function prepareNode(name: string, options: NodeOptions, site: Site): Promise<LabNode> {
  const dir = join(site.dir, name);
  const port = await reservePort();
  const users = withStandardUsers(options.users ?? []);
  const keyTypes = options.hostKeyTypes ?? ['ed25519'];
  writeLines(join(dir, 'node.log'), []);
  writeAccounts(dir, users, site.authorizedKey);
  writeNameService(dir, site.nodeNames);
  writeSshdConfig(dir, port, keyTypes, options.sshdConfig ?? []);
  writeFstab(dir, mountedIn(options.cgroups ?? 'hybrid', site.labCgroups));
  const hostKeys = await Promise.all(
    keyTypes.map((type) => generateKey(join(dir, `etc/ssh/ssh_host_${type}_key`), type)),
  );
  return new LabNode({ name, port, dir, hostKeys, users, labCgroups: site.labCgroups, options });
}

function describeSite(dir: string, nodes: LabNode[], login: string): Omit<Lab, 'close'> {
  const write = (name: string, content: string) => {
    writeLines(join(dir, name), [content.replace(/\n$/, '')]);
    return join(dir, name);
  };
  const identityFile = join(dir, 'id_ed25519');
  const knownHosts = write(
    'known_hosts',
    nodes.flatMap(({ port, hostKeys }) => hostKeys.map((key) => `[127.0.0.1]:${port} ${key}`)).join('\n'),
  );
  const sshConfigOf = (user: string) =>
    [
      ...nodes.map(({ name, port }) => `Host ${name}\n  HostName 127.0.0.1\n  Port ${port}`),
      'Host *',
      `  User ${user}`,
      `  IdentityFile ${identityFile}`,
      '  IdentitiesOnly yes',
      `  UserKnownHostsFile ${knownHosts}`,
      '  GlobalKnownHostsFile /dev/null',
    ].join('\n');
  return {
    dir,
    nodes,
    node(name) {
      const node = nodes.find((candidate) => candidate.name === name);
      if (!node) throw new Error(`The lab has no node ${name}`);
      return node;
    },
    inventory: write('inventory', nodes.map(({ name }) => name).join('\n')),
    sshConfig: write('ssh_config', sshConfigOf(login)),
    knownHosts,
    identityFile,
    sshConfigFor: (user) => write(`ssh_config.${user}`, sshConfigOf(user)),
    write,
  };
}

export async function startLab({ nodes = 1, login = 'admin', ...common }: LabOptions = {}): Promise<Lab> {
  const obstacle = whyNoLab();
  if (obstacle !== null) throw new Error(`Cannot start: ${obstacle}`);

  const dir = mkdtempSync('/tmp/rackwarden-lab-');
  const ownCgroups = machineHierarchies();
  const close = armTearDown(
    below(ownCgroups, basename(dir)).map((cgroup) => cgroup.dir),
    dir,
  );
  try {
    chmodSync(dir, 0o755);
    const wanted = typeof nodes === 'number' ? Array.from({ length: nodes }, (): NodeOptions => ({})) : nodes;
    const site: Site = {
      dir,
      nodeNames: wanted.map(({ name }, index) => name ?? `n${String(index + 1).padStart(2, '0')}`),
      authorizedKey: await generateKey(join(dir, 'id_ed25519')),
      labCgroups: createBelow(ownCgroups, basename(dir)),
    };
    const prepared = await Promise.all(
      wanted.map((options, index) => prepareNode(site.nodeNames[index]!, { ...common, ...options }, site)),
    );
    const lab = { ...describeSite(dir, prepared, login), close };
    await Promise.all(prepared.map((node) => node.start()));
    return lab;
  } catch (error) {
    await close();
    throw error;
  }
}

import { chmodSync, mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { whyNoLab } from './availability';
import { writeClientFiles, type ClientFiles } from './client-files';
import { below, createBelow, machineHierarchies, mountedIn, type Hierarchy } from './hierarchies';
import { generateKey } from './keys';
import { LabNode } from './node';
import { writeAccounts, writeFstab, writeLines, writeNameService, writeSshdConfig } from './node-files';
import type { LabOptions, NodeOptions } from './options';
import { reservePort } from './ports';
import { armTearDown } from './tear-down';
import { withStandardUsers } from './users';

/** Every node sees `dir` at the same path, and root there can write to it. */
export interface Lab extends ClientFiles {
  nodes: LabNode[];
  node(name: string): LabNode;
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
  return {
    ...writeClientFiles(dir, nodes, login),
    nodes,
    node(name) {
      const node = nodes.find((candidate) => candidate.name === name);
      if (!node) throw new Error(`The lab has no node ${name}`);
      return node;
    },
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

import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { basename, resolve } from 'node:path';
import type { ClusterSpec, SavedCluster } from '../../../shared/contract/session';
import { memoised } from '../../base/memoise';
import { parseHosts } from '../inventory/inventory';

type Targets = ClusterSpec['targets'];

/** How a cluster gets to its machines. */
export interface Access {
  id: string;
  /** Equal for the same targets, however they were spelled. */
  targetsKey: string;
  sshConfig: string | null;
}

const MAX_NAME_LENGTH = 60;

/** A path typed into the window has passed through no shell. */
export function absolutePath(path: string, folder = '.'): string {
  return resolve(
    folder,
    path.replace(/^~(?=[/\\])/, () => homedir()),
  );
}

/** With links followed. A pipe or a missing file keeps its path. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

export function clusterIdOf(kind: Targets['kind'], key: string): string {
  return `${kind}-${digestOf(key)}`;
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

/** What tells one cluster from another, and what to call it. */
function describe(targets: Targets): { key: string; name: string } {
  switch (targets.kind) {
    case 'inventory':
      return { key: targets.file, name: basename(targets.file) };
    case 'hosts':
      return { key: targets.list, name: targets.list.slice(0, MAX_NAME_LENGTH) };
    case 'scheduler':
      return { key: targets.head, name: targets.head };
    case 'local':
      return { key: hostname(), name: hostname() };
    case 'service':
      return { key: JSON.stringify([targets.address, targets.home, targets.cluster]), name: targets.address };
    case 'demo':
      return { key: String(targets.nodes ?? ''), name: 'Demo (simulated)' };
  }
}

/** With the id that its targets alone give. Paths are made absolute, so that it opens again from any folder. */
export function identifyCluster(given: ClusterSpec): SavedCluster {
  const spec = structuredClone(given);
  if (spec.targets.kind === 'inventory') spec.targets.file = absolutePath(spec.targets.file);
  for (const file of ['policyFile', 'sshConfig', 'topologyFile'] as const) {
    // To ssh, `-F none` means no configuration at all.
    if (spec[file] !== undefined && spec[file] !== 'none') spec[file] = absolutePath(spec[file]);
  }
  const { key, name } = describe(spec.targets);
  return { id: clusterIdOf(spec.targets.kind, key), name: spec.name ?? name, spec };
}

const digestOfHosts = memoised((list: string) => {
  const hosts = parseHosts(list).map(({ address, port }) => `${address.toLowerCase()} ${port ?? ''}`);
  return digestOf(hosts.sort().join('\n'));
});

function targetsKeyOf(targets: Targets): string {
  if (targets.kind === 'inventory') return realPath(targets.file);
  if (targets.kind !== 'hosts') return describe(targets).key.toLowerCase();
  return digestOfHosts(targets.list);
}

/** The same however a path or a host list was spelled. */
export function accessOf({ targets, sshConfig }: ClusterSpec): Omit<Access, 'id'> {
  const usesSsh = targets.kind !== 'local' && targets.kind !== 'demo';
  return {
    targetsKey: `${targets.kind} ${targetsKeyOf(targets)}`,
    sshConfig: usesSsh && sshConfig !== undefined ? realPath(sshConfig) : null,
  };
}

import { createHash } from 'node:crypto';
import { homedir, hostname } from 'node:os';
import { basename, resolve } from 'node:path';
import type { ClusterSpec, SavedCluster } from '../../shared/contract/session';

type Targets = ClusterSpec['targets'];

const MAX_NAME_LENGTH = 60;

/** A path typed into the window has passed through no shell. */
const absolute = (path: string): string => resolve(path.replace(/^~(?=[/\\])/, () => homedir()));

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
    case 'demo':
      return { key: String(targets.nodes ?? ''), name: 'Demo (simulated)' };
  }
}

/** Paths are made absolute, so that the cluster opens again from any folder. */
export function identifyCluster(given: ClusterSpec): SavedCluster {
  const spec = structuredClone(given);
  if (spec.targets.kind === 'inventory') spec.targets.file = absolute(spec.targets.file);
  for (const file of ['policyFile', 'sshConfig', 'topologyFile'] as const) {
    // To ssh, `-F none` means no configuration at all.
    if (spec[file] !== undefined && spec[file] !== 'none') spec[file] = absolute(spec[file]);
  }
  const { key, name } = describe(spec.targets);
  const digest = createHash('sha256').update(key).digest('hex').slice(0, 12);
  return { id: `${spec.targets.kind}-${digest}`, name: spec.name ?? name, spec };
}

import type { ClusterSpec } from './contract/session';

/** The ways to say which nodes, for messages. */
export const TARGET_CHOICES =
  '--cluster NAME, --all-clusters, -i INVENTORY, -w HOSTLIST, --head HOST, --local or --demo';

export function describeTargets({ targets }: ClusterSpec): string {
  switch (targets.kind) {
    case 'inventory':
      return targets.file;
    case 'hosts':
      return targets.list;
    case 'scheduler':
      return `The nodes that ${targets.head} lists`;
    case 'local':
      return 'This machine';
    case 'demo':
      return 'Simulated';
    case 'service':
      return `The service at ${targets.address}`;
  }
}

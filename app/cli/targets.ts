import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import type { ClusterRequest, ClusterSpec } from '../../shared/contract/session';
import { TARGET_CHOICES } from '../../shared/describe-targets';
import { InputError } from '../../shared/errors';
import { integerBetween, once, repeated } from './option-parsers';

export interface TargetOptions {
  cluster?: string;
  allClusters?: true;
  inventory?: string;
  hosts?: string[];
  head?: string;
  local?: true;
  demo?: true;
  demoNodes?: number;
  sshConfig?: string;
  transport?: ClusterSpec['transport'];
  topology?: string;
  policy?: string;
  readOnly?: true;
}

/** Adds the options of every command that opens a cluster, `--policy` and `--read-only` among them. */
export function addTargetOptions(command: Command): Command {
  return command
    .usage('[TARGETS] [options]')
    .optionsGroup("TARGETS (choose one, or none for the site file's default):")
    .option('--cluster <name>', 'a cluster of the site file, or one that the console has saved', once)
    .option('--all-clusters', 'every cluster of the site file')
    .option('-i, --inventory <file>', 'a host list, Ansible inventory, slurm.conf or the like', once)
    .option('-w, --hosts <hostlist>', "hosts such as 'n[01-16],admin@login1:2222'; may be repeated", repeated)
    .option('--head <host>', 'every node that the scheduler on this host lists', once)
    .option('--local', 'this machine, without SSH')
    .option('--demo', 'a simulated cluster')
    .optionsGroup('Connecting:')
    .option('-F, --ssh-config <file>', 'an ssh_config file, as for ssh')
    .addOption(
      new Option('--transport <kind>', 'how to reach nodes').choices(['auto', 'ssh2', 'openssh', 'clush']),
    )
    .option('--topology <file>', "ClusterShell's gateways; implies --transport clush")
    .option('--demo-nodes <count>', 'the size of the simulated cluster', integerBetween(1, 10_000))
    .optionsGroup('Options:')
    .option('--policy <file>', 'the policy, in YAML or as ducc.properties', once)
    .option('--read-only', 'refuse whatever would change a node');
}

function targetsIn(options: TargetOptions): ClusterSpec['targets'][] {
  const chosen: ClusterSpec['targets'][] = [];
  if (options.inventory !== undefined) chosen.push({ kind: 'inventory', file: resolve(options.inventory) });
  if (options.hosts) chosen.push({ kind: 'hosts', list: options.hosts.join(' ') });
  if (options.head !== undefined) chosen.push({ kind: 'scheduler', head: options.head });
  if (options.local) chosen.push({ kind: 'local' });
  if (options.demo) chosen.push({ kind: 'demo', nodes: options.demoNodes });
  return chosen;
}

export function hasTargets(options: TargetOptions): boolean {
  return options.cluster !== undefined || targetsIn(options).length > 0;
}

function targetsOf(options: TargetOptions): ClusterRequest['targets'] {
  const [targets, ...more] = targetsIn(options);
  const given = [targets, ...more, options.cluster, options.allClusters].filter((each) => each !== undefined);
  if (given.length > 1) throw new InputError(`give only one of ${TARGET_CHOICES}`);
  if (options.demoNodes !== undefined && !options.demo) throw new InputError('--demo-nodes needs --demo');
  return targets;
}

function absolute(file: string | undefined): string | undefined {
  return file === undefined ? undefined : resolve(file);
}

/** Throws an `InputError` if the options name more than one set of nodes. */
export function clusterRequestOf(options: TargetOptions): ClusterRequest {
  const transport = options.transport ?? (options.topology === undefined ? undefined : 'clush');
  if (options.topology !== undefined && transport !== 'clush')
    throw new InputError('--topology needs --transport clush');
  return {
    cluster: options.cluster,
    allClusters: options.allClusters,
    targets: targetsOf(options),
    policyFile: absolute(options.policy),
    sshConfig: options.sshConfig === 'none' ? 'none' : absolute(options.sshConfig),
    transport,
    topologyFile: absolute(options.topology),
  };
}

import type { SchedulerKind } from '../../shared/scheduler';
import type { NodeSnapshot, Process } from '../node/model/snapshot';

const DAEMONS = new Map<string, SchedulerKind>([
  ['slurmd', 'slurm'],
  ['slurmctld', 'slurm'],
  ['pbs_mom', 'pbs'],
  ['pbs_server', 'pbs'],
  ['pbs_server.bin', 'pbs'],
  ['condor_master', 'htcondor'],
  ['condor_startd', 'htcondor'],
  ['sge_qmaster', 'gridengine'],
  ['sge_execd', 'gridengine'],
]);

const JAVA_DAEMONS: [RegExp, SchedulerKind][] = [
  [/ org\.apache\.hadoop\.yarn\.server\.(?:nodemanager\.Node|resourcemanager\.Resource)Manager\b/, 'yarn'],
  [/ -Dproc_(?:node|resource)manager /, 'yarn'],
  [/ -Dducc\.deploy\.components=agent\b/, 'ducc'],
];

const CLIENTS = new Map<string, SchedulerKind>([
  ['squeue', 'slurm'],
  ['yarn', 'yarn'],
  ['pbsnodes', 'pbs'],
  ['condor_status', 'htcondor'],
  ['qhost', 'gridengine'],
]);

const SCHEDULER_ACCOUNTS = new Set(['slurm', 'yarn', 'hadoop', 'ducc', 'condor', 'sgeadmin']);
const USUAL_MIN_UID = 1000;

/** What a node shows of schedulers. */
export interface Signs {
  hostname: string;
  /** Those whose daemon runs here. */
  daemons: Set<SchedulerKind>;
  /** Those whose client is installed, which does not show that anyone uses it. */
  clients: Set<SchedulerKind>;
  /** A process that may be a daemon has not been read in full yet. */
  incomplete: boolean;
}

function daemonKind({ name, args }: Process): SchedulerKind | undefined {
  return DAEMONS.get(name) ?? JAVA_DAEMONS.find(([pattern]) => pattern.test(args ?? ''))?.[1];
}

/** A user can give a process any name, so only those of root and of service accounts count. */
export function readSigns({ facts, processes, userNames }: NodeSnapshot): Signs {
  const clients = new Set(facts.tools.flatMap((tool) => CLIENTS.get(tool) ?? []));
  const signs: Signs = { hostname: facts.hostname, daemons: new Set(), clients, incomplete: false };
  for (const process of processes.values()) {
    const { name, uid, args } = process;
    if (uid === null || (name !== 'java' && !DAEMONS.has(name))) continue;
    const isSystem = uid < (facts.minUid ?? USUAL_MIN_UID);
    const user = userNames.get(uid);
    if (!isSystem && user !== undefined && !SCHEDULER_ACCOUNTS.has(user ?? '')) continue;
    const kind = daemonKind(process);
    if (kind !== undefined && (isSystem || user !== undefined)) signs.daemons.add(kind);
    else if (kind !== undefined || args === null) signs.incomplete = true;
  }
  return signs;
}

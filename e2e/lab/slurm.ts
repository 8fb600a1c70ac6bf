import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { startLab, type Lab } from './lab';
import type { LabNode } from './node';
import type { NodeOptions } from './options';
import { reservePort } from './ports';
import { waitFor } from './wait';

export interface SlurmLabOptions {
  /** Slurm's name for each compute node. Their host and SSH names are n01, n02, ... Default: the same. */
  nodes?: string[];
  /** Whether jobs get cgroups. Default: true. */
  jobCgroups?: boolean;
  /** Slurm tracks process groups, so a process that calls setsid outlives its job. Default: without cgroups. */
  leaky?: boolean;
  /** More lines for slurm.conf. */
  config?: string[];
  /** For the head node. Its `setup` runs before slurmctld starts. */
  head?: NodeOptions;
}

export interface SlurmLab extends Lab {
  /** Runs slurmctld, and is not in `inventory`. */
  head: LabNode;
  /** Gives the job's id. `flags` are sbatch's, such as `-w n01`. */
  submit(user: string, script: string, flags?: string): Promise<string>;
  /** Submits, and waits until the job runs. */
  startJob(user: string, script: string, flags?: string): Promise<string>;
  /** Cancels every job, and waits until the queue is empty. */
  cancelAll(): Promise<void>;
  stopController(): Promise<void>;
  startController(): Promise<void>;
  /** Restarts the controller with these lines in place of `config`. */
  reconfigure(config: string[]): Promise<void>;
}

const bootScript = readFileSync(new URL('slurm-boot.sh', import.meta.url), 'utf8');
const hostOf = (index: number) => `n${String(index + 1).padStart(2, '0')}`;

/** Partitions `batch` (the default) and `secret` (hidden). Each node claims 16 cores and 2 GPUs. */
async function slurmConf(
  dir: string,
  nodes: string[],
  jobCgroups: boolean,
  leaky: boolean,
): Promise<string[]> {
  const ports = await Promise.all(nodes.map(reservePort));
  return [
    'ClusterName=lab',
    'SlurmctldHost=head(127.0.0.1)',
    `SlurmctldPort=${await reservePort()}`,
    `StateSaveLocation=${dir}/slurm-state`,
    'CommunicationParameters=NoCtldInAddrAny,NoInAddrAny',
    'SlurmdParameters=config_overrides',
    'SelectType=select/cons_tres',
    'SelectTypeParameters=CR_CPU_Memory',
    'DefMemPerCPU=100',
    'SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1,sched_min_interval=0',
    'MessageTimeout=5',
    'ReturnToService=2',
    'KillWait=1',
    'MailProg=/bin/true',
    'GresTypes=gpu',
    `ProctrackType=proctrack/${leaky ? 'pgid' : 'cgroup'}`,
    `JobAcctGatherType=jobacct_gather/${jobCgroups ? 'cgroup' : 'none'}`,
    'NodeName=DEFAULT CPUs=16 RealMemory=4000 Gres=gpu:2',
    ...nodes.map(
      (name, index) =>
        `NodeName=${name} NodeAddr=127.0.0.1 NodeHostname=${hostOf(index)} Port=${ports[index]}`,
    ),
    'PartitionName=batch Nodes=ALL Default=YES',
    'PartitionName=secret Nodes=ALL Hidden=YES',
  ];
}

/** Real slurmctld, slurmd and munge, each node in namespaces of its own. */
export async function startSlurmLab({
  nodes = ['n01', 'n02'],
  jobCgroups = true,
  leaky = !jobCgroups,
  config = [],
  head: ofHead = {},
}: SlurmLabOptions = {}): Promise<SlurmLab> {
  const setup = (name: string) => `[[ ! -e $LAB_DIR/slurm.conf ]] || bash "$LAB_DIR/slurm-boot.sh" ${name}`;
  const hosts = nodes.map((name, index) => ({ name: hostOf(index), setup: setup(name) }));
  const plans = [...hosts, { ...ofHead, name: 'head', setup: `${ofHead.setup ?? ''}\n${setup('')}` }];
  const lab = await startLab({ nodes: plans });
  const head = lab.node('head');
  const controllerIsUp = () =>
    waitFor('slurmctld', async () => (await head.tryRun('scontrol ping')).stdout.includes('is UP'));

  try {
    const base = await slurmConf(lab.dir, nodes, jobCgroups, leaky);
    const writeConf = (lines: string[]) => lab.write('slurm.conf', [...base, ...lines].join('\n'));
    writeConf(config);
    lab.write('cgroup.conf', 'CgroupPlugin=cgroup/v1');
    lab.write('gres.conf', 'Name=gpu File=/dev/gpu[0-1]');
    lab.write('munge.key', randomBytes(64).toString('hex'));
    lab.write('slurm-boot.sh', bootScript);
    for (const { name, setup: boot } of plans.toReversed()) {
      await lab
        .node(name)
        .run(`LAB_DIR=${lab.dir}; export LAB_DIR; exec >>$LAB_DIR/${name}/node.log 2>&1; ${boot}`);
      if (name === 'head') await controllerIsUp();
    }
    await waitFor('idle Slurm nodes', async () => (await head.run('sinfo -h -p batch -o %T')) === 'idle\n');

    const slurm: SlurmLab = {
      ...lab,
      head,
      inventory: lab.write('inventory', hosts.map(({ name }) => name).join('\n')),
      async submit(user, script, flags = '') {
        const sbatch = `sbatch --parsable -D /tmp -o /dev/null ${flags} <<'JOB'\n#!/bin/bash\n${script}\nJOB`;
        return (await head.run(sbatch, { user })).trim();
      },
      async startJob(user, script, flags) {
        const id = await slurm.submit(user, script, flags);
        await waitFor(`job ${id}`, async () =>
          /^(RUNNING\n)+$/.test(await head.run(`squeue -h -j ${id} -o %T`)),
        );
        return id;
      },
      async cancelAll() {
        await head.run('squeue -ah -o %A | xargs -r scancel --quiet');
        await waitFor('an empty queue', async () => (await head.run('squeue -ah')) === '');
      },
      async stopController() {
        const pid = Number(await head.run('cat /run/slurmctld.pid'));
        await head.run(`kill ${pid}`);
        await waitFor('slurmctld to stop', () => !head.isAlive(pid));
      },
      async startController() {
        await head.daemon(`exec slurmctld -D >>${head.dir}/node.log 2>&1`);
        await controllerIsUp();
      },
      async reconfigure(lines) {
        await slurm.stopController();
        writeConf(lines);
        await slurm.startController();
      },
    };
    return slurm;
  } catch (error) {
    const logs = lab.nodes.map((node) => node.log()).join('');
    await lab.close();
    throw new Error(`Slurm did not start:\n${logs}`, { cause: error });
  }
}

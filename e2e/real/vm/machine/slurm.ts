import { waitFor } from '../../../lab';
import { VM_PATIENCE_MS, type VirtualMachine } from './virtual-machine';

/** One node of 2 cores and 1,000 MB, which runs its own controller. Jobs may share cores. */
export async function startSlurm(vm: VirtualMachine): Promise<void> {
  await vm.run('systemctl start munge && systemctl start slurmctld slurmd');
  const isIdle = async () => (await vm.tryRun('sinfo -h -o %T')).stdout === 'idle\n';
  await waitFor('an idle Slurm node', isIdle, VM_PATIENCE_MS);
}

/** Gives the job's id once it runs. The user does not log in for it. `flags` are sbatch's. */
export async function startJob(
  vm: VirtualMachine,
  user: string,
  script: string,
  flags = '',
): Promise<string> {
  const asUser = `setpriv --reuid=${user} --regid=${user} --init-groups --reset-env`;
  const sbatch = `${asUser} sbatch --parsable -D /tmp -o /dev/null ${flags}`;
  const id = (await vm.run(sbatch, { input: `#!/bin/bash\n${script}\n` })).trim();
  const runs = async () => (await vm.run(`squeue -h -j ${id} -o %T`)) === 'RUNNING\n';
  await waitFor(`job ${id} to run`, runs, VM_PATIENCE_MS);
  return id;
}

export async function cancelJobs(vm: VirtualMachine): Promise<void> {
  await vm.run('scancel --quiet --partition batch');
  await waitFor('an empty queue', async () => (await vm.run('squeue -h')) === '', VM_PATIENCE_MS);
}

export async function stopSlurm(vm: VirtualMachine): Promise<void> {
  await cancelJobs(vm);
  await vm.run('systemctl stop slurmd slurmctld');
}

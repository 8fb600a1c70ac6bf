export { cancelJobs, startJob, startSlurm, stopSlurm } from './slurm';
export { VM_HOST, VM_PATIENCE_MS, type VirtualMachine } from './virtual-machine';

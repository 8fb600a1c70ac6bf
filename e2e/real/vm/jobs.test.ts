import { containersSuite } from './containers.suite';
import { describeVm } from './describe-vm';
import { slurmSuite } from './slurm.suite';

describeVm((vm) => {
  slurmSuite(vm);
  containersSuite(vm);
});

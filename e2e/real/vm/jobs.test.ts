import { containersSuite } from './containers.suite';
import { describeVm } from './describe-vm';
import { slowNodeSuite } from './slow-node.suite';
import { slurmSuite } from './slurm.suite';

describeVm((vm) => {
  slurmSuite(vm);
  containersSuite(vm);
  slowNodeSuite(vm);
});

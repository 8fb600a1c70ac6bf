// Keeps a virtual machine up, so that whoever works on its tests need not wait for a boot each time.
import { bootVm, KEPT_VM } from './boot';

const { files } = await bootVm();
console.log(`The virtual machine runs until this program ends.

  ssh -F ${files.sshConfigFor('root')} n01
  npx rackwarden scan -i ${files.inventory} -F ${files.sshConfig}
  ${KEPT_VM}=${files.dir} npx vitest run --project real e2e/real/vm -t NAME`);

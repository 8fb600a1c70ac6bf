import { afterAll, beforeAll } from 'vitest';
import { describeReal } from '../support';
import type { VirtualMachine } from './machine';
import { bootOrJoinVm } from './machine/boot';

const needs = {
  lab: true,
  programs: ['qemu-system-x86_64', 'mmdebstrap', 'mke2fs', 'micromamba'],
  whyNot: () => (process.arch === 'x64' ? null : 'needs an x86-64 machine'),
};

/** One boot serves all the suites of `body`, so each leaves no user's process behind. A machine uses one core. */
export function describeVm(body: (vm: () => VirtualMachine) => void): void {
  describeReal('On a virtual machine with systemd', needs, () => {
    let machine: VirtualMachine | undefined;
    beforeAll(async () => {
      machine = await bootOrJoinVm();
    }, 2_400_000);
    afterAll(() => machine?.close());
    body(() => machine!);
  });
}

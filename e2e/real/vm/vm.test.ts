import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeReal } from '../support';
import { containersSuite } from './containers.suite';
import type { VirtualMachine } from './machine';
import { bootOrJoinVm } from './machine/boot';
import { serviceSuite } from './service.suite';
import { slurmSuite } from './slurm.suite';
import { systemdSuite } from './systemd.suite';

const needs = {
  lab: true,
  programs: ['qemu-system-x86_64', 'mmdebstrap', 'mke2fs', 'micromamba'],
  whyNot: () => (process.arch === 'x64' ? null : 'needs an x86-64 machine'),
};

// One file, so that one boot serves every suite. Each suite leaves no user's process behind.
describeReal('On a virtual machine with systemd', needs, () => {
  let machine: VirtualMachine | undefined;
  const vm = () => machine!;

  beforeAll(async () => {
    machine = await bootOrJoinVm();
  }, 2_400_000);
  afterAll(() => machine?.close());

  it('there is only cgroup v2, and a login gets a scope from logind', async () => {
    expect(await vm().run('findmnt -n -t cgroup,cgroup2 -o FSTYPE')).toBe('cgroup2\n');
    const pid = await vm().daemon('exec sleep 600', { user: 'u2001' });
    expect(await vm().cgroupOf(pid)).toMatch(/^\/user\.slice\/user-2001\.slice\/session-\d+\.scope$/);
    await vm().clearUser('u2001');
    expect(await vm().isAlive(pid)).toBe(false);
  });

  systemdSuite(vm);
  slurmSuite(vm);
  containersSuite(vm);
  serviceSuite(vm);
});

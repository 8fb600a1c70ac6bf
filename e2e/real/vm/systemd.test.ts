import { expect, it } from 'vitest';
import { describeVm } from './describe-vm';
import { limitSuite } from './limit.suite';
import { serviceSuite } from './service.suite';
import { systemdSuite } from './systemd.suite';

describeVm((vm) => {
  it('there is only cgroup v2, and a login gets a scope from logind', async () => {
    expect(await vm().run('findmnt -n -t cgroup,cgroup2 -o FSTYPE')).toBe('cgroup2\n');
    const pid = await vm().daemon('exec sleep 600', { user: 'u2001' });
    expect(await vm().cgroupOf(pid)).toMatch(/^\/user\.slice\/user-2001\.slice\/session-\d+\.scope$/);
    await vm().clearUser('u2001');
    expect(await vm().isAlive(pid)).toBe(false);
  });

  systemdSuite(vm);
  limitSuite(vm);
  serviceSuite(vm);
});

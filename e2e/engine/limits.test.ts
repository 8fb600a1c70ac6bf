import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { type Lab, type LabNode, startLab } from '../lab';
import { describeLab } from '../lab/vitest';
import { builtCli, runToEnd } from '../support/command-line';
import { clearUsers, startOperator } from './testing/operator';

const SLEEP = 'exec sleep 600';
const PATIENTLY = { timeout: 30_000 };

describeLab('limits through the cgroup files', () => {
  let lab: Lab;
  let node: LabNode;
  beforeAll(async () => {
    lab = await startLab();
    node = lab.node('n01');
  });
  afterEach(() => clearUsers(node));
  afterAll(() => lab.close());

  const cpuCgroupOf = async (pid: number) =>
    /^\d+:cpu(?:,cpuacct)?:(.*)$/m.exec(await node.run(`cat /proc/${pid}/cgroup`))?.[1];
  const rackwarden = (login: string, ...args: string[]) => {
    const policy = lab.write('policy.yaml', 'scheduler: none\n');
    const targets = ['-i', lab.inventory, '-F', lab.sshConfigFor(login), '--policy', policy];
    return runToEnd([...builtCli, ...args, ...targets], { RACKWARDEN_HOME: join(lab.dir, 'home') });
  };

  test("a user's own cgroup has its CPU capped, never its memory under v1, and gets the site's values back", async () => {
    const cgroup = node.createCgroup('/user.slice/user-2001.slice', { cpuCores: 1.5, memoryBytes: 2 ** 30 });
    const files = ['cpu.cfs_quota_us', 'memory.soft_limit_in_bytes', 'memory.limit_in_bytes'];
    const values = () => files.map((file) => cgroup.read(file).trim());
    const before = values();
    await node.daemon(SLEEP, { user: 'u2001', cgroup });
    const { call } = await startOperator(lab, { login: 'root' });
    const terms = { user: 'u2001', cpuPercent: 20, memoryBytes: 2 ** 26, seconds: 600 };
    expect(await call('limits.set', terms)).toMatchObject([
      { outcome: 'applied', detail: expect.stringContaining('memory is not capped') },
    ]);
    expect(values()).toEqual(['20000', ...before.slice(1)]);

    const elsewhere = await startOperator(lab, { login: 'root' });
    expect((await elsewhere.call('limits.set', terms))[0]?.detail).toContain('another data folder');
    await call('limits.lift', { user: 'u2001' });
    expect(values()).toEqual(before);

    await call('limits.set', terms);
    cgroup.write('cpu.cfs_quota_us', '70000');
    await call('limits.lift', { user: 'u2001' });
    expect(values()).toEqual(['70000', ...before.slice(1)]);
    expect(await node.run('ls -A /tmp')).not.toContain('rackwarden-limit');
  });

  test('processes in no cgroup are gathered in one, new logins too, and a job stays where it is', async () => {
    const job = node.createCgroup('/slurm/uid_2002/job_42');
    const inJob = await node.daemon(SLEEP, { user: 'u2002', cgroup: job });
    const first = await node.daemon(SLEEP, { user: 'u2002' });
    const { call } = await startOperator(lab, { login: 'root' });
    await call('limits.set', { user: 'u2002', cpuPercent: 20, seconds: 600 });
    const own = '/rackwarden.slice/user-2002.slice';
    expect(await node.run(`cat /sys/fs/cgroup/cpu${own}/cpu.cfs_quota_us`)).toBe('20000\n');
    const second = await node.daemon(SLEEP, { user: 'u2002' });
    await expect.poll(() => cpuCgroupOf(second), PATIENTLY).toBe(own);
    expect([await cpuCgroupOf(first), await cpuCgroupOf(inJob)]).toEqual([own, '/slurm/uid_2002/job_42']);

    await call('limits.lift', { user: 'u2002' });
    expect([await cpuCgroupOf(first), await cpuCgroupOf(second)]).toEqual(['/', '/']);
    expect(await node.run('ls /sys/fs/cgroup/cpu/')).not.toContain('rackwarden');
  });

  test('with no service the command still ends its limit, and without root it offers renice', async () => {
    const pid = await node.daemon(SLEEP, { user: 'u2003' });
    const terms = ['limit', '--user', 'u2003', '--cpu', '10', '--yes', '--for'];
    expect(await rackwarden('admin', ...terms, '1h')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(
        'only renice is possible: the node has no systemd, and the login is not root',
      ),
    });
    const { code, stderr } = await rackwarden('root', ...terms, '1h');
    expect([code, await cpuCgroupOf(pid)]).toEqual([0, '/rackwarden.slice/user-2003.slice']);
    expect((await rackwarden('root', 'limits')).stdout).toMatch(/^n01 +u2003 +10% .* active /m);
    const again = await rackwarden('root', ...terms, '3s');
    await expect.poll(() => cpuCgroupOf(pid), PATIENTLY).toBe('/');
    expect(stderr).toContain('stays in the background');
    for (const [, keeper] of (stderr + again.stderr).matchAll(/PID (\d+)/g))
      await expect
        .poll(async () => (await runToEnd(['cat', `/proc/${keeper}/cmdline`], {})).stdout, PATIENTLY)
        .toBe('');
  });
});

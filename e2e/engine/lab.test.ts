import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { longUserName, namelessUid, startLab, waitFor, type Lab } from '../lab';
import { below, machineHierarchies } from '../lab/hierarchies';
import { describeLab } from '../lab/vitest';

describeLab('the lab', () => {
  let lab: Lab;
  const ssh = async (host: string, command: string) =>
    (await promisify(execFile)('ssh', ['-F', lab.sshConfig, host, command])).stdout;

  beforeAll(async () => {
    lab = await startLab({
      nodes: [{ setup: 'echo set | tee /etc/lab-mark /usr/lab-mark' }, { cgroups: 'v2' }],
    });
  });
  afterAll(() => lab.close());

  it('gives admin sudo for kill alone, and viewer none', async () => {
    expect(await ssh('n01', 'hostname; sudo -n kill -0 1 && id -un')).toBe('n01\nadmin\n');
    await expect(ssh('n01', 'sudo -n id')).rejects.toThrow('password is required');
    await expect(ssh('viewer@n01', 'sudo -n kill -0 1')).rejects.toThrow('password is required');
    expect(await ssh(`${longUserName}@n02`, 'id -un | tr -d "\\n" | wc -c')).toBe('32\n');
  });

  it("keeps a node's files and processes from the machine and from other nodes", async () => {
    const pid = await lab.node('n01').daemon('sleep 7001', { user: namelessUid });
    await expect
      .poll(() => lab.node('n01').process(pid))
      .toMatchObject({ ppid: 1, uid: namelessUid, args: 'sleep 7001' });
    expect(await ssh('n02', 'ps -Ao args')).not.toContain('sleep 7001');
    expect(await ssh('n01', 'cat /etc/lab-mark /usr/lab-mark')).toBe('set\nset\n');
    expect(['/etc/lab-mark', '/usr/lab-mark'].filter(existsSync)).toEqual([]);
    expect(await ssh('n01', 'findmnt -no VFS-OPTIONS /')).toMatch(/^ro/);
  });

  it('reaps orphans', async () => {
    const node = lab.node('n02');
    const pid = await node.daemon('true', { user: 'u2001' });
    await expect.poll(() => node.process(pid)).toBeUndefined();
  });

  it.each(['n01', 'n02'])('counts CPU time in a cgroup of %s', async (name) => {
    const node = lab.node(name);
    const cgroup = node.createCgroup('/jobs/a');
    const pid = await node.daemon('while :; do :; done', { user: 'u2001', cgroup });
    await waitFor('CPU time', () => cgroup.cpuSeconds() > 0.05);
    expect(await ssh(name, `cat /proc/${pid}/cgroup`)).toContain('0::/jobs/a\n');
    expect(await ssh(name, 'find /sys/fs/cgroup -path "*/jobs/a/cgroup.procs" | xargs sort -u')).toBe(
      `${pid}\n`,
    );
    await node.run(`kill ${pid}`);
  });

  it('drops links, freezes, and restarts with a new boot id', async () => {
    const node = lab.node('n02');
    const held = ssh('n02', 'sleep 7002').catch((error) => error.code);
    await waitFor('the login', () => node.processes().some(({ args }) => args === 'sleep 7002'));
    await node.dropLinks();
    expect(await held).toBe(255);

    const bootId = await ssh('n02', 'cat /proc/sys/kernel/random/boot_id');
    expect(bootId).not.toBe(readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'));
    await node.freeze();
    await expect(ssh('-oConnectTimeout=1', 'n02')).rejects.toThrow('timed out');
    await node.restart();
    expect(await ssh('n02', 'cat /proc/sys/kernel/random/boot_id')).not.toBe(bootId);
  });

  it('leaves nothing when its runner is killed, even with a frozen node', async () => {
    const script = `const { startLab } = await import('./e2e/lab/index.ts');
      const lab = await startLab(); await lab.nodes[0].freeze(); console.log(lab.dir);`;
    const runner = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script]);
    const dir = String(await once(runner.stdout, 'data')).trim();
    const traces = [dir, ...below(machineHierarchies(), basename(dir)).map((cgroup) => cgroup.dir)];
    expect(traces.filter(existsSync)).toEqual(traces);
    runner.kill('SIGKILL');
    await expect.poll(() => traces.filter(existsSync), { timeout: 60_000 }).toEqual([]);
  });
});

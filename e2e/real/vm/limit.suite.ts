import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import type { ServiceEvent } from '../../../main/act/enforce/events';
import { EnforcementState } from '../../../main/act/enforce/state';
import { startOperator } from '../../engine/testing/operator';
import { builtCli } from '../../support/command-line';
import { PATIENTLY } from './console';
import { VM_HOST, type VirtualMachine } from './machine';

const SLICE = '/sys/fs/cgroup/user.slice/user-2004.slice';
const SITE_FILE = '/etc/systemd/system/user-2004.slice.d/10-site.conf';
const MIB = 2 ** 20;
const SUDOERS = '/etc/sudoers.d/limits';
const SITE_QUOTA = '30000 100000\n';
// Under emulation beside other tests, a hog may get a small part of a core.
const POLICY = {
  scheduler: 'none',
  minAge: '0s',
  loginNodes: { hosts: VM_HOST, cpuPercent: 12, for: '2s' },
  enforcement: {
    mode: 'enforce',
    escalation: { steps: ['notify', { limit: '80%', for: '5s' }, { limit: '50%', for: '1h' }] },
  },
};

export function limitSuite(vm: () => VirtualMachine): void {
  describe("limits, with only doctor's sudoers rule", () => {
    const home = `limits-${randomUUID()}`;
    const env = () => ({ RACKWARDEN_HOME: join(vm().files.dir, home) });
    const events: ServiceEvent[] = [];
    let service: ChildProcess | undefined;
    function commandLine(...args: string[]): string[] {
      const { dir, inventory, sshConfig } = vm().files;
      return [...builtCli, ...args, '-i', inventory, '-F', sshConfig, '--policy', join(dir, `${home}.yaml`)];
    }
    const setPolicy = (policy: object) =>
      writeFileSync(join(vm().files.dir, `${home}.yaml`), stringify(policy));
    const read = (file: string) => vm().run(`cat ${SLICE}/${file}`);
    const dropIns = async () =>
      (await vm().tryRun('ls /run/systemd/system.control/user-2004.slice.d')).stdout;
    function watch(): ChildProcess {
      const [node = '', ...args] = commandLine('watch', '--json', '--interval', '2');
      const child = spawn(node, args, {
        env: { ...process.env, ...env() },
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      createInterface({ input: child.stdout }).on('line', (line) => events.push(JSON.parse(line)));
      return (service = child);
    }
    const expectEvent = (event: object) =>
      expect.poll(() => events, PATIENTLY).toContainEqual(expect.objectContaining(event));
    /** In percent of a core, by the guest's own counters. */
    async function measure(): Promise<number> {
      const look = `read -r _ used <${SLICE}/cpu.stat; echo $used $EPOCHREALTIME`;
      const [used = 0, from = 0, usedThen = 0, to = 0] = (await vm().run(`${look}; sleep 5; ${look}`))
        .split(/\s+/)
        .map(Number);
      return (usedThen - used) / 1e4 / (to - from);
    }

    afterAll(async () => {
      service?.kill('SIGKILL');
      await vm().clearUser('u2004');
      await vm().run(
        `rm -rf ${SITE_FILE} ${SUDOERS} /tmp/.rackwarden-limit.* /run/systemd/system.control/user-2004.slice.d`,
      );
    });

    it("doctor's rule allows nothing else, and with no swap a memory cap stays above what is held", async () => {
      const holder = await vm().daemon('exec dd if=/dev/zero bs=48M count=1 of=>(sleep 600)', {
        user: 'u2004',
      });
      const policy = { ...POLICY, enforcement: { ...POLICY.enforcement, mode: 'off' } };
      const { call } = await startOperator(vm().files, { policy, intervalSeconds: 4 });
      const finding = (await call('doctor.run', {})).findings.find(({ check }) => check === 'limits');
      expect(finding).toMatchObject({ status: 'warning', message: expect.stringContaining('only renice') });
      await vm().writeFile(SUDOERS, `${/admin ALL=.*/.exec(finding?.fix ?? '')?.[0]}\n`);
      const mayRun = 'sudo -l -U admin systemctl set-property --runtime';
      const wishes = [
        'user-2004.slice CPUQuota=5%',
        'ssh.service CPUQuota=5%',
        'user-2004.slice CPUQuota=5% MemoryMax=1',
      ];
      const answers = await vm().run(
        wishes.map((wish) => `${mayRun} ${wish} >/dev/null; echo $?`).join('; '),
      );
      expect(answers).toBe('0\n1\n1\n');

      const anon = async () => Number(/^anon (\d+)/m.exec(await read('memory.stat'))?.[1]);
      await expect.poll(anon, PATIENTLY).toBeGreaterThan(48 * MIB);
      const limit = () => call('limits.set', { user: 'u2004', memoryBytes: 32 * MIB, seconds: 3600 });
      // A guest that was kept from the processor goes stale and is refused.
      await expect
        .poll(limit, PATIENTLY)
        .toMatchObject([{ outcome: 'applied', detail: expect.stringContaining('no swap') }]);
      expect(Number(await read('memory.high'))).toBeGreaterThan(await anon());
      await call('limits.lift', { user: 'u2004' });
      await expect.poll(async () => (await call('limits.list', {})).limits, PATIENTLY).toEqual([]);
      expect(await read('memory.{high,max,events}')).toMatch(/^max\nmax\n.*^oom_kill 0$/ms);
      await vm().run(`kill ${holder}`);
    });

    it("a hog climbs the steps, runs at its cap, and has the site's quota again after a KILL", async ({
      annotate,
    }) => {
      const hog = await vm().daemon('exec sha1sum /dev/zero', { user: 'u2004' });
      await vm().writeFile(SITE_FILE, '[Slice]\nCPUQuota=30%\n');
      await vm().run('systemctl daemon-reload');
      setPolicy(POLICY);
      expect(await read('cpu.max')).toBe(SITE_QUOTA);
      const first = watch();
      for (const step of [1, 2, 3]) await expectEvent({ event: 'step', user: 'u2004', step });
      await expectEvent({ event: 'limit', user: 'u2004', cpuPercent: 6 });
      first.kill('SIGKILL');
      await once(first, 'close');
      expect(await read('cpu.max')).toBe('6000 100000\n');
      const percent = await measure();
      await annotate(`The hog ran at ${percent.toFixed(1)}% under a cap of 6%`);
      expect(Math.abs(percent - 6)).toBeLessThan(2);

      // Its hour runs out while nothing runs.
      const state = new EnforcementState(env().RACKWARDEN_HOME, '');
      const ended = state
        .everywhere('limit')
        .map((each) => ({ ...each, value: { ...each.value, until: Date.now() } }));
      state.putAt('limit', ended);
      state.close();
      setPolicy({ ...POLICY, enforcement: {} });
      events.length = 0;
      watch();
      await expectEvent({ event: 'lifted', user: 'u2004', cpuPercent: 6 });
      expect([await read('cpu.max'), await dropIns(), await vm().isAlive(hog)]).toEqual([
        SITE_QUOTA,
        '',
        true,
      ]);
    });
  });
}

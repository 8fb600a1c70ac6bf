import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import type { ServiceEvent } from '../../../main/act/enforce/events';
import { EnforcementState } from '../../../main/act/enforce/state';
import type { DoctorReport } from '../../../shared/contract/doctor';
import { builtCli, runToEnd } from '../../support/command-line';
import { PATIENTLY } from './console';
import { VM_HOST, type VirtualMachine } from './machine';

const SLICE = '/sys/fs/cgroup/user.slice/user-2004.slice';
const SITE_FILE = '/etc/systemd/system/user-2004.slice.d/10-site.conf';
const SUDOERS = '/etc/sudoers.d/limits';
const SITE_QUOTA = '90000 100000\n';
// Under emulation beside other tests, a hog may get a small part of a core.
const POLICY = {
  scheduler: 'none',
  minAge: '0s',
  loginNodes: { hosts: VM_HOST, cpuPercent: 20, for: '2s' },
  enforcement: {
    mode: 'enforce',
    escalation: { steps: ['notify', { limit: '80%', for: '10s' }, { limit: '50%', for: '1h' }] },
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
    const rackwarden = (...args: string[]) => runToEnd(commandLine(...args), env());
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

    beforeAll(async () => {
      setPolicy(POLICY);
      await vm().writeFile(SITE_FILE, '[Slice]\nCPUQuota=90%\n');
      await vm().run('systemctl daemon-reload');
    });
    afterAll(async () => {
      service?.kill('SIGKILL');
      await vm().clearUser('u2004');
      await vm().run(
        `rm -rf ${SITE_FILE} ${SUDOERS} /tmp/.rackwarden-limit.* /run/systemd/system.control/user-2004.slice.d`,
      );
    });

    it('doctor gives a rule that allows nothing else', async () => {
      const { findings } = JSON.parse((await rackwarden('doctor', '--json')).stdout) as DoctorReport;
      const finding = findings.find(({ check }) => check === 'limits');
      expect(finding).toMatchObject({ status: 'warning', message: expect.stringContaining('only renice') });
      await vm().writeFile(SUDOERS, `${/admin ALL=.*/.exec(finding?.fix ?? '')?.[0]}\n`);
      const mayRun = async (command: string) =>
        (await vm().tryRun(`sudo -n -l ${command}`, { user: 'admin' })).status === 0;
      const set = 'systemctl set-property --runtime';
      expect(await mayRun(`${set} user-2004.slice CPUQuota=5%`)).toBe(true);
      for (const other of [
        `${set} ssh.service CPUQuota=5%`,
        `${set} user-2004.slice CPUQuota=5% MemoryMax=1`,
      ])
        expect(await mayRun(other), other).toBe(false);
    });

    it("a hog climbs the steps, runs at its cap, and has the site's quota again after a KILL", async ({
      annotate,
    }) => {
      const hog = await vm().daemon('exec sha1sum /dev/zero', { user: 'u2004' });
      onTestFinished(async () => void (await vm().tryRun(`kill ${hog}`)));
      expect(await read('cpu.max')).toBe(SITE_QUOTA);
      const first = watch();
      for (const step of [1, 2, 3]) await expectEvent({ event: 'step', user: 'u2004', step });
      await expectEvent({ event: 'limit', user: 'u2004', cpuPercent: 10 });
      first.kill('SIGKILL');
      await once(first, 'close');
      expect(await read('cpu.max')).toBe('10000 100000\n');
      const percent = await measure();
      await annotate(`The hog ran at ${percent.toFixed(1)}% under a cap of 10%`);
      expect(Math.abs(percent - 10)).toBeLessThan(3);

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
      await expectEvent({ event: 'lifted', user: 'u2004', cpuPercent: 10 });
      expect([await read('cpu.max'), await dropIns(), await vm().isAlive(hog)]).toEqual([
        SITE_QUOTA,
        '',
        true,
      ]);
    });

    it('a memory cap below what a user holds, with no swap, kills and freezes nothing', async () => {
      const holder = await vm().daemon('exec dd if=/dev/zero bs=80M count=1 of=>(sleep 600)', {
        user: 'u2004',
      });
      const anon = async () => Number(/^anon (\d+)/m.exec(await read('memory.stat'))?.[1]);
      await expect.poll(anon, PATIENTLY).toBeGreaterThan(80 * 2 ** 20);
      const { stdout } = await rackwarden(
        'limit',
        '--user',
        'u2004',
        '--memory',
        '40M',
        '--for',
        '1h',
        '--yes',
      );
      expect(stdout).toMatch(/applied: .*no swap/);
      expect(Number(await read('memory.high'))).toBeGreaterThan(await anon());
      expect(await vm().run('echo alive', { user: 'u2004' })).toBe('alive\n');

      expect((await rackwarden('limit', '--user', 'u2004', '--lift', '--yes')).code).toBe(0);
      expect([await read('memory.high'), await read('memory.max'), await dropIns()]).toEqual([
        'max\n',
        'max\n',
        '',
      ]);
      expect(await read('memory.events')).toMatch(/^oom_kill 0$/m);
      expect(await vm().isAlive(holder)).toBe(true);
    });
  });
}

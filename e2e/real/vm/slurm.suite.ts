import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { builtCli, runToEnd } from '../../support/command-line';
import { openConsole, PATIENTLY, type VmConsole } from './console';
import { cancelJobs, startJob, startSlurm, stopSlurm, VM_HOST, type VirtualMachine } from './machine';

const MIB = 2 ** 20;
const POLICY = { scheduler: [{ kind: 'slurm', interval: '5s' }], jobEndGrace: '0s', computeNodes: VM_HOST };
const hold = (mebibytes: number, then: string) =>
  `perl -e 'vec($held, ${mebibytes} * 2**20 - 1, 8) = 1; ${then}'`;

/** What the manual says that each figure is, read apart from the product's parsers. */
async function kernelFigures(vm: VirtualMachine, folder: string) {
  const printed = await vm.run(`cd ${folder}; grep -H . cpu.stat memory.{stat,events,swap.current}`);
  const value = (name: string) => Number(new RegExp(`^${name} ?(\\d+)$`, 'm').exec(printed)![1]);
  return {
    cpuSeconds: value('cpu.stat:usage_usec') / 1e6,
    userSeconds: value('cpu.stat:user_usec') / 1e6,
    systemSeconds: value('cpu.stat:system_usec') / 1e6,
    throttledSeconds: value('cpu.stat:throttled_usec') / 1e6,
    memoryBytes: value('memory.stat:anon') + value('memory.stat:shmem'),
    cacheBytes: value('memory.stat:file'),
    majorFaults: value('memory.stat:pgmajfault'),
    swapBytes: value('memory.swap.current:'),
    oomKills: value('memory.events:oom_kill'),
  };
}

export function slurmSuite(vm: () => VirtualMachine): void {
  describe('Slurm', () => {
    let watched: VmConsole;

    beforeAll(async () => {
      await startSlurm(vm());
      watched = await openConsole(vm(), POLICY);
    });
    afterEach(async () => {
      await cancelJobs(vm());
      await vm().clearUser('u2001');
    });
    afterAll(async () => {
      await watched.close();
      await stopSlurm(vm());
    });

    it("a job's figures, limits, throttling and OOM kills equal the kernel's files", async () => {
      const script = [
        `srun ${hold(300, '')}`,
        'head -c 8M /dev/zero >/dev/shm/segment',
        'head -c 4M /dev/zero >/var/tmp/cached',
        `srun ${hold(20, '$0 = "worker"; while (1) { $n++ for 1..2e4; select undef, undef, undef, 0.3 }')} &`,
        'exec sleep 1001',
      ];
      const job = await startJob(vm(), 'u2001', script.join('\n'), '--cpus-per-task 1 --mem 100');
      onTestFinished(async () => {
        await vm().run('rm -f /dev/shm/segment /var/tmp/cached');
      });
      const [batch, worker] = [await vm().pidOf('sleep 1001'), await vm().pidOf('worker')];
      for (const pid of [batch, worker])
        await watched.expectView(pid, { verdict: 'managed', reason: 'in-job', job });
      const folder = `/sys/fs/cgroup${(await vm().cgroupOf(worker)).replace(/\/step_.*/, '')}`;
      expect(await vm().run(`cat ${folder}/{cpuset.cpus.effective,memory.max}`)).toBe(`0\n${100 * MIB}\n`);
      const figures = () => watched.containerOf(worker);
      await expect.poll(figures, PATIENTLY).toMatchObject({
        kind: 'slurm',
        name: `job ${job}`,
        cpuLimitCores: 1,
        memoryLimitBytes: 100 * MIB,
        throttledSeconds: 0,
        sources: { cpu: 'cgroup-v2', memory: 'cgroup-v2', swap: 'cgroup-v2' },
      });

      // Slurm sets no quota, but a site's prolog may. Frozen, the job's counters stand still to be compared.
      await vm().run(`echo 2000 100000 >${folder}/cpu.max`);
      await expect.poll(() => figures()?.throttledSeconds, PATIENTLY).toBeGreaterThan(0);
      await vm().run(`echo 1 >${folder}/cgroup.freeze`);
      try {
        await expect.poll(() => vm().run(`cat ${folder}/cgroup.events`), PATIENTLY).toContain('frozen 1');
        const compare = async () => expect(figures()).toMatchObject(await kernelFigures(vm(), folder));
        await vi.waitFor(compare, PATIENTLY);
        expect(figures()).toMatchObject({ cpuLimitCores: 0.02, oomKills: 1 });
        expect(figures()!.memoryBytes).toBeGreaterThan(28 * MIB);
      } finally {
        await vm().run(`echo max >${folder}/cpu.max; echo 0 >${folder}/cgroup.freeze`);
      }
    });

    it('a CPU hog is named as what a job waits for', async () => {
      const spin = "exec perl -e '1 while 1'";
      const job = await startJob(vm(), 'u2002', spin, '--cpus-per-task 1 --mem 100');
      const hog = await vm().daemon(`kill -STOP $$; ${spin}`, { user: 'u2001' });
      await watched.expectView(hog, { verdict: 'rogue', state: 'T' });
      // The emulator runs its cores in turns, so with both busy, each call from one to the other takes 0.1 s.
      const secondCore = '/sys/devices/system/cpu/cpu1/online';
      await vm().run(`echo 0 >${secondCore}; kill -CONT ${hog}`);
      try {
        await expect
          .poll(() => watched.findingOf('cpu'), PATIENTLY)
          .toMatch(
            new RegExp(`^job ${job} waits for CPU \\d+% of the time.*[;d] u2001's rogue \\(perl\\) takes`),
          );
        await expect.poll(async () => (await watched.treeOf(hog))?.stalls, PATIENTLY).toEqual([`job ${job}`]);
      } finally {
        await vm().run(`kill -KILL ${hog}; echo 1 >${secondCore}`);
      }
    });

    it("what a job hands to its user's systemd outlives it, and is then rogue and reaped", async () => {
      await vm().run('loginctl enable-linger u2001; systemctl start user@2001');
      const script = 'XDG_RUNTIME_DIR=/run/user/2001 systemd-run --user --scope /usr/bin/sleep 1002';
      await startJob(vm(), 'u2001', script);
      const escaped = await vm().pidOf('/usr/bin/sleep 1002');
      expect(await vm().cgroupOf(escaped)).toContain('/user@2001.service/');
      await watched.expectView(escaped, { verdict: 'managed', container: 'user:2001' });

      await cancelJobs(vm());
      expect(await watched.reapRogue(escaped)).toMatchObject([{ pid: escaped }]);
      expect(await vm().isAlive(escaped)).toBe(false);
    });

    describe('with pam_slurm_adopt', () => {
      const editPam = (script: string) => vm().run(`sed '${script}' /root/pam-sshd >/etc/pam.d/sshd`);
      const ADOPT = '$a account required pam_slurm_adopt.so';
      const WITHOUT_LOGIND = 's/@include common-session/session required pam_unix.so/';

      beforeAll(() => vm().run('cp /etc/pam.d/sshd /root/pam-sshd'));
      afterAll(() => vm().run('mv /root/pam-sshd /etc/pam.d/sshd; : >/etc/security/access.conf'));

      it('doctor names it when it refuses the login, and the fix that doctor gives works', async () => {
        const { dir, inventory } = vm().files;
        const targets = ['-i', inventory, '-F', vm().files.sshConfigFor('viewer')];
        const doctor = async () =>
          (await runToEnd([...builtCli, 'doctor', ...targets], { RACKWARDEN_HOME: `${dir}/doctor` })).stdout;
        await editPam(ADOPT);
        let advice = '';
        await expect
          .poll(async () => (advice = await doctor()), PATIENTLY)
          .toContain('pam_slurm_adopt refuses the login');

        const [pamLine, ...accessLines] = [...advice.matchAll(/`([^`]+)`/g)].map(([, quoted]) => quoted!);
        await editPam(`$a ${pamLine}\n${ADOPT}`);
        await vm().writeFile(
          '/etc/security/access.conf',
          `${accessLines.join('\n').replace('ACCOUNT', 'viewer')}\n`,
        );
        await expect.poll(doctor, PATIENTLY).toMatch(/^ok +Tools/m);
        await expect(vm().run('true', { user: 'u2001' })).rejects.toThrow('sshd closed the connection');
      });

      it('an adopted login is part of the job', async () => {
        await editPam(`${WITHOUT_LOGIND}\n${ADOPT}`);
        const job = await startJob(vm(), 'u2001', 'exec sleep 1003');
        await vm().pidOf('sleep 1003');
        const pid = await vm().daemon('exec sleep 1004', { user: 'u2001' });
        expect(await vm().cgroupOf(pid)).toContain(`/job_${job}/step_extern/`);
        await watched.expectView(pid, { verdict: 'managed', reason: 'in-job', job, flags: [] });
      });

      it('a login that pam_systemd takes out of the job is flagged, and is rogue once the job ends', async () => {
        await editPam(ADOPT);
        const job = await startJob(vm(), 'u2001', 'exec sleep 1005');
        await vm().pidOf('sleep 1005');
        const pid = await vm().daemon('exec sleep 1006', { user: 'u2001' });
        expect(await vm().cgroupOf(pid)).toContain('/user-2001.slice/session-');
        await watched.expectView(pid, { verdict: 'reserved', flags: ['outside-job-limits'] });

        await cancelJobs(vm());
        const explanation = expect.stringContaining(`their job ${job} ended here`);
        await watched.expectView(pid, { verdict: 'rogue', reason: 'no-allocation', explanation });
      });
    });
  });
}

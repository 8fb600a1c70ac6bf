import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Finding, FindingKind } from '../../../shared/finding';
import { builtCli, runToEnd } from '../../support/command-line';
import { openConsole, PATIENTLY, type VmConsole } from './console';
import { cancelJobs, startJob, startSlurm, stopSlurm, VM_HOST, type VirtualMachine } from './machine';

const POLICY = { scheduler: [{ kind: 'slurm', interval: '10s' }], computeNodes: VM_HOST, minAge: '0s' };
const SECOND_CORE = '/sys/devices/system/cpu/cpu1/online';
const SPIN = "perl -e '1 while 1'";

async function findingOf({ call }: VmConsole, kind: FindingKind): Promise<Finding | undefined> {
  const detail = await call('fleet.node', { name: VM_HOST });
  return detail?.summary.findings?.find((finding) => finding.kind === kind);
}

export function slowNodeSuite(vm: () => VirtualMachine): void {
  describe('a slow node', () => {
    // `admin` may read no other user's I/O or wchan.
    let asAdmin: VmConsole;
    let asRoot: VmConsole;
    const textOf = (watched: VmConsole, kind: FindingKind) =>
      expect.poll(async () => (await findingOf(watched, kind))?.text, PATIENTLY);
    /** Once the test's processes are gone. */
    const undo = (command: string) =>
      onTestFinished(() =>
        vm()
          .run(command)
          .then(() => {}),
      );

    beforeAll(async () => {
      await startSlurm(vm());
      // The emulator runs its cores in turns, so with both busy, each call from one to the other takes 0.1 s.
      await vm().run(`echo 0 >${SECOND_CORE}`);
      [asAdmin, asRoot] = await Promise.all([openConsole(vm(), POLICY), openConsole(vm(), POLICY, 'root')]);
    });
    afterEach(() => vm().clearUser('u2001'));
    afterAll(async () => {
      await Promise.all([asAdmin.close(), asRoot.close()]);
      await vm().run(`echo 1 >${SECOND_CORE}`);
      await stopSlurm(vm());
    });

    it('names a CPU hog, and the job that waits for it', async () => {
      const job = await startJob(vm(), 'u2002', `exec ${SPIN}`, '--cpus-per-task 1 --mem 100');
      onTestFinished(() => cancelJobs(vm()));
      const hog = await vm().daemon(`for _ in 1 2; do ${SPIN} & done; wait`, { user: 'u2001' });
      await textOf(asAdmin, 'cpu').toMatch(
        new RegExp(
          `^job ${job} waits for CPU \\d+% of the time.*; u2001's rogue \\(perl\\) takes \\d\\.\\d of 1 core`,
        ),
      );
      await expect.poll(async () => (await asAdmin.treeOf(hog))?.stalls, PATIENTLY).toEqual([`job ${job}`]);
    });

    it('names a memory hog', async () => {
      // Huge pages take most of the memory at once, where filling it would take a minute.
      await vm().run(`fallocate -l 300M /swap; chmod 600 /swap; mkswap -q /swap; swapon /swap
        echo 1 >/proc/sys/vm/drop_caches
        awk '/^MemAvailable/ { print int(($2 / 1024 - 150) / 2) }' /proc/meminfo >/proc/sys/vm/nr_hugepages`);
      undo('echo 0 >/proc/sys/vm/nr_hugepages; swapoff /swap; rm /swap');
      await vm().daemon(`exec perl -e 'while (1) { vec($held, $_ * 4096, 8)++ for reverse 0..60000 }'`, {
        user: 'u2001',
      });
      await textOf(asAdmin, 'memory').toMatch(
        /waits for memory \d+% of the time.*; u2001's rogue \(perl\) holds \d+ MiB of 1.9 GiB, and the node swaps/,
      );
    });

    it('names a disk writer, also to a login that may not read its counters', async () => {
      undo('rm -f /var/tmp/written');
      const write = 'dd if=/dev/zero of=/var/tmp/written bs=1M count=200 conv=notrunc,fsync';
      // The emulated disk is the host's memory, so it needs a limit to be slower than the writer.
      const device = (await vm().run('cat /sys/block/vda/dev')).trim();
      await vm().run(`echo '${device} wbps=20000000' >/sys/fs/cgroup/user.slice/io.max`);
      undo(`echo '${device} wbps=max' >/sys/fs/cgroup/user.slice/io.max`);
      await vm().daemon(`while :; do ${write}; done`, { user: 'u2001' });
      await Promise.all([
        textOf(asRoot, 'io').toMatch(
          /waits for I\/O \d+% of the time.*; u2001's rogue \(dd\) reads and writes [\d.]+ MiB\/s/,
        ),
        textOf(asAdmin, 'io').toMatch(/; u2001's rogue \(dd\) has \d+ MiB waiting to be written/),
      ]);
    });

    it('says what a stuck process waits on, and which file system is full', async () => {
      await vm().run(`truncate -s 8M /small.img; mke2fs -q -t ext4 /small.img; mount -o loop /small.img /mnt
        chmod 777 /mnt; cat /dev/zero >/mnt/filler; fsfreeze -f /mnt`);
      try {
        await vm().daemon('exec touch /mnt/more', { user: 'u2001' });
        const stuck = /^1 process of u2001's rogue \(touch\) has been stuck in the kernel/;
        await textOf(asAdmin, 'stuck').toMatch(new RegExp(`${stuck.source}.* not known, since only root`));
        const { dir, inventory } = vm().files;
        const targets = ['-i', inventory, '-F', vm().files.sshConfigFor('root')];
        const { stdout, code } = await runToEnd([...builtCli, 'node', VM_HOST, ...targets], {
          RACKWARDEN_HOME: `${dir}/slow`,
        });
        expect(stdout).toMatch(/touch\)? has been stuck .*frozen file system \(percpu_rwsem_wait\)/);
        expect(stdout).toContain('n01: /mnt is 100% full, with 0 B left');
        expect(code).toBe(1);
      } finally {
        await vm().run('fsfreeze -u /mnt; umount -l /mnt; rm /small.img');
      }
    });
  });
}

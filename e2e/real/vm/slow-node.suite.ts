import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { FindingKind } from '../../../shared/finding';
import { builtCli, runToEnd } from '../../support/command-line';
import { openConsole, PATIENTLY, type VmConsole } from './console';
import { VM_HOST, type VirtualMachine } from './machine';

/** The CPU hog needs a job to slow, and so is in Slurm's suite. */
export function slowNodeSuite(vm: () => VirtualMachine): void {
  describe('a slow node', () => {
    /** Its login may read no other user's I/O or wchan. */
    let watched: VmConsole;
    const finding = (kind: FindingKind) => expect.poll(() => watched.findingOf(kind), PATIENTLY);

    beforeAll(async () => {
      watched = await openConsole(vm());
    });
    afterAll(async () => {
      await watched.close();
      await vm().clearUser('u2001');
    });

    it('names a disk writer, a stuck process and a full file system, as far as each login may know', async () => {
      // The emulated disk is the host's memory, so it needs a limit to be slower than the writer.
      const limitDisk = (rate: string) =>
        `echo "$(</sys/block/vda/dev) wbps=${rate}" >/sys/fs/cgroup/user.slice/io.max`;
      await vm().run(`truncate -s 8M /small.img; mke2fs -q -t ext4 /small.img; mount -o loop /small.img /mnt
        chmod 777 /mnt; cat /dev/zero >/mnt/filler; fsfreeze -f /mnt; ${limitDisk('15000000')}`);
      const write = 'dd if=/dev/zero of=/var/tmp/written bs=1M count=50 conv=notrunc,fsync';
      const loop = await vm().daemon(`touch /mnt/more & while :; do ${write}; done`, { user: 'u2001' });
      try {
        await finding('io').toMatch(
          /waits for I\/O .*; u2001's rogue \(dd\) has \d+ MiB waiting to be written/,
        );
        await finding('stuck').toMatch(/rogue \(touch\) has been stuck .* not known, since only root/);

        const { dir, inventory } = vm().files;
        const targets = ['-i', inventory, '-F', vm().files.sshConfigFor('root')];
        const asRoot = await runToEnd([...builtCli, 'node', VM_HOST, ...targets], {
          RACKWARDEN_HOME: `${dir}/slow`,
        });
        expect(asRoot.stdout).toMatch(/waits for I\/O .*; u2001's .* reads and writes [\d.]+ MiB\/s/);
        expect(asRoot.stdout).toMatch(/touch\)? has been stuck .*frozen file system \(percpu_rwsem_wait\)/);
        expect(asRoot.stdout).toContain('n01: /mnt is 100% full, with 0 B left');
        expect(asRoot.code).toBe(1);
      } finally {
        await vm().run(`${limitDisk('max')}; fsfreeze -u /mnt; kill -KILL -- -${loop}
          umount -l /mnt; rm -f /small.img /var/tmp/written`);
      }
    });

    it('names a memory hog', async () => {
      // Huge pages take most of the memory at once, where filling it would take a minute.
      await vm().run(`fallocate -l 300M /swap; chmod 600 /swap; mkswap -q /swap; swapon /swap
        awk '/^MemAvailable/ { print int(($2 / 1024 - 200) / 2) }' /proc/meminfo >/proc/sys/vm/nr_hugepages`);
      const touchPages = 'while (1) { vec($held, $_ * 4096, 8)++ for reverse 0..64000 }';
      const hog = await vm().daemon(`exec perl -e '${touchPages}'`, { user: 'u2001' });
      try {
        await finding('memory').toMatch(
          /waits for memory \d+% of the time.*; u2001's rogue \(perl\) holds \d+ MiB of 1.9 GiB/,
        );
      } finally {
        await vm().run(`kill -KILL ${hog}; echo 0 >/proc/sys/vm/nr_hugepages; swapoff /swap; rm /swap`);
      }
    });
  });
}

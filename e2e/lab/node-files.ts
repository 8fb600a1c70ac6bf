import { chownSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Hierarchy } from './hierarchies';
import { accountFiles, homeOf, type LabUser } from './users';

export function writeLines(file: string, lines: string[], mode = 0o644): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, lines.map((line) => `${line}\n`).join(''), { mode });
}

export function writeAccounts(nodeDir: string, users: LabUser[], authorizedKey: string): void {
  for (const [name, lines] of Object.entries(accountFiles(users)))
    writeLines(join(nodeDir, 'etc', name), lines, name === 'sudoers' ? 0o440 : 0o644);
  for (const user of users) {
    const keys = join(nodeDir, homeOf(user), '.ssh/authorized_keys');
    writeLines(keys, [authorizedKey]);
    for (const path of [keys, dirname(keys), dirname(dirname(keys))]) chownSync(path, user.uid, user.uid);
  }
}

/** Names resolve from files alone. Slurm's tools ask DNS themselves, so the name server is loopback too. */
export function writeNameService(nodeDir: string, nodeNames: string[]): void {
  writeLines(join(nodeDir, 'etc/resolv.conf'), ['nameserver 127.0.0.1']);
  writeLines(
    join(nodeDir, 'etc/hosts'),
    ['localhost', ...nodeNames].map((name) => `127.0.0.1 ${name}`),
  );
  writeLines(
    join(nodeDir, 'etc/nsswitch.conf'),
    ['passwd', 'group', 'shadow', 'hosts', 'services', 'protocols'].map((database) => `${database}: files`),
  );
}

export function writeSshdConfig(nodeDir: string, port: number, keyTypes: string[], extra: string[]): void {
  writeLines(join(nodeDir, 'etc/ssh/test.conf'), extra);
  writeLines(join(nodeDir, 'etc/ssh/sshd_config'), [
    'Include /etc/ssh/test.conf',
    `ListenAddress 127.0.0.1:${port}`,
    ...keyTypes.map((type) => `HostKey /etc/ssh/ssh_host_${type}_key`),
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
    'PrintMotd no',
  ]);
}

function cgroupMounts(hierarchies: Hierarchy[]): string[] {
  if (hierarchies.every(({ version }) => version === 2)) return ['cgroup2 /sys/fs/cgroup cgroup2 defaults'];
  return [
    'lab-cgroups /sys/fs/cgroup tmpfs mode=755',
    ...hierarchies.map(({ version, controllers }) => {
      if (version === 2) return 'cgroup2 /sys/fs/cgroup/unified cgroup2 X-mount.mkdir';
      const list = controllers.join(',');
      return `cgroup /sys/fs/cgroup/${list.replace('name=', '')} cgroup ${list.replace('name=', 'none,name=')},X-mount.mkdir`;
    }),
  ];
}

export function writeFstab(nodeDir: string, hierarchies: Hierarchy[]): void {
  const scratch = join(nodeDir, 'scratch');
  mkdirSync(scratch);
  const overlay = (name: string, lower = `/${name}`) =>
    `lab-${name} /${name} overlay lowerdir=${lower},upperdir=${scratch}/upper/${name},workdir=${scratch}/work/${name}`;
  writeLines(join(nodeDir, 'fstab'), [
    ...cgroupMounts(hierarchies),
    `${nodeDir}/boot_id /proc/sys/kernel/random/boot_id none bind`,
    `${scratch}/dev /dev none bind`,
    'lab-pts /dev/pts devpts newinstance,gid=5,mode=620,ptmxmode=666',
    'lab-shm /dev/shm tmpfs mode=1777',
    overlay('etc', `${nodeDir}/etc:/etc`),
    ...['usr', 'var', 'opt'].map((name) => overlay(name)),
    `${nodeDir}/home /home none bind`,
    `${nodeDir}/root /root none bind`,
    'lab-run /run tmpfs mode=755',
    'lab-tmp /tmp tmpfs mode=1777',
  ]);
}

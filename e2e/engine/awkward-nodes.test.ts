import { afterAll, beforeAll, expect, it } from 'vitest';
import { type Lab, type NodeOptions, startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { type WatchedLab, watchLab } from './testing/watch-lab';

const admin = (shell: string) => [{ name: 'admin', uid: 1500, shell }];
const script = (path: string, body: string) =>
  `printf '%s\\n' '#!/bin/sh' '${body}' >${path}; chmod 755 ${path}`;
const NOISE = String.raw`printf "p 1 S\ni boot x\nWelcome"; printf "no newline" >&2`;
const GPU = 'GPU-5e0f3c1a-0000-4000-8000-000000000001';
const CONTAINER = 'c0'.repeat(32);

const WORKING: NodeOptions[] = [
  { name: 'csh', users: admin('/bin/tcsh') },
  { name: 'fish', users: admin('/usr/bin/fish') },
  { name: 'noisy', setup: `sed -i '1i ${NOISE.replaceAll('\\', '\\\\')}' /etc/bash.bashrc` },
  {
    name: 'dropbear',
    setup: `dropbearconvert openssh dropbear /etc/ssh/ssh_host_ed25519_key /run/dropbear.key
      install -D -o admin -m 600 <(ssh-keygen -y -f "$LAB_DIR/id_ed25519") /home/admin/.ssh/authorized_keys`,
    server: 'exec dropbear -F -E -r /run/dropbear.key -p 127.0.0.1:$LAB_PORT',
  },
  {
    name: 'german',
    setup: 'localedef -i de_DE -f UTF-8 de_DE.UTF-8; rm /usr/bin/mawk; ln -sf gawk /usr/bin/awk',
    sshdConfig: ['SetEnv LC_ALL=de_DE.UTF-8 POSIXLY_CORRECT=1'],
  },
  {
    name: 'fulldisk',
    setup: `mount -o remount,size=64k /tmp; ! cat /dev/zero >/tmp/filler
      for folder in /home /var /dev/shm; do mount --bind -o ro $folder $folder; done`,
  },
];
const HINDERED: NodeOptions[] = [
  {
    name: 'ldap',
    setup: `mv /usr/bin/getent /opt; ${script('/usr/bin/getent', 'until [ -e /run/up ]; do sleep 0.2; done; exec /opt/getent "$@"')}`,
  },
  {
    name: 'hungdisk',
    setup: `mount -t ramfs none /mnt; mkdir /mnt/below; mount -t tmpfs none /mnt/below
      mv /usr/bin/stat /opt; ${script('/usr/bin/stat', 'if [ "$1" = -f ]; then sleep 8004; fi; exec /opt/stat "$@"')}`,
  },
  { name: 'nfs' },
  { name: 'hidepid', setup: 'mount -o remount,hidepid=2 /proc' },
  // Without a boot id the collector falls back on ps, as it does on macOS.
  { name: 'psonly', setup: 'mount -t tmpfs none /proc/sys/kernel/random' },
  {
    name: 'docker',
    setup: `touch /run/docker.sock; chmod 666 /run/docker.sock; cp /usr/bin/sleep /opt/dockerd; rm -f /usr/local/bin/docker
      ${script('/usr/local/bin/docker', String.raw`until [ -e /run/up ]; do sleep 0.2; done; printf "${CONTAINER}\tweb\n"`)}`,
  },
  {
    name: 'gpu',
    setup: script(
      '/usr/bin/nvidia-smi',
      `case $1 in --query-gpu=*) echo 3, ${GPU}, 87;; *) until [ -e /run/apps ]; do sleep 0.2; done; cat /run/apps;; esac`,
    ),
  },
];

describeLab('nodes as they come', () => {
  let lab: Lab;
  let watched: WatchedLab;
  const pids = new Map<string, number>();
  const count = (name: string, args: RegExp) => {
    const matching = lab
      .node(name)
      .processes()
      .filter((process) => args.test(process.args));
    // Until its exec, a shell's child shows the shell's arguments.
    return matching.filter(({ ppid }) => !matching.some(({ pid }) => pid === ppid)).length;
  };
  const framesPass = async (name: string) => {
    const { frame } = await waitFor('a frame', () => watched.node(name).snapshot);
    await waitFor('more frames', () => watched.node(name).snapshot!.frame > frame + 3);
  };
  let blocked: number;

  beforeAll(async () => {
    lab = await startLab({ nodes: [...WORKING, ...HINDERED] });
    // Opening a FIFO that has no writer blocks, as reading the arguments of a process on dead NFS does.
    blocked = await lab.node('nfs').daemon('exec sleep 8000', { user: 'u2002' });
    await lab.node('nfs').run(`mkfifo -m 644 /run/dead; mount --bind /run/dead /proc/${blocked}/cmdline`);
    for (const node of lab.nodes)
      pids.set(node.name, await node.daemon('exec sleep 8001', { user: 'u2001' }));
    watched = await watchLab(lab);
  });
  afterAll(async () => {
    await watched.close();
    await lab.close();
  });

  it.each(WORKING.map(({ name }) => name!))('finds the rogue on the %s node', async (name) => {
    await watched.rogue(name, pids.get(name)!);
    await expect
      .poll(() => watched.viewOf(name, pids.get(name)!))
      .toMatchObject({ user: 'u2001', args: 'sleep 8001', cpuPercent: 0 });
    expect(watched.node(name).rogues).toHaveLength(1);
    expect(watched.node(name).summary().usage?.load).toBeTypeOf('number');
  });

  it('keeps sampling while the directory hangs, with one look-up waiting', async () => {
    await framesPass('ldap');
    expect(watched.viewOf('ldap', pids.get('ldap')!)).toMatchObject({ user: '2001', verdict: 'unknown' });
    expect(count('ldap', /getent passwd/)).toBe(1);
    await lab.node('ldap').run('touch /run/up');
    expect(await watched.rogue('ldap', pids.get('ldap')!)).toMatchObject({ user: 'u2001' });
  });

  it('passes over a process whose arguments block, and leaves no reader on it', async () => {
    expect(await watched.rogue('nfs', pids.get('nfs')!)).toMatchObject({ args: 'sleep 8001' });
    await framesPass('nfs');
    expect(watched.viewOf('nfs', blocked)).toMatchObject({ user: 'u2002', args: '[sleep]' });
    const readers = () =>
      [...watched.node('nfs').snapshot!.processes.values()].filter(({ name }) => name === 'mawk');
    await expect.poll(readers).toHaveLength(1);
  });

  it('finds the full file system, and touches none that is on or under another kind', async () => {
    const texts = () =>
      watched
        .node('fulldisk')
        .summary()
        .findings?.map(({ text }) => text);
    await expect.poll(texts).toContain('/tmp is 100% full, with 0 B left');
    const asked = await waitFor('stat', () =>
      lab
        .node('hungdisk')
        .processes()
        .find(({ args }) => args.includes('stat -f')),
    );
    expect(asked.args).toContain(' /tmp');
    expect(asked.args).not.toContain('/mnt');
  });

  it('judges and samples a node whose file systems do not answer', async () => {
    await watched.node('hungdisk').refresh();
    await framesPass('hungdisk');
    expect(count('hungdisk', /stat -f/)).toBe(1);
    expect(watched.node('hungdisk').summary()).toMatchObject({
      state: 'live',
      usage: { fullestDiskPercent: null },
    });
  });

  it('says that a node with hidepid is partly visible', async () => {
    await expect.poll(() => watched.node('hidepid').summary().partlyVisible).toMatch(/hidepid/);
    expect(watched.viewOf('hidepid', pids.get('hidepid')!)).toBeUndefined();
    expect(watched.node('csh').summary().partlyVisible).toBeNull();
  });

  it('reads processes through ps alone where there is no /proc to read', async () => {
    const pid = pids.get('psonly')!;
    expect(await watched.rogue('psonly', pid)).toMatchObject({ user: 'u2001', args: 'sleep 8001', ppid: 1 });
    expect(watched.node('psonly').snapshot?.facts.source).toBe('ps');
    await lab.node('psonly').run(`kill ${pid}`);
    await expect.poll(() => watched.viewOf('psonly', pid)).toBeUndefined();
  });

  it('keeps sampling while the GPU driver hangs, then shows who holds the GPU', async () => {
    const pid = pids.get('gpu')!;
    await framesPass('gpu');
    expect(count('gpu', /nvidia-smi --query/)).toBe(1);
    await lab.node('gpu').run(`echo '${pid}, ${GPU}, 512' >/run/new; mv /run/new /run/apps`);
    await expect
      .poll(() => watched.viewOf('gpu', pid)?.gpus)
      .toEqual([{ index: 3, uuid: GPU, memoryBytes: 512 * 2 ** 20, busyPercent: 87 }]);
    await expect.poll(() => watched.node('gpu').summary().usage?.gpuPercent).toBe(87);
    await expect.poll(() => watched.node('gpu').summary().rogueHoldings.gpus).toBe(1);
  });

  it("keeps sampling while Docker hangs, then shows its container's name", async () => {
    const node = lab.node('docker');
    await node.daemon('exec /opt/dockerd 8002');
    await waitFor('the daemon', () =>
      [...(watched.node('docker').snapshot?.processes.values() ?? [])].some(({ name }) => name === 'dockerd'),
    );
    await node.daemon('exec sleep 8003', { cgroup: node.createCgroup(`/docker/${CONTAINER}`) });
    const name = () => watched.node('docker').snapshot!.containers.get(`docker:${CONTAINER}`)?.name;
    await expect.poll(() => count('docker', /docker --host/)).toBe(1);
    await framesPass('docker');
    expect([count('docker', /docker --host/), name()]).toEqual([1, 'docker c0c0c0c0c0c0']);
    await node.run('touch /run/up');
    await expect.poll(name).toBe('docker web');
  });

  it('knows before any click whether it may signal', async () => {
    await expect.poll(() => watched.node('noisy').summary().privilege).toBe('sudo');
    await expect.poll(() => watched.node('csh').summary().privilege).toBe('none');
  });
});

import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { type Lab, longUserName, namelessUid, startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { type WatchedLab, watchLab } from './testing/watch-lab';

const withAwk = (program: string) => `rm /usr/bin/mawk; ln -sf ${program} /usr/bin/awk`;
const BUSYBOX = `mkdir /opt/bb; cp /bin/busybox /opt/bb/; rm /usr/bin/{mawk,gawk,getent,getconf}
  for tool in awk ps sleep renice sed cat tr sh; do ln -sf /opt/bb/busybox /usr/bin/$tool; done`;
const NODES = [
  { name: 'mawk' },
  { name: 'gawk', setup: `${withAwk('gawk')}; ln -sf bash /usr/bin/sh` },
  { name: 'busybox', setup: BUSYBOX },
];

/** A process with these bytes as its name and its arguments. */
const named = (name: string, args: string) =>
  `exec perl -e 'open F, ">/proc/self/comm"; syswrite F, "${name}"; close F; sleep 9000' -- ${args}`;

/** On USR1 its main thread exits. The other one takes on the uid 2002 and 64 MiB, and on USR2 another 64 MiB. */
const OUTLIVES_MAIN_THREAD = `
import ctypes, os, signal, threading, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGUSR2])
def work():
    while ") Z " not in open("/proc/self/stat").read(): time.sleep(0.01)
    os.setuid(2002)
    held = []
    while True:
        held.append(b"x" * (64 << 20))
        signal.sigwait([signal.SIGUSR2])
threading.Thread(target=work).start()
signal.sigwait([signal.SIGUSR1])
ctypes.CDLL(None).pthread_exit(None)`;
const MIB = 2 ** 20;

describeLab('the collector', () => {
  let lab: Lab;
  let watched: WatchedLab;
  beforeAll(async () => {
    lab = await startLab({ nodes: NODES });
    watched = await watchLab(lab, {
      policy: `scheduler: none
minAge: 0s
reservations: [{ user: research_alpha }]
exempt: { commands: [/usr/bin/python3] }`,
    });
  });
  afterAll(async () => {
    await watched.close();
    await lab.close();
  });

  describe.each(NODES)('with $name', ({ name }) => {
    it('gives whole user names, and the uid where there is none', async () => {
      const users = [longUserName, namelessUid, 'research_beta', 'research_alpha'];
      const pids = await Promise.all(users.map((user) => lab.node(name).daemon('exec sleep 9000', { user })));
      await expect
        .poll(() => pids.map((pid) => watched.viewOf(name, pid)).map((view) => [view?.user, view?.verdict]))
        .toEqual([
          [longUserName, 'rogue'],
          ['2999', 'rogue'],
          ['research_beta', 'rogue'],
          ['research_alpha', 'reserved'],
        ]);
    });

    it.each([
      ['a) R 1 (b', String.raw`a) R 1 (b`],
      ['x\nx 1\np 7 S', String.raw`x\nx 1\np 7 S`],
      ['\u001b[2J\\n\\', String.raw`\e[2J\\n\\`],
      ['é\ufffd\ufffd ', String.raw`\xc3\xa9\xff\xfe `],
      [') ', ') '],
    ])('reads the name %j', async (expected, perlText) => {
      const pid = await lab.node(name).daemon(named(perlText, ''), { user: 'u2001' });
      await expect
        .poll(() => watched.viewOf(name, pid))
        .toMatchObject({ name: expected, ppid: 1, uid: 2001, state: 'S' });
    });

    it('reads arguments exactly, and they forge nothing', async () => {
      const args = String.raw`'two words' $'\nx 1\np 77777 S 0 0 0 0 0 1 1 0 0 0 1 5 forged\nd 1 2001 0 - ' $'\e[31m\\0' $'é\xff'`;
      const pid = await lab.node(name).daemon(named('quiet', args), { user: 'u2001' });
      await expect
        .poll(() => watched.viewOf(name, pid)?.args.split(' -- ')[1])
        .toBe(
          'two words \nx 1\np 77777 S 0 0 0 0 0 1 1 0 0 0 1 5 forged\nd 1 2001 0 -  \u001b[31m\\0 é\ufffd',
        );
      expect(watched.viewOf(name, 77777)).toBeUndefined();
      expect(watched.viewOf(name, 1)).toMatchObject({ uid: 0, verdict: 'system' });
    });

    it('reads a command line that is longer than one line of its answer', async () => {
      const pid = await lab.node(name).daemon(named('long', `$(seq -f 'a\\%g' 3000)`), { user: 'u2001' });
      const expected = Array.from({ length: 3000 }, (_, index) => `a\\${index + 1}`).join(' ');
      await expect.poll(() => watched.viewOf(name, pid)?.args.split(' -- ')[1]).toBe(expected);
    });

    it("takes the real uid, so a setuid program stays its user's", async () => {
      const pid = await lab.node(name).daemon(`exec perl -e '$< = 2002; sleep 9000'`);
      expect(await watched.rogue(name, pid)).toMatchObject({ user: 'u2002' });
    });

    it('reads a process through a live thread once its main thread has exited', async () => {
      const node = lab.node(name);
      const cgroup = node.createCgroup('/user.slice/user-2002.slice');
      const pid = await node.daemon(`exec /usr/bin/python3 -c '${OUTLIVES_MAIN_THREAD}'`, { cgroup });
      await waitFor('its second thread', () => watched.viewOf(name, pid)?.threads === 2);
      await node.run(`kill -USR1 ${pid}`);
      const expectMemory = (console: WatchedLab, mebibytes: number) =>
        expect.poll(() => console.viewOf(name, pid)?.rssBytes).toBeGreaterThan(mebibytes * MIB);
      await expectMemory(watched, 64);
      expect(node.process(pid)?.state).toBe('Z');
      await node.run(`kill -USR2 ${pid}`);
      await expectMemory(watched, 128);

      const latecomer = await watchLab(lab, {
        targets: { kind: 'hosts', list: name },
        policy: 'scheduler: none\nminAge: 0s\nexempt: { commands: [/usr/bin/python3] }',
      });
      onTestFinished(latecomer.close);
      await expectMemory(latecomer, 128);
      for (const console of [watched, latecomer]) {
        await console.node(name).refresh();
        await expect
          .poll(() => console.viewOf(name, pid))
          .toMatchObject({ verdict: 'exempt', state: 'S', uid: 2002, container: 'user:2002' });
      }
      await node.run(`kill ${pid}`);
    });

    it('drops a process that ends, and protects its own', async () => {
      const pid = await lab.node(name).daemon('exec sleep 9001', { user: 'u2003' });
      await watched.rogue(name, pid);
      await lab.node(name).run(`kill ${pid}`);
      await expect.poll(() => watched.viewOf(name, pid)).toBeUndefined();
      const own = [...watched.node(name).judgements].filter(([{ uid }]) => uid === 1500);
      expect(new Set(own.map(([, { reason }]) => reason))).toEqual(new Set(['protected']));
      expect(own.find(([process]) => process.name.endsWith('awk'))?.[0].nice).toBe(10);
    });
  });

  it('starts over with a full frame when its awk dies', async () => {
    const node = lab.node('mawk');
    const pid = await node.daemon('exec sleep 9002', { user: 'u2004' });
    const { id } = await watched.rogue('mawk', pid);
    const { connection } = watched.node('mawk');
    const sampler = node.processes().find(({ args }) => args.startsWith('mawk -W'))!;
    await node.run(`kill -KILL ${sampler.pid} ${pid}`);
    await expect.poll(() => watched.fleet.find(id)).toBeNull();
    expect(watched.node('mawk').connection).toBe(connection);
  });

  it('sees a long sleeper get a new parent, and wake', async () => {
    const node = lab.node('mawk');
    const parent = await node.daemon(`perl -e '$SIG{USR1} = sub { 1 while 1 }; sleep 9003' & wait`, {
      user: 'u2004',
    });
    const { pid } = await waitFor('the child', () => node.processes().find(({ ppid }) => ppid === parent));
    const framesPass = async (count: number) => {
      const { frame } = watched.node('mawk').snapshot!;
      await waitFor('frames', () => watched.node('mawk').snapshot!.frame >= frame + count);
    };
    await framesPass(5);
    await node.run(`kill ${parent}`);
    await framesPass(2);
    expect(watched.viewOf('mawk', pid)?.ppid).toBe(1);
    await framesPass(3);
    await node.run(`kill -USR1 ${pid}`);
    await expect.poll(() => watched.viewOf('mawk', pid)?.cpuPercent).toBeGreaterThan(0);
    await node.run(`kill ${pid}`);
  });

  it('sees a process change its owner and its cgroup under one identity', async () => {
    const node = lab.node('mawk');
    const pid = await node.daemon(`exec perl -e '$SIG{USR1} = sub { $< = 2005 }; sleep 9000 while 1'`);
    await waitFor('its youth to pass', () => (watched.viewOf('mawk', pid)?.ageSeconds ?? 0) > 7);
    node.createCgroup('/user.slice/user-2005.slice');
    await node.run(
      `kill -USR1 ${pid}; echo ${pid} > /sys/fs/cgroup/unified/user.slice/user-2005.slice/cgroup.procs`,
    );
    await watched.node('mawk').refresh();
    expect(watched.viewOf('mawk', pid)).toMatchObject({ uid: 2005, container: 'user:2005' });
  });
});

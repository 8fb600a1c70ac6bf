import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ReapChannel } from '../../main/act/reap/channel';
import { startLab, waitFor, type Lab, type LabNode } from '../lab';
import { describeLab } from '../lab/vitest';
import { startClient } from './testing/ssh-client';
import { bootIdOf, keyOf, reusePid, startSyslog, startWitness } from './testing/witness';

const FOREVER = 9_999_999_999;

/** Waits at the gate, while it exists, before it sends the signal that the gate's name gives. */
const SLOW_SUDO = `
mv /usr/bin/sudo /usr/bin/sudo.real
cat >/usr/bin/sudo <<'END'
#!/bin/sh
if [ -e "/tmp/gate-$4" ]; then : >/tmp/waiting; while [ -e "/tmp/gate-$4" ]; do sleep 0.02; done; fi
exec /usr/bin/sudo.real "$@"
END
chmod 755 /usr/bin/sudo`;

describeLab('the reap script', () => {
  let lab: Lab;
  beforeAll(async () => {
    const withShell = (name: string) => `${SLOW_SUDO}\nln -sf "$(command -v ${name})" /usr/bin/sh`;
    lab = await startLab({
      nodes: ['dash', 'bash', 'busybox'].map((name) => ({ name, setup: withShell(name) })),
    });
  });
  afterAll(() => lab.close());

  async function open(node: LabNode, { login = 'admin', boot = bootIdOf(node), holdSeconds = 60 } = {}) {
    const connection = await startClient({ kind: 'ssh2', sshConfig: lab.sshConfigFor(login) }).connect(
      node.name,
    );
    const channel = await ReapChannel.open(connection, boot, { holdSeconds });
    onTestFinished(() => channel.close());
    const ask = async (command: string) =>
      (await channel.ask(command)).map(({ status, key }) => `${status} ${key}`);
    return { channel, ask };
  }

  function closeGate(node: LabNode, signal: string) {
    rmSync(node.path('/tmp/waiting'), { force: true });
    writeFileSync(node.path(`/tmp/gate-${signal}`), '');
    return {
      reached: () => waitFor('sudo', () => existsSync(node.path('/tmp/waiting'))),
      open: () => rmSync(node.path(`/tmp/gate-${signal}`)),
    };
  }
  const stateOf = (node: LabNode, pid: number) => node.process(pid)?.state;

  describe.each(['dash', 'bash', 'busybox'])('under %s', (name) => {
    test('TERM reaches a process whatever it is called, and leaves it running', async () => {
      const node = lab.node(name);
      const rename = String.raw`$0 = "a) Z 1\n) *"; $SIG{TERM} = sub { $0 = "heard" }; sleep 1000 while 1`;
      const pid = await node.daemon(`exec perl -e '${rename}'`, { user: 'u2001' });
      await waitFor('its new name', () => node.process(pid)?.name.startsWith('a) Z'));
      const { ask } = await open(node);
      const key = keyOf(node, pid);
      expect(await ask(`signal TERM ${FOREVER} ${key}`)).toEqual([`sent ${key}`]);
      await waitFor('its handler', () => node.process(pid)?.name === 'heard');
      expect(await ask(`signal KILL ${FOREVER} ${key}`)).toEqual([`sent ${key}`]);
      await waitFor('its end', () => !node.isAlive(pid));
      expect(await ask(`check ${key}`)).toEqual([`gone ${key}`]);
    });

    test('a hold takes in children of the same owner, and a dropped link ends it', async () => {
      const node = lab.node(name);
      const parent = await node.daemon('sleep 1000 & sleep 1001 & setpriv --reuid=2002 sleep 1002 & wait');
      const child = (args: string) =>
        waitFor(args, () => node.processes().find((each) => each.args === args)?.pid);
      const [own, skipped, foreign] = await Promise.all(
        ['sleep 1000', 'sleep 1001', 'sleep 1002'].map(child),
      );
      const { ask } = await open(node);
      await ask(`skip ${skipped}`);
      expect(await ask(`hold ${FOREVER} ${keyOf(node, parent)}`)).toEqual([
        `sent ${keyOf(node, parent)}`,
        `child ${keyOf(node, own!)}`,
      ]);
      const states = () => [parent, own, skipped, foreign].map((pid) => stateOf(node, pid!)).join('');
      await waitFor('two to stop', () => states() === 'TTSS');
      await node.dropLinks();
      await waitFor('all to run', () => states() === 'SSSS');
      await node.run(`kill ${own} ${skipped} ${foreign}`);
    });

    test('a hold ends by itself when the link stalls', async () => {
      const node = lab.node(name);
      const witness = await startWitness(node, 'u2001');
      const { ask } = await open(node, { holdSeconds: 1 });
      expect(await ask(`hold ${FOREVER} ${witness.key}`)).toEqual([`sent ${witness.key}`]);
      await waitFor('CONT', () => witness.heard().includes('CONT'));
    });
  });

  test('a PID that has been reused gets no signal', async () => {
    const node = lab.node('dash');
    const first = await startWitness(node, 'u2001');
    const second = await reusePid(node, first.pid, 'u2002');
    const { ask } = await open(node);
    for (const command of ['signal TERM', 'signal KILL', 'signal CONT', 'hold', 'renice 19']) {
      expect(await ask(`${command} ${FOREVER} ${first.key}`)).toEqual([`gone ${first.key}`]);
    }
    expect(node.process(second.pid)).toMatchObject({ uid: 2002, state: 'S', nice: 0 });
    expect(second.heard()).toEqual([]);
  });

  test('a PID that is reused while sudo starts gets STOP and CONT, and no KILL', async () => {
    const node = lab.node('dash');
    const first = await startWitness(node, 'u2001');
    const { ask } = await open(node);
    const gate = closeGate(node, 'STOP');
    const answers = ask(`signal KILL ${FOREVER} ${first.key}`);
    await gate.reached();
    const second = await reusePid(node, first.pid, 'u2002');
    gate.open();
    expect(await answers).toEqual([`reused ${first.key}`]);
    await waitFor('CONT', () => second.heard().join() === 'CONT');
    expect(node.isAlive(second.pid)).toBe(true);
  });

  test('a link that drops between STOP and TERM leaves nothing stopped', async () => {
    const node = lab.node('dash');
    const witness = await startWitness(node, 'u2001');
    const { ask } = await open(node);
    const gate = closeGate(node, 'TERM');
    const failure = ask(`signal TERM ${FOREVER} ${witness.key}`).catch((error: Error) => error.message);
    await gate.reached();
    await waitFor('STOP', () => stateOf(node, witness.pid) === 'T');
    await node.dropLinks();
    expect(await failure).toBe('the link dropped');
    gate.open();
    await waitFor('CONT', () => witness.heard().includes('CONT'));
  });

  test('a command that comes after its evidence has expired sends nothing', async () => {
    const node = lab.node('dash');
    const witness = await startWitness(node, 'u2001');
    const { ask } = await open(node);
    expect(await ask(`signal KILL 1 ${witness.key}`)).toEqual([`late ${witness.key}`]);
    expect(stateOf(node, witness.pid)).toBe('S');
  });

  test('another signal does not wake a paused process', async () => {
    const node = lab.node('dash');
    const witness = await startWitness(node, 'u2001');
    const { ask } = await open(node);
    await ask(`signal STOP ${FOREVER} ${witness.key}`);
    await waitFor('STOP', () => stateOf(node, witness.pid) === 'T');
    await ask(`signal USR1 ${FOREVER} ${witness.key}`);
    await ask('release');
    expect(stateOf(node, witness.pid)).toBe('T');
  });

  test('it refuses PID 1, another boot, a login without sudo, and what sudoers does not allow', async () => {
    const node = lab.node('dash');
    const witness = await startWitness(node, 'u2001');
    await expect(open(node, { boot: 'earlier' })).rejects.toThrow('has restarted');
    await expect(open(node, { login: 'viewer' })).rejects.toThrow('sudo -n kill');
    const { ask } = await open(node);
    expect(await ask(`signal USR1 ${FOREVER} ${keyOf(node, 1)}`)).toEqual([`denied ${keyOf(node, 1)}`]);
    expect(await ask(`renice 19 ${FOREVER} ${witness.key}`)).toEqual([`denied ${witness.key}`]);
  });

  test("a line reaches the node's syslog as text", async () => {
    const node = lab.node('dash');
    const syslog = await startSyslog(node);
    const { channel } = await open(node);
    channel.log('$(touch /tmp/ran) %s\nsignal KILL \u001b[2J');
    await channel.close();
    const line = await waitFor('the line', () => /^.*rackwarden: .*$/m.exec(syslog()));
    expect(line[0]).toMatch(/^<85>/);
    expect(line[0]).toContain(String.raw`$(touch /tmp/ran) %s\nsignal KILL \u001b[2J`);
    expect(existsSync(node.path('/tmp/ran'))).toBe(false);
  });
});

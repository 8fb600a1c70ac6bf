import { spawn } from 'node:child_process';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { systemClock } from '../../main/base/clock';
import { Link } from '../../main/node/collect/link';
import { createTransport } from '../../main/node/transport/create-transport';
import { hostNamed } from '../../shared/host';
import { type Lab, startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { type WatchedLab, watchLab } from './testing/watch-lab';

describeLab('liveness', () => {
  let lab: Lab;
  let watched: WatchedLab;
  const only = (list: string) => ({ targets: { kind: 'hosts', list } }) as const;
  const adminsProcesses = (name: string) =>
    lab
      .node(name)
      .processes()
      .filter(({ uid }) => uid === 1500)
      .map(({ args }) => args);

  beforeAll(async () => {
    const names = ['well', 'dead', 'hung', 'reboots', 'ssh2', 'openssh', 'silent', 'laptop'];
    const flood = { name: 'flood', sshdConfig: ['ForceCommand tr -d x </dev/zero'] };
    const nologin = { name: 'nologin', users: [{ name: 'admin', uid: 1500, shell: '/usr/sbin/nologin' }] };
    lab = await startLab({ nodes: [...names.map((name) => ({ name })), flood, nologin] });
    await lab.node('dead').stop();
    watched = await watchLab(lab, only('well,dead,hung,reboots,flood,nologin'));
  });
  afterAll(async () => {
    await watched.close();
    await lab.close();
  });

  it('lets no dead, hung or flooding node hold up another', async () => {
    await expect.poll(() => watched.node('hung').state).toBe('live');
    await lab.node('hung').freeze();
    await watched.rogue('well', await lab.node('well').daemon('exec sleep 6000', { user: 'u2001' }));
    await expect
      .poll(() => watched.node('hung').summary())
      .toMatchObject({ state: 'stale', error: 'no frame for 5 s' });
    expect(watched.node('dead').summary()).toMatchObject({
      state: 'offline',
      error: expect.stringMatching(/refused/i),
    });
    expect(watched.node('flood').summary()).toMatchObject({
      state: 'offline',
      error: expect.stringMatching(/256 KiB/),
    });
    await expect(watched.node('dead').refresh()).rejects.toThrow('dead is offline');
    lab.node('hung').thaw();
    await expect.poll(() => watched.node('hung').summary()).toMatchObject({ state: 'live', error: null });
  });

  it('gives what a refusing login printed as the cause', async () => {
    await expect.poll(() => watched.node('nologin').summary().error).toContain('not available');
  });

  it('comes back after a reboot, and keeps no identity from before it', async () => {
    const node = lab.node('reboots');
    const { id } = await watched.rogue('reboots', await node.daemon('exec sleep 6001', { user: 'u2001' }));
    await node.restart();
    await expect.poll(() => watched.fleet.find(id)).toBeNull();
    const after = await watched.rogue('reboots', await node.daemon('exec sleep 6002', { user: 'u2001' }));
    expect(after.id.split(':')[1]).not.toBe(id.split(':')[1]);
  });

  it('shows nothing as live after a sleep until the node answers again', async () => {
    let slept = 0;
    const laptop = await watchLab(lab, {
      ...only('laptop'),
      clock: { ...systemClock, now: () => Date.now() + slept },
    });
    await expect.poll(() => laptop.node('laptop').state).toBe('live');
    const states: string[] = [];
    laptop.fleet.events.on('state', ({ state, failure }) => states.push(`${state}: ${failure?.message}`));
    slept = 3_600_000;
    await expect
      .poll(() => states.slice(0, 2))
      .toEqual(['stale: this machine slept, or its clock jumped', 'live: undefined']);
    await laptop.close();
  });

  it.each(['ssh2', 'openssh'])('leaves nothing on the node when a console on %s is killed', async (name) => {
    // The console's name look-up hangs, so there is a helper to leave behind too.
    await lab.node(name).run(`printf '#!/bin/sh\\nsleep 6003\\n' >/usr/bin/getent`);
    const args = ['dist/cli/rackwarden.js', 'watch', '-w', name, '-F', lab.sshConfig, '--transport', name];
    const console = spawn(process.execPath, args, {
      env: { ...process.env, RACKWARDEN_HOME: `${lab.dir}/${name}-home` },
    });
    await waitFor('the look-up', () => adminsProcesses(name).includes('sleep 6003'));
    console.kill('SIGKILL');
    await expect.poll(() => adminsProcesses(name)).toEqual([]);
  });

  it('ends a collector whose console falls silent with the link still open', async () => {
    const transport = createTransport({
      kind: 'ssh2',
      sshConfig: lab.sshConfig,
      ask: () => Promise.resolve(null),
    });
    const { signal } = new AbortController();
    const link = new Link(await transport.connect(hostNamed('silent'), signal), 2, signal);
    await link.ready;
    await expect.poll(() => adminsProcesses('silent')).toEqual(['sshd: admin@notty']);
    await transport.close();
  });
});

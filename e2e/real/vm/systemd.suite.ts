import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { enforcing } from '../../engine/testing/enforcing';
import { openConsole, PATIENTLY, type VmConsole } from './console';
import type { VirtualMachine } from './machine';

export function systemdSuite(vm: () => VirtualMachine): void {
  describe('systemd', () => {
    let watched: VmConsole;
    const respawnsOf = (user: string) =>
      watched.events.filter((each) => each.event === 'respawn' && each.user === user);
    const reapAllOf = (user: string, policy: object = {}) =>
      watched.setPolicy({
        ...enforcing({ grace: '5s', respawn: { limit: 1 }, rules: [{ users: user, action: 'reap' }] }),
        ...policy,
      });

    beforeAll(async () => {
      watched = await openConsole(vm());
    });
    afterEach(() => watched.setPolicy());
    afterAll(() => watched.close());

    it('a machine with no users is all clear, beside the logins of root and of the console', async () => {
      const verdicts = () => {
        const node = [...watched.fleet.nodes.values()][0]!;
        const views = [...(node.snapshot?.processes.values() ?? [])].map((process) => node.view(process));
        return Object.fromEntries(views.map(({ user, name, verdict }) => [`${user} ${name}`, verdict]));
      };
      await expect.poll(verdicts, PATIENTLY).toMatchObject({
        'admin systemd': expect.stringMatching(/system|exempt/),
        'messagebus dbus-daemon': 'system',
        'systemd-network systemd-network': 'system',
      });
      expect(Object.values(verdicts())).not.toContain('rogue');
    });

    it("services are the system's in any slice, as a person or a dynamic user; a scope that root made is unknown", async () => {
      await vm().run(`systemd-run --unit exporter --uid u2003 --slice monitoring.slice sleep 2001
        systemd-run --unit dynamic --property DynamicUser=yes sleep 2002`);
      const scoped = await vm().daemon('exec systemd-run --unit errand --scope --uid u2003 sleep 2007');
      onTestFinished(async () => {
        await vm().run('systemctl stop exporter dynamic errand.scope');
      });
      const exporter = await vm().pidOf('/usr/bin/sleep 2001');
      expect(await vm().cgroupOf(exporter)).toBe('/monitoring.slice/exporter.service');
      await watched.expectView(exporter, { user: 'u2003', verdict: 'system', reason: 'service' });
      await watched.expectView(await vm().pidOf('/usr/bin/sleep 2002'), {
        verdict: 'system',
        reason: 'service',
      });
      await watched.expectView(scoped, { user: 'u2003', verdict: 'unknown', reason: 'unknown-cgroup' });
    });

    it('a person whose uid is in the range of dynamic users is rogue, and is reaped', async () => {
      await vm().run("useradd --create-home --shell /bin/bash --password '*' --uid 62001 u62001");
      onTestFinished(async () => {
        await vm().clearUser('u62001');
        await vm().run('userdel --remove u62001');
      });
      const pid = await vm().daemon('exec sleep 2003', { user: 'u62001' });
      expect(await vm().cgroupOf(pid)).toContain('/user-62001.slice/');
      await watched.expectView(pid, { user: 'u62001', verdict: 'rogue', reason: 'no-allocation' });
      await vm().logOut('u62001');
      await expect
        .poll(async () => (await watched.treeOf(pid))?.origin?.label, PATIENTLY)
        .toBe('detached from an ssh login from 10.0.2.2');
      await watched.reapRogue(pid);
      expect(await vm().isAlive(pid)).toBe(false);
    });

    describe('a user who lingers, with nobody logged in', () => {
      const MINER = '/usr/bin/sleep 2004';
      const BACKUP = '/usr/bin/tail -f /dev/null';

      beforeAll(async () => {
        await vm().run('loginctl enable-linger u2002');
        const units = `systemd-run --user --unit miner --property Restart=always ${MINER}
          systemd-run --user --unit backup ${BACKUP}`;
        await vm().run(units, { user: 'u2002' });
        await vm().logOut('u2002');
      });
      afterAll(() => vm().clearUser('u2002'));

      it('has a unit that restarts reaped, named and then left alone, while an exempt one runs on', async () => {
        const [miner, backup] = [await vm().pidOf(MINER), await vm().pidOf(BACKUP)];
        await watched.expectView(miner, { verdict: 'rogue' });
        await reapAllOf('u2002', { exempt: { commands: [{ command: '/usr/bin/tail', children: false }] } });
        const back = { args: 'sleep', restartedBy: 'user unit miner.service', leftAlone: true };
        await expect.poll(() => respawnsOf('u2002'), PATIENTLY).toMatchObject([back]);
        expect(await vm().pidOf(MINER)).not.toBe(miner);
        expect(await vm().isAlive(backup)).toBe(true);
      });

      it('has one tree, named after a unit, and nothing comes back once that is reaped', async () => {
        const miner = await vm().pidOf(MINER);
        const tree = {
          root: { name: 'systemd' },
          origin: { label: expect.stringMatching(/^user unit (miner|backup)/) },
        };
        await expect.poll(() => watched.treeOf(miner), PATIENTLY).toMatchObject(tree);
        await watched.reapRogue((await watched.treeOf(miner))!.root.pid);
        await expect
          .poll(async () => (await vm().tryRun('systemctl is-active user@2002')).stdout, PATIENTLY)
          .toMatch(/^(inactive|failed)/);
        expect((await vm().tryRun('ps -o args= -U u2002')).stdout).toBe('');
      });
    });

    it("cron's job is rogue though it runs in a service, and cron is named when it is back", async () => {
      // The job for a boot spares the test a wait for the next minute.
      const runJobs = () => vm().run('rm /run/crond.reboot; systemctl restart cron');
      await vm().run('crontab -u u2001 -', { input: '@reboot sleep 2006\n' });
      onTestFinished(async () => {
        await vm().run('crontab -u u2001 -r');
        await vm().clearUser('u2001');
      });
      await runJobs();
      const first = await vm().pidOf('sleep 2006');
      expect(await vm().cgroupOf(first)).toBe('/system.slice/cron.service');
      await expect.poll(() => watched.treeOf(first), PATIENTLY).toMatchObject({ origin: { label: 'cron' } });

      await reapAllOf('u2001');
      await expect.poll(() => vm().isAlive(first), PATIENTLY).toBe(false);
      await runJobs();
      await expect.poll(() => respawnsOf('u2001'), PATIENTLY).toMatchObject([{ restartedBy: 'cron' }]);
    });
  });
}

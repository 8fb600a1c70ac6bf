import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { openConsole, PATIENTLY, type VmConsole } from './console';
import { cancelJobs, startJob, startSlurm, stopSlurm, VM_HOST, type VirtualMachine } from './machine';

const WITH_SLURM = {
  scheduler: [{ kind: 'slurm', interval: '10s' }],
  jobEndGrace: '0s',
  computeNodes: VM_HOST,
};
const IMPORT = 'import /opt/busybox.tar busybox';
const RUN = 'run --pull never --network none';
const SUDOERS = '/etc/sudoers.d/containers';

/** Each container runs a `sleep` of its own length. The tests go in order, and each leaves the others' running. */
export function containersSuite(vm: () => VirtualMachine): void {
  describe('containers', () => {
    let watched: VmConsole;
    const living = new Map<string, number>();
    const pidOf = (name: string) => living.get(name)!;

    async function start(name: string, user: string, sleep: string, commands: string): Promise<void> {
      await vm().run(`set -e; ${commands}`, { user });
      living.set(name, await vm().pidOf(sleep));
    }
    const expectContainer = (console: VmConsole, name: string, container: object) =>
      expect.poll(() => console.containerOf(pidOf(name)), PATIENTLY).toMatchObject(container);
    const dockerFindings = async (console: VmConsole) =>
      (await console.call('doctor.run', {})).findings.filter(({ check }) => check === 'names');

    /** Reaps the container's row of the inbox, and checks that exactly its processes went. */
    async function reapAlone(name: string, user: string, row: object): Promise<void> {
      const pid = pidOf(name);
      await watched.expectView(pid, { user, verdict: 'rogue' });
      await expect.poll(() => watched.treeOf(pid), PATIENTLY).toMatchObject(row);
      const { root } = (await watched.treeOf(pid))!;
      const results = await watched.reapRogue(root.pid);
      expect(new Set(results.map((result) => result.user))).toEqual(new Set([user]));
      living.delete(name);
      const alive = await vm().run(`ps -o pid= -p ${[pid, ...living.values()].join()}`);
      expect(new Set(alive.match(/\d+/g)!.map(Number))).toEqual(new Set(living.values()));
    }

    beforeAll(async () => {
      await vm().writeFile(SUDOERS, 'u2003 ALL=(root) NOPASSWD: /usr/bin/podman\n');
      // An instance needs a script to start.
      await vm().run(`cp -a /opt/busybox /var/tmp/box
        install -D /dev/stdin /var/tmp/box/.singularity.d/actions/start <<<$'#!/bin/sh\\nexec sleep 4002'`);
      await vm().writeFile(
        '/var/tmp/rootless-docker.sh',
        readFileSync(new URL('containers-rootless-docker.sh', import.meta.url)),
      );
      await start(
        'train',
        'u2004',
        'sleep 4001',
        `podman ${IMPORT}
        podman ${RUN} -d --name train --user 1000 --restart always busybox sleep 4001`,
      );
      await start('db', 'u2003', 'sleep 4002', 'apptainer instance start /var/tmp/box db');
      await start(
        'web',
        'root',
        'sleep 4003',
        `docker ${IMPORT}
        docker ${RUN} -d --rm --name web --label owner=u2004 --user 2004 busybox sleep 4003`,
      );
      await start(
        'monitor',
        'u2003',
        'sleep 4004',
        `sudo podman ${RUN} -d --rm --name monitor --rootfs /var/tmp/box sleep 4004`,
      );
      await start(
        'notebook',
        'u2005',
        'sleep 4005',
        `export DOCKER_HOST=unix://$XDG_RUNTIME_DIR/docker.sock
        systemd-run --user --unit docker -p Delegate=yes -p Type=notify -p NotifyAccess=all -E PATH=/usr/sbin:/usr/bin \
          rootlesskit --copy-up=/run sh /var/tmp/rootless-docker.sh
        docker ${IMPORT}
        docker ${RUN} -d --name notebook busybox sleep 4005`,
      );
      watched = await openConsole(vm());
    }, 1_200_000);
    afterAll(async () => {
      await watched.close();
      await vm().tryRun(`kill -KILL ${pidOf('web')} ${pidOf('monitor')}`);
      await vm().run(`systemctl stop docker.service containerd.service; rm ${SUDOERS}`);
      for (const user of ['u2003', 'u2004', 'u2005']) await vm().clearUser(user);
    });

    it("any login gets Podman's and Apptainer's names, and their true starters", async () => {
      const startedBy = (user: string) => ({ starter: { user, claimed: false } });
      await expectContainer(watched, 'train', {
        name: 'podman train',
        ...startedBy('u2004'),
        sources: { memory: 'cgroup-v2' },
      });
      await expectContainer(watched, 'db', { name: 'apptainer db', ...startedBy('u2003'), processCount: 3 });
      await expectContainer(watched, 'monitor', { name: 'podman monitor', ...startedBy('u2003') });
      await watched.expectView(pidOf('monitor'), { verdict: 'unknown', reason: 'container' });
    });

    it("Docker's containers keep their ids until doctor's advice is taken, and a label makes no rogue", async () => {
      const advice = () =>
        dockerFindings(watched).then((findings) => findings.flatMap(({ fix }) => fix ?? []).sort());
      const line = 'admin ALL=(root) NOPASSWD: /usr/bin/docker ps *';
      await expect.poll(advice, PATIENTLY).toEqual([`Add to sudoers: \`${line}\``, 'Log in as root.']);
      await expectContainer(watched, 'web', { name: expect.stringMatching(/^docker [\da-f]{12}$/) });

      await vm().run(`echo '${line}' >>${SUDOERS}`);
      await watched.close();
      watched = await openConsole(vm());
      await expectContainer(watched, 'web', {
        name: 'docker web',
        starter: { user: 'u2004', claimed: true },
      });
      await watched.expectView(pidOf('web'), {
        verdict: 'unknown',
        explanation: expect.stringContaining('docker web, whose label names u2004'),
      });
    });

    it("root gets a user's own Docker's names too, and knows all of the other console's login", async () => {
      const root = await openConsole(vm(), {}, 'root');
      onTestFinished(root.close);
      await expectContainer(root, 'web', { name: 'docker web' });
      await expectContainer(root, 'notebook', {
        name: 'docker notebook',
        starter: { user: 'u2005', claimed: false },
      });
      const admins = () => {
        const { judgements } = root.fleet.nodes.get(VM_HOST)!;
        const all = [...judgements].filter(([{ uid }]) => uid === 1500);
        return [...new Set(all.map(([{ name }, { verdict }]) => `${name} ${verdict}`))].sort();
      };
      const names = ['(sd-pam)', 'mawk', 'sh', 'sleep', 'sshd', 'systemd'];
      await expect.poll(admins, PATIENTLY).toEqual(names.map((name) => `${name} system`));
    });

    it("a rootless Podman container is its user's rogue, though on a subordinate uid, and goes alone", async () => {
      expect(watched.viewOf(pidOf('train'))!.uid).toBeGreaterThan(100_000);
      await reapAlone('train', 'u2004', { root: { name: 'conmon' }, origin: { label: 'podman train' } });
    });

    it("an Apptainer instance is its user's rogue, and goes alone", () =>
      reapAlone('db', 'u2003', { processCount: 3, origin: { label: 'apptainer db' } }));

    it("a rootless Docker container is its user's rogue, and goes alone", () =>
      reapAlone('notebook', 'u2005', { root: { name: 'systemd' } }));

    it('in a job they are managed, but for one that Podman moves out, which is rogue once the job has ended', async () => {
      await startSlurm(vm());
      onTestFinished(() => stopSlurm(vm()));
      const job = await startJob(
        vm(),
        'u2004',
        `export XDG_RUNTIME_DIR=/run/user/2004
        apptainer exec /opt/busybox sleep 4006 &
        podman ${RUN} --cgroups disabled --cgroup-manager cgroupfs busybox sleep 4007 &
        podman ${RUN} --name escaped busybox sleep 4008 &
        wait`,
        '--mem 500',
      );
      const held = [await vm().pidOf('/bin/sleep 4006'), await vm().pidOf('sleep 4007')];
      const escaped = await vm().pidOf('sleep 4008');
      await watched.setPolicy(WITH_SLURM);
      for (const pid of held) await watched.expectView(pid, { verdict: 'managed', job });
      await watched.expectView(escaped, { verdict: 'reserved', flags: ['outside-job-limits'] });

      await cancelJobs(vm());
      await watched.expectView(escaped, { verdict: 'rogue', user: 'u2004' });
      expect(watched.containerOf(escaped)?.name).toBe('podman escaped');
      // It was told to restart, and has had the time.
      expect((await vm().tryRun('pgrep -xf "sleep 4001"')).stdout).toBe('');
    });
  });
}

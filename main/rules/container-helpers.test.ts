import { expect, test } from 'vitest';
import { ago, job, judged, type Scene, slurm } from './testing/scene';

const ID = 'c0'.repeat(32);
const SLICE = '/user.slice/user-2001.slice/user@2001.service/user.slice';

function cautioned(scene: Scene) {
  const { of } = judged(scene);
  return scene.processes.filter(({ pid }) => of(pid).caution).map(({ args }) => args);
}

test("a user's Docker that is older than their job has a caution while it runs that job's container", () => {
  const evidence = slurm(job('42', 'u2001', { startedAt: ago(600) }));
  const older = [
    { pid: 10, args: 'dockerd' },
    { pid: 11, args: 'xmrig' },
    { pid: 12, args: 'dockerd --debug', uid: 2002 },
  ];
  const container = { pid: 13, age: 300, cgroup: `${SLICE}/docker-${ID}.scope` };
  expect(judged({ evidence, processes: [...older, container] }).of(10)).toMatchObject({
    reason: 'predates-allocation',
    caution: 'Its end may break docker c0c0c0c0c0c0, which is to be spared',
  });
  expect(cautioned({ evidence, processes: [...older, container] })).toEqual(['dockerd']);
  expect(cautioned({ evidence, processes: older })).toEqual([]);
});

test("so have the files and network of an exempt program's Podman container, but not those of a rogue one", () => {
  const processes = [
    { pid: 10, args: '/usr/bin/fuse-overlayfs -o lowerdir=/l' },
    { pid: 11, args: '/usr/bin/slirp4netns tap0' },
    { pid: 12, args: '/usr/bin/restic', cgroup: `${SLICE}/libpod-${ID}.scope/container` },
  ];
  expect(cautioned({ processes, policy: 'exempt: { commands: [/usr/bin/restic] }' })).toEqual(
    processes.slice(0, 2).map(({ args }) => args),
  );
  expect(cautioned({ processes })).toEqual([]);
});

test("so has a client that is attached to root's Docker, unless the policy makes its containers rogue", () => {
  const processes = [
    { pid: 10, args: 'docker run --rm postgres' },
    { pid: 11, args: 'docker logs -f db' },
    { pid: 12, uid: 0, cgroup: `/system.slice/docker-${ID}.scope` },
  ];
  expect(cautioned({ processes })).toEqual(['docker run --rm postgres']);
  expect(cautioned({ processes, policy: 'containers: rogue' })).toEqual([]);
});

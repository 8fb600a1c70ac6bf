import { afterAll, beforeAll, expect, it } from 'vitest';
import { type Lab, startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { type WatchedLab, watchLab } from './testing/watch-lab';

const SERVICE = '/system.slice/burner.service';
const MIB = 2 ** 20;
// Holds 40 MiB, and works for a moment in every tenth of a second.
const WORK = `exec perl -e 'vec($held, 40 * 2**20 - 1, 8) = 1; while (1) { $n++ for 1..1e5; select undef, undef, undef, 0.1 }'`;

describeLab('container figures come', () => {
  let lab: Lab;
  let watched: WatchedLab;
  const containerOf = (name: string, pid: number) =>
    waitFor('a rate', () => {
      watched.node(name).attend();
      const container = watched
        .node(name)
        .snapshot?.containers.get(watched.viewOf(name, pid)?.container ?? '');
      return container?.cpuPercent && (container.memoryBytes ?? 0) >= 40 * MIB ? container : null;
    });

  const viewOf = async (name: string, id: string) => {
    const reply = await watched.engine.call('fleet.node', { name });
    return reply.ok ? reply.value?.containers.find((container) => container.id === id) : undefined;
  };

  beforeAll(async () => {
    lab = await startLab({
      nodes: [
        { name: 'v1', cgroups: 'v1' },
        { name: 'v2', cgroups: 'v2' },
        { name: 'hybrid' },
        { name: 'prepared', cgroups: 'v2' },
        { name: 'unmounted' },
      ],
    });
    await lab.node('unmounted').run('umount --lazy /sys/fs/cgroup');
    watched = await watchLab(lab);
  });
  afterAll(async () => {
    await watched.close();
    await lab.close();
  });

  it.each(['v1', 'hybrid'])('from v1 files on a %s node', async (name) => {
    const cgroup = lab.node(name).createCgroup(SERVICE, { cpuCores: 0.5, memoryBytes: 256 * MIB });
    const pid = await lab.node(name).daemon(WORK, { user: 'u2001', cgroup });
    await containerOf(name, pid);
    const before = cgroup.cpuSeconds();
    await watched.node(name).refresh();
    const container = await containerOf(name, pid);
    expect(container.cpuSeconds).toBeGreaterThanOrEqual(before);
    expect(container.cpuSeconds).toBeLessThanOrEqual(cgroup.cpuSeconds());
    expect(container.memoryBytes).toBeLessThan(60 * MIB);
    expect(container).toMatchObject({
      kind: 'service',
      name: 'burner.service',
      processCount: 1,
      cpuLimitCores: 0.5,
      memoryLimitBytes: 256 * MIB,
      oomKills: 0,
      sources: { cpu: 'cgroup-v1', memory: 'cgroup-v1' },
    });
  });

  it("for an OOM kill from the Slurm step's own v1 cgroup, and outlast that cgroup", async () => {
    const node = lab.node('v1');
    const job = '/slurm/uid_2001/job_7';
    node.createCgroup(job, { memoryBytes: 64 * MIB });
    await node.daemon('exec sleep 600', { user: 'u2001', cgroup: node.createCgroup(`${job}/step_batch`) });
    const step = await node.daemon(
      `perl -e 'vec($held, 200 * 2**20, 8) = 1 and $held =~ tr/\\0/x/'; exec sleep 601`,
      {
        user: 'u2001',
        cgroup: node.createCgroup(`${job}/step_0`),
      },
    );
    await expect.poll(() => viewOf('v1', 'slurm:7')).toMatchObject({ oomKills: 1, processCount: 2 });
    // Findings follow with the next slow reading, which comes sooner on screen.
    const findings = async () => {
      await viewOf('v1', 'slurm:7');
      return watched
        .node('v1')
        .summary()
        .findings?.map(({ text }) => text);
    };
    await expect
      .poll(findings)
      .toContain('the kernel has killed 1 process of job 7 for lack of memory; its limit is 64 MiB');
    await node.run(`kill ${step}; until rmdir /sys/fs/cgroup/memory${job}/step_0; do sleep 0.1; done`);
    await expect.poll(() => viewOf('v1', 'slurm:7')).toMatchObject({ oomKills: 1, processCount: 1 });
  });

  it('for a cgroup of no known make, which changes no verdict', async () => {
    const node = lab.node('v1');
    const cgroup = node.createCgroup('/jobs/42', { cpuCores: 0.5, memoryBytes: 256 * MIB });
    const pid = await node.daemon(WORK, { user: 'u2002', cgroup });
    await expect
      .poll(async () => (await viewOf('v1', 'cgroup:/jobs/42'))?.cpuPercent ?? 0)
      .toBeGreaterThan(0);
    await expect
      .poll(() => viewOf('v1', 'cgroup:/jobs/42'))
      .toMatchObject({
        name: '/jobs/42',
        job: null,
        cpuLimitCores: 0.5,
        memoryLimitBytes: 256 * MIB,
        sources: { cpu: 'cgroup-v1', memory: 'cgroup-v1' },
      });
    await expect
      .poll(() => watched.viewOf('v1', pid))
      .toMatchObject({ verdict: 'unknown', reason: 'unknown-cgroup', container: null });
  });

  it('each from its own source, where v2 has no memory controller', async () => {
    const pid = await lab
      .node('v2')
      .daemon(WORK, { user: 'u2001', cgroup: lab.node('v2').createCgroup(SERVICE) });
    await expect
      .poll(async () => (await containerOf('v2', pid)).sources)
      .toEqual({ cpu: 'cgroup-v2', memory: 'proc', swap: 'proc' });
    expect(await containerOf('v2', pid)).toMatchObject({
      memoryLimitBytes: null,
      oomKills: null,
      cacheBytes: null,
    });
  });

  it("from v2's memory files", async () => {
    const node = lab.node('prepared');
    const pid = await node.daemon(WORK, { user: 'u2001', cgroup: node.createCgroup(SERVICE) });
    await node.run(String.raw`mount -t tmpfs none /sys/fs/cgroup${SERVICE}; cd /sys/fs/cgroup${SERVICE}
        printf 'anon_thp 7\nanon 1000\nfile 300\nfile_mapped 9\nshmem 24\npgmajfault 5\n' >memory.stat
        printf 'usage_usec 2500000\nuser_usec 2000000\nsystem_usec 500000\nthrottled_usec 250000\n' >cpu.stat
        printf 'oom 4\noom_kill 2\n' >memory.events
        echo 4096 >memory.swap.current; echo max >memory.max; echo 'max 100000' >cpu.max; echo 0-2,8 >cpuset.cpus.effective`);
    const figures = () => {
      watched.node('prepared').attend();
      return watched
        .node('prepared')
        .snapshot?.containers.get(watched.viewOf('prepared', pid)?.container ?? '');
    };
    await expect.poll(figures).toMatchObject({
      cpuSeconds: 2.5,
      userSeconds: 2,
      systemSeconds: 0.5,
      throttledSeconds: 0.25,
      memoryBytes: 1024,
      cacheBytes: 300,
      swapBytes: 4096,
      majorFaults: 5,
      oomKills: 2,
      cpuLimitCores: 4,
      memoryLimitBytes: null,
      sources: { cpu: 'cgroup-v2', memory: 'cgroup-v2', swap: 'cgroup-v2' },
    });
  });

  it('from /proc where no cgroup is mounted', async () => {
    const cgroup = lab.node('unmounted').createCgroup(SERVICE);
    const pid = await lab.node('unmounted').daemon(WORK, { user: 'u2001', cgroup });
    expect(await containerOf('unmounted', pid)).toMatchObject({
      throttledSeconds: null,
      swapBytes: 0,
      sources: { cpu: 'proc', memory: 'proc', swap: 'proc' },
    });
  });
});

import { randomUUID } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { waitFor } from '../../lab';
import { uniqueSleep } from '../../lab/marked-work';
import {
  type Application,
  awaitState,
  findProcess,
  kill,
  type Placed,
  startApplication,
  submit,
} from './applications';
import { PATIENCE_MS, type YarnCluster } from './cluster';
import { MANAGERS, PHYSICS, type Setup } from './configuration';
import { expectDashboardToAgree } from './dashboard';
import { daemonsOf, PATIENTLY, startBySsh, STRICT, type Watcher, watchYarn } from './watching';

const SHORT_APPLICATIONS = 100;

/** The tests share one engine that has no policy file, and its minute of grace passes while the others run. */
export function testOpenCluster(getCluster: () => YarnCluster, scheduler: Setup['scheduler']): void {
  let cluster: YarnCluster;
  let watcher: Watcher;
  let application: Application;
  let bySsh: Placed;
  let leftover: Placed & { job: string };

  /** A shell command that waits, and the function that lets it end. */
  function gate(): [string, () => void] {
    const file = join(cluster.lab.dir, randomUUID());
    return [`until [ -e ${file} ]; do sleep 0.5; done`, () => writeFileSync(file, '')];
  }

  /** Its container starts a process in a session of its own, which the NodeManager's signals miss. */
  async function leaveProcessBehind() {
    const [wait, release] = gate();
    const command = uniqueSleep();
    const job = await submit(cluster, `setsid ${command} & ${wait}`, { user: 'u2002' });
    const process = await findProcess(cluster, command);
    await watcher.expectViews([process], { verdict: 'managed', job });
    release();
    await awaitState(cluster, job, 'FAILED');
    return { ...process, job };
  }

  beforeAll(async () => {
    cluster = getCluster();
    watcher = await watchYarn(cluster);
    bySsh = await startBySsh(cluster, 'u2003', 'n01');
    [application, leftover] = await Promise.all([
      startApplication(cluster, { user: 'u2001', queue: PHYSICS[scheduler], nodes: ['n01', 'n02', 'n09'] }),
      leaveProcessBehind(),
    ]);
  });
  afterAll(async () => {
    await watcher?.close();
    await application?.finish();
  });

  it('finds YARN unasked, and shows its containers as managed and in charts', async () => {
    await watcher.expectViews(application.processes, { verdict: 'managed', job: application.id });
    const ofJob = expect.stringContaining(application.id.replace('application', ''));
    const measured = expect.arrayContaining([expect.toSatisfy((bytes) => bytes > 0)]);
    const charted = (kind: 'container' | 'job', subject: string) =>
      expect.poll(
        async () => (await watcher.call('history.series', { kind, subject, rangeMs: 60_000 })).series,
        PATIENTLY,
      );
    const values = expect.objectContaining({ usedBytes: measured });
    for (const { host } of application.workers)
      await charted('container', host).toContainEqual({ subject: host, part: ofJob, values });
    await charted('job', application.id).toMatchObject([{ values }]);
    expect(await watcher.call('dashboard.job', { id: application.id })).toMatchObject({
      user: 'u2001',
      queue: 'root.science.physics',
      hosts: 'n[01-02]',
      containers: [{}, {}, {}],
      details: { Progress: '40%', Containers: '3' },
    });
  });

  it("gives the dashboard the ResourceManager's own figures", async () => {
    const waiting = await submit(cluster, 'true', { user: 'u2002', queue: PHYSICS[scheduler] });
    onTestFinished(() => kill(cluster, waiting));
    await expectDashboardToAgree(cluster, watcher, scheduler);
  });

  it(`calls nothing of ${SHORT_APPLICATIONS} short applications rogue, with a failover midway`, async () => {
    const strict = await watchYarn(cluster, STRICT);
    onTestFinished(strict.close);
    await strict.expectViews([bySsh], { verdict: 'rogue' });
    const marks = join(cluster.lab.dir, 'marks');
    const awaitMarks = (kind: string, count: number) =>
      waitFor(
        `${count} applications to have ${kind}`,
        () => readdirSync(marks).filter((name) => name.startsWith(kind)).length === count,
        PATIENCE_MS,
      );
    const [wait, release] = gate();
    const ids: string[] = [];
    const submitUpTo = async (count: number, work?: string) => {
      while (ids.length < count) {
        const { length } = ids;
        const steps = [
          `: >${marks}/begun${length}`,
          work ?? `sleep ${length % 4}`,
          `: >${marks}/ended${length}`,
        ];
        ids.push(await submit(cluster, `${steps.join('; ')}; true`, { user: `u200${1 + (length % 2)}` }));
      }
      await awaitMarks('begun', count);
    };

    // The last five of the first half run through the failover. A master that is not yet started would wait it out.
    await submitUpTo(SHORT_APPLICATIONS / 2 - 5);
    await submitUpTo(SHORT_APPLICATIONS / 2, wait);
    const held = ids.slice(-5);
    const managedJobs = () => expect.poll(() => [...strict.managedJobs], PATIENTLY);
    await managedJobs().toEqual(expect.arrayContaining(held));
    await cluster.killDaemon(MANAGERS.rm1);
    await strict.expectViews([bySsh], { verdict: 'unknown', reason: 'scheduler-unavailable' });
    await cluster.activate('rm2');
    await strict.expectViews([bySsh], { verdict: 'rogue' });
    await strict.expectViews(application.processes, { verdict: 'managed', job: application.id });
    strict.managedJobs.clear();
    await managedJobs().toEqual(expect.arrayContaining(held));
    release();
    await submitUpTo(SHORT_APPLICATIONS);
    await awaitMarks('ended', SHORT_APPLICATIONS);
    await strict.fleet.schedulers.askNow();

    expect(strict.accusedBut([bySsh, leftover])).toEqual([]);
  });

  it.each(['tunnel', 'curl'])(
    "follows a standby's redirect to the active ResourceManager: %s",
    async (via) => {
      if (!cluster.daemons.has(MANAGERS.rm1)) await cluster.startManager('rm1');
      const settings = `{ kind: yarn, via: ${via}, urls: ["${cluster.urlOf('rm1')}"] }`;
      const redirected = await watchYarn(cluster, `scheduler: [${settings}]`);
      onTestFinished(redirected.close);
      await redirected.expectState('complete');
      expect(redirected.scheduler()?.jobs).toContainEqual(
        expect.objectContaining({ id: application.id, phase: 'live' }),
      );
    },
  );

  it("reaps what outlived its application and what came by ssh, and never accuses Hadoop's own", async () => {
    await watcher.expectViews([leftover], { verdict: 'rogue', reason: 'job-ended', job: leftover.job });
    await watcher.expectViews([bySsh], { verdict: 'rogue', reason: 'no-allocation' });
    await watcher.expectViews(daemonsOf(cluster), { verdict: 'system' });
    const rogues = [leftover, bySsh];
    await watcher.call('reap.run', {
      requestId: randomUUID(),
      selection: { kind: 'ids', ids: rogues.map((each) => watcher.view(each)!.id), override: false },
      action: { kind: 'terminate', graceSeconds: 5 },
    });
    const isAlive = ({ host, pid }: Placed) => cluster.lab.node(host).isAlive(pid);
    expect(rogues.filter(isAlive)).toEqual([]);
    expect([...application.processes, ...daemonsOf(cluster)].every(isAlive)).toBe(true);
    expect(watcher.accusedBut(rogues)).toEqual([]);
  });

  it('keeps the containers of a master that has unregistered, and still runs', async () => {
    await application.unregister();
    await watcher.fleet.schedulers.askNow();
    expect(watcher.scheduler()?.jobs).toContainEqual(
      expect.objectContaining({ id: application.id, state: 'FINISHED', phase: 'live' }),
    );
  });
}

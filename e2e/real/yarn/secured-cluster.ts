import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { type Application, kill, type Placed, startApplication, submit } from './applications';
import type { YarnCluster } from './cluster';
import { MANAGERS, PHYSICS, type Setup } from './configuration';
import { expectDashboardToAgree } from './dashboard';
import { giveTickets } from './kerberos';
import { PATIENTLY, startBySsh, STRICT, type Watcher, watchYarn } from './watching';

/** The engine logs in as `admin`, whom YARN's ACLs do not let see other users' applications. */
export function testSecuredCluster(getCluster: () => YarnCluster, scheduler: Setup['scheduler']): void {
  let cluster: YarnCluster;
  let watcher: Watcher;
  let application: Application;
  let bySsh: Placed[];

  beforeAll(async () => {
    cluster = getCluster();
    for (const name of Object.values(MANAGERS)) if (cluster.daemons.has(name)) await cluster.killDaemon(name);
    cluster.forgetApplications();
    await cluster.configure({ scheduler, secured: true });
    await Promise.all([cluster.startManager('rm1'), cluster.startManager('rm2')]);
    await cluster.activate('rm2');
    await cluster.awaitWorkers();
    const nodes = ['n01', 'n02', 'n09'];
    application = await startApplication(cluster, { user: 'u2001', queue: PHYSICS[scheduler], nodes });
    bySsh = [await startBySsh(cluster, 'u2003', 'n01'), await startBySsh(cluster, 'u2003', 'n02')];
    watcher = await watchYarn(cluster, STRICT);
  });
  afterAll(() => watcher?.close());

  it("asks for a Kerberos ticket, and then answers SPNEGO with the login's", async () => {
    await expect
      .poll(() => watcher.scheduler()?.status, PATIENTLY)
      .toMatchObject({ state: 'unreachable', cause: expect.stringContaining('kinit') });
    await watcher.expectViews([...application.processes, ...bySsh], { verdict: 'unknown' });
    await giveTickets(cluster.lab.nodes, ['admin']);
    await watcher.fleet.schedulers.askNow();
    await watcher.expectState('complete');
  });

  it('keeps the containers of an application that an ACL hides, and still finds rogues', async () => {
    const { app } = await cluster.ask<{ app: object }>(`ws/v1/cluster/apps/${application.id}`, {
      user: 'admin',
    });
    expect(app).toMatchObject({ state: 'RUNNING', runningContainers: 0 });
    await watcher.expectViews(application.processes, { verdict: 'managed', job: application.id });
    await watcher.expectViews(bySsh, { verdict: 'rogue', reason: 'no-allocation' });
    expect(await watcher.call('dashboard.job', { id: application.id })).toMatchObject({
      allocated: { cores: null, memoryBytes: null },
      details: { Containers: expect.stringContaining('ACL') },
    });
  });

  it("gives the dashboard the ResourceManager's own figures, under the ACL too", async () => {
    const waiting = await submit(cluster, 'true', { user: 'u2002', queue: PHYSICS[scheduler] });
    onTestFinished(() => kill(cluster, waiting));
    await expectDashboardToAgree(cluster, watcher, scheduler);
  });

  it('keeps the containers through a restart with recovery', async () => {
    await cluster.killDaemon(MANAGERS.rm2);
    await watcher.expectState('unreachable');
    await watcher.expectViews(bySsh, { verdict: 'unknown' });
    // The next test waits for this time to pass.
    const properties = { 'yarn.nm.liveness-monitor.expiry-interval-ms': 20_000 };
    await cluster.configure({ scheduler, secured: true, properties });
    await cluster.startManager('rm2');
    await cluster.activate('rm2');
    await watcher.expectViews(bySsh, { verdict: 'rogue' });
    await watcher.expectViews(application.processes, { verdict: 'managed', job: application.id });
    expect(watcher.accusedBut(bySsh)).toEqual([]);
  });

  it('judges nobody on a lost node, and reaps its container once the node is back without it', async () => {
    const orphan = application.workers.find(({ host }) => host !== application.master.host)!;
    const { host } = orphan;
    await cluster.killDaemon(host);
    await watcher.expectViews(
      bySsh.filter((each) => each.host === host),
      { verdict: 'unknown', explanation: 'YARN reports this node as LOST' },
    );
    await watcher.expectViews(
      bySsh.filter((each) => each.host !== host),
      { verdict: 'rogue' },
    );
    expect(watcher.accusedBut(bySsh)).toEqual([]);

    await kill(cluster, application.id);
    await watcher.expectViews([orphan], { verdict: 'unknown', reason: 'scheduler-unavailable' });
    await cluster.startWorker(host);
    await watcher.expectViews([orphan], { verdict: 'rogue', reason: 'job-ended', job: application.id });
    const node = cluster.lab.node(host);
    const wrapper = node.processes().find(({ args }) => args.endsWith('/default_container_executor.sh'))!;
    await watcher.expectViews([{ host, pid: wrapper.pid }], { verdict: 'rogue', reason: 'job-ended' });
    await watcher.call('reap.run', {
      requestId: randomUUID(),
      selection: { kind: 'ids', ids: [watcher.viewOf(host, wrapper.pid)!.id], override: false },
      action: { kind: 'terminate', graceSeconds: 5 },
    });
    expect([wrapper.pid, orphan.pid].filter((pid) => node.isAlive(pid))).toEqual([]);
    expect(node.isAlive(cluster.daemons.get(host)!)).toBe(true);
  });
}

import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { MIB } from '../resources';
import type { AdapterSettings } from '../settings';
import { connectLocally } from '../testing/fixtures';
import { TestResourceManager } from '../testing/resource-manager';
import { resourceManagersIn } from './site';
import { yarnAdapter } from './yarn';

const RUNNING = { id: 'application_17_0001', user: 'u2001', state: 'RUNNING', containers: ['n01', 'n01'] };
const cores = (count: number) => ({ cores: count, memoryBytes: count * 1024 * MIB, gpus: null });

describe('the YARN adapter', () => {
  let active: TestResourceManager;
  let standby: TestResourceManager;
  const ask = async (settings: Partial<AdapterSettings<'yarn'>> = {}) =>
    yarnAdapter({ kind: 'yarn', urls: [active.url], ...settings }).ask(await connectLocally());

  beforeEach(async () => {
    [active, standby] = await Promise.all([TestResourceManager.start(), TestResourceManager.start()]);
    active.applications = [RUNNING];
    standby.standbyFor = active.url;
  });
  afterEach(() => [active, standby].forEach((manager) => manager.close()));

  it.each(['direct', 'curl'] as const)(
    'reads applications, nodes, queues and JMX through a standby: %s',
    async (via) => {
      const finishedTime = Date.now() - 5000;
      active.applications.push(
        { ...RUNNING, id: 'application_17_0002', containers: ['n02'] },
        { ...RUNNING, id: 'application_17_0003', state: 'ACCEPTED', containers: [] },
        { ...RUNNING, id: 'application_17_0004', state: 'FINISHED', containers: [], finishedTime },
      );
      const answer = await ask({ urls: [standby.url], via });
      expect(answer.partial).toBeNull();
      expect(answer.jobs).toMatchObject([
        {
          phase: 'live',
          nodes: ['n01'],
          anywhere: false,
          queue: 'root.default',
          allocated: cores(2),
          details: {
            Progress: '40%',
            'Preempted containers': '3',
            'Blacklisted nodes': 'n09',
            Diagnostics: 'Waiting for a reducer',
          },
        },
        { phase: 'live', nodes: ['n02'], anywhere: false },
        { phase: 'pending' },
        {
          phase: 'ended',
          endedAt: finishedTime,
          allocated: { cores: null },
          details: { 'Final status': 'SUCCEEDED' },
        },
      ]);
      expect(answer.nodes[0]).toMatchObject({
        name: 'n01',
        rack: '/rack1',
        total: cores(8),
        allocated: cores(2),
        containers: 2,
      });
      expect(answer.queues).toMatchObject([
        {
          runningJobs: 2,
          pendingJobs: 1,
          capacityPercent: 25,
          demand: cores(3),
          minShare: cores(4),
          headroom: cores(6),
          maxAllocation: cores(1),
        },
      ]);
      expect(answer.vitals).toEqual({
        heap: { freeBytes: 600, totalBytes: 1000, maxBytes: 4000 },
        operations: [
          { name: 'Allocate', count: 7, meanMs: 1.5 },
          { name: 'Event NODE_UPDATE (Scheduler)', count: 4, meanMs: 2.5 },
        ],
      });
    },
  );

  it("reads the fair scheduler's shares", async () => {
    const share = (count: number) => ({ memory: count * 1024, vCores: count });
    const leaf = {
      queueName: 'root.a',
      usedResources: share(1),
      fairResources: share(3),
      demandResources: share(5),
    };
    active.schedulerInfo = {
      type: 'fairScheduler',
      rootQueue: { queueName: 'root', childQueues: { queue: [leaf] } },
    };
    expect((await ask()).queues).toMatchObject([
      { name: 'root.a', fairShare: cores(3), demand: cores(5), minShare: null },
    ]);
  });

  it('moves on from a standby that knows of no active one, and fails if all are such', async () => {
    standby.standbyFor = null;
    expect((await ask({ urls: [standby.url, active.url] })).jobs).toHaveLength(1);
    await expect(ask({ urls: [standby.url] })).rejects.toThrow('none is active');
  });

  it('tells an empty cluster from hidden applications', async () => {
    active.applications = [];
    expect(await ask()).toMatchObject({ jobs: [], partial: null });
    active.applications = [{ ...RUNNING, hidden: true }];
    expect(await ask()).toMatchObject({ jobs: [], partial: expect.stringContaining('counts 1') });
  });

  it('counts an application whose containers it may not list as live everywhere', async () => {
    active.applications = [{ ...RUNNING, private: true }];
    expect((await ask()).jobs).toMatchObject([{ phase: 'live', anywhere: true, allocated: { cores: null } }]);
  });

  it('keeps the containers of an application that is between attempts', async () => {
    active.applications = [{ ...RUNNING, state: 'ACCEPTED' }];
    expect((await ask()).jobs).toMatchObject([{ phase: 'live', nodes: ['n01'] }]);
  });

  it('doubts a node that the ResourceManager has lost', async () => {
    active.nodes.n02 = 'LOST';
    expect((await ask()).nodes.map(({ doubt }) => doubt)).toEqual([null, 'YARN reports this node as LOST']);
  });

  it('says what to do when Kerberos is wanted', async () => {
    active.kerberos = true;
    await expect(ask()).rejects.toThrow('via: curl');
  });

  it('keeps a URL from becoming a shell command', async () => {
    await ask({ urls: [`${active.url}/$(exit);*`], via: 'curl' }).catch(() => {});
    expect(active.requests[0]?.url).toMatch(/^\/\$\(exit\);\*\/ws/);
  });
});

describe('yarn-site.xml', () => {
  const site = (properties: Record<string, string>) =>
    `\uFEFF<?xml version="1.0"?>\r\n<!-- site -->\r\n<configuration>${Object.entries(properties)
      .map(([name, value]) => `<property><name>yarn.${name}</name>\r\n<value> ${value} </value></property>`)
      .join('')}</configuration>`;

  it.each([
    [{ 'resourcemanager.hostname': 'rm' }, ['http://rm:8088/']],
    [{ 'resourcemanager.hostname': 'rm', 'http.policy': 'HTTPS_ONLY' }, ['https://rm:8090/']],
    [{ 'resourcemanager.hostname': 'rm', 'resourcemanager.webapp.address': '0.0.0.0:81' }, ['http://rm:81/']],
    [{ host: 'rm', 'resourcemanager.webapp.address': '${yarn.host}:81' }, ['http://rm:81/']],
    [
      {
        'resourcemanager.ha.enabled': 'TRUE',
        'resourcemanager.ha.rm-ids': 'a, b',
        'resourcemanager.hostname.a': 'rm1',
        'resourcemanager.webapp.address.b': 'rm2:81',
      },
      ['http://rm1:8088/', 'http://rm2:81/'],
    ],
    [{ 'resourcemanager.webapp.address': '0.0.0.0:8088' }, []],
    [{}, []],
  ])('reads %j', (properties, urls) => {
    expect(resourceManagersIn(site(properties)).map(String)).toEqual(urls);
  });
});

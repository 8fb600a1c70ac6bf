import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import type { AdapterSettings } from '../../config/policy/scheduler-settings';
import { MIB } from '../resources';
import { connectLocally } from '../testing/fixtures';
import { TestResourceManager } from '../testing/resource-manager';
import { readRecording, RECORDINGS } from '../testing/yarn-recording';
import { applicationsSchema, jobOf, lastAttemptSchema } from './applications';
import { nodesSchema } from './nodes';
import { leafQueuesSchema } from './queues';
import { resourceManagersIn } from './site';
import { yarnAdapter } from './yarn';

const RUNNING = { id: 'application_17_0001', user: 'u2001', state: 'RUNNING', containers: ['n01', 'n01'] };
const OTHER = { ...RUNNING, id: 'application_17_0002', containers: ['n02'] };
const share = (cores: number, mebibytes: number) => ({ cores, memoryBytes: mebibytes * MIB, gpus: null });

/** What each recording's replies say, read by hand. */
const RECORDED = {
  '3.5.0-capacity': {
    queue: { capacityPercent: 37.5, minShare: share(6, 3072), maxShare: share(8, 4096), fairShare: null },
    freeBytes: 259_522_560 - 77_777_232,
    operations: [
      { name: 'CommitSuccess', count: 3, meanMs: 25.317586 },
      { name: 'Event STATUS_UPDATE (RMNode)', count: 297, meanMs: 603 / 297 },
      { name: 'Event STATUS_UPDATE (RMAppAttempt)', count: 19, meanMs: 27 / 19 },
    ],
  },
  '3.3.6-fair': {
    queue: { minShare: share(2, 1024), maxShare: share(6, 4096), fairShare: share(0, 4096) },
    freeBytes: 259_522_560 - 58_468_488,
    operations: [{ name: 'UpdateThreadRun', count: 48, meanMs: 9.5 }],
  },
};

describe.each(RECORDINGS)('the YARN adapter, on the replies of Hadoop %s', (recording) => {
  let active: TestResourceManager;
  let standby: TestResourceManager;
  const ask = async (settings: Partial<AdapterSettings<'yarn'>> = {}) =>
    yarnAdapter({ kind: 'yarn', urls: [active.url], ...settings }).ask(await connectLocally());
  const unlistedWork = async () => (await ask()).nodes.map((node) => node.unlistedWork);

  beforeEach(async () => {
    active = await TestResourceManager.start(recording);
    standby = await TestResourceManager.start(recording);
    active.applications = [RUNNING];
    standby.standbyFor = active.url;
  });
  afterEach(() => [active, standby].forEach((manager) => manager.close()));

  it.each(['direct', 'curl'] as const)('reads applications and nodes through a standby: %s', async (via) => {
    const finishedTime = Date.now() - 5000;
    active.applications.push(
      OTHER,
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
        queue: 'root.science.physics',
        allocated: share(2, 512),
        details: { Progress: '40%', Containers: '2' },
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
      doubt: null,
      rack: '/default-rack',
      total: share(8, 4096),
      allocated: share(2, 512),
      containers: 2,
    });
  });

  it('reads queues, heap and the times of operations in milliseconds', async () => {
    const { queue, freeBytes, operations } = RECORDED[recording];
    const { queues, vitals } = await ask();
    expect(queues).toHaveLength(3);
    expect(queues.find(({ name }) => name === 'root.science.physics')).toMatchObject({
      ...queue,
      runningJobs: 1,
      allocated: share(3, 768),
      demand: share(4, 1024),
      headroom: { memoryBytes: 3328 * MIB },
      maxAllocation: share(4, 2048),
    });
    expect(vitals).toEqual({
      heap: { freeBytes, totalBytes: 259_522_560, maxBytes: 259_522_560 },
      operations: expect.arrayContaining(operations),
    });
    expect(vitals?.operations.filter(({ name }) => /NodeHeartbeat$|Transition/.test(name))).toHaveLength(1);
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

  it.each(['RUNNING', 'ACCEPTED'])(
    'counts one that is %s behind an ACL as live everywhere',
    async (state) => {
      active.applications = [
        { ...RUNNING, state, restricted: true },
        { ...OTHER, state: 'ACCEPTED', containers: [], restricted: true },
      ];
      expect((await ask()).jobs).toMatchObject([
        { phase: 'live', anywhere: true, startedAt: null, allocated: { cores: null, memoryBytes: null } },
        { phase: 'pending' },
      ]);
      expect(await unlistedWork()).toEqual([undefined, undefined]);
    },
  );

  it.each([{ state: 'ACCEPTED' }, { state: 'FINISHED', finishedTime: Date.now() }])(
    'keeps the containers that an application holds while it is $state',
    async (changes) => {
      active.applications = [{ ...RUNNING, ...changes }];
      expect((await ask()).jobs).toMatchObject([{ phase: 'live', nodes: ['n01'], endedAt: null }]);
    },
  );

  it('says which node counts more containers than the applications list', async () => {
    active.applications.push({ ...OTHER, state: 'FINISHED', finishedTime: Date.now(), restricted: true });
    expect(await unlistedWork()).toEqual([undefined, expect.stringMatching(/is 1, but .* list 0/)]);
  });

  it('finds the containers that a NodeManager brings back after the applications were listed', async () => {
    const recovered = { ...RUNNING, state: 'ACCEPTED' };
    active.applications = [{ ...recovered, containers: [] }];
    active.onRequest = (path) => {
      if (path.endsWith('/nodes')) active.applications = [recovered];
    };
    const { jobs, nodes } = await ask();
    expect(jobs).toMatchObject([{ phase: 'live', nodes: ['n01'] }]);
    expect(nodes.filter((node) => node.unlistedWork)).toEqual([]);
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

it("gives an application's diagnostics, preemptions and blacklisted nodes of its last attempt", () => {
  const sample = (name: string) => JSON.parse(readRecording('3.5.0-capacity').get(name)!.body);
  const changes = { diagnostics: 'Waiting\n', numAMContainerPreempted: 1, numNonAMContainerPreempted: 2 };
  const [application] = applicationsSchema.parse({
    apps: { app: { ...sample('running').apps.app[0], ...changes } },
  });
  const [first] = sample('attempts').appAttempts.appAttempt;
  const appAttempt = [{ ...first, id: 2, blacklistedNodes: 'n09' }, first];
  const attempt = lastAttemptSchema.parse({ appAttempts: { appAttempt } })!;
  expect(jobOf(application!, { attempt, containers: null })).toMatchObject({
    anywhere: true,
    details: { Diagnostics: 'Waiting', 'Preempted containers': '3', 'Blacklisted nodes': 'n09' },
  });
});

it('tells apart two queues of one name, for which Hadoop 3.3 gives no path', () => {
  const parent = (queueName: string) => ({ queueName, queues: { queue: [{ queueName: 'batch' }] } });
  const schedulerInfo = { queueName: 'root', queues: { queue: [parent('a'), parent('b')] } };
  expect(leafQueuesSchema.parse({ scheduler: { schedulerInfo } })).toMatchObject([
    { path: 'root.a.batch' },
    { path: 'root.b.batch' },
  ]);
});

describe("YARN's nodes", () => {
  const [recorded] = JSON.parse(readRecording('3.5.0-capacity').get('nodes')!.body).nodes.node;
  const read = (...entries: object[]) =>
    nodesSchema.parse({ nodes: { node: entries.map((changes) => ({ ...recorded, ...changes })) } });
  const outsideScheduler = { numContainers: 0, usedMemoryMB: 0, availMemoryMB: 0 };

  it('keeps the total of a node that has granted more cores than it has', () => {
    expect(read({ usedVirtualCores: 12, availableVirtualCores: -4 })).toMatchObject([
      { total: { cores: 8 }, allocated: { cores: 12 } },
    ]);
  });

  it('doubts a running node that the scheduler has not yet taken in', () => {
    expect(read(outsideScheduler)).toMatchObject([{ doubt: expect.stringContaining('not yet') }]);
  });

  it('counts the containers of every NodeManager of a host that has not gone', () => {
    const lost = { ...outsideScheduler, state: 'LOST' };
    expect(read(lost, { numContainers: 1 }, { numContainers: 2 })).toMatchObject([
      { state: 'RUNNING', doubt: null, containers: 3 },
    ]);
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

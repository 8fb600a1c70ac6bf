import { describe, expect, test } from 'vitest';
import type { FakeMachine } from '../../../engine/testing/fake-machine';
import { type FakeConsole, startFakeSite } from '../../../engine/testing/fake-site';
import { pass } from '../../../engine/testing/fake-time';
import { sliceOf } from '../../../simulator/limits';

const GIB = 2 ** 30;
const slice = (machine: FakeMachine) => sliceOf(machine.kernel, 2001);
const limit = (console: FakeConsole, terms: object = {}) =>
  console.call('limits.set', { user: 'u2001', hosts: ['n01'], cpuPercent: 50, seconds: 20, ...terms });
const listed = async (console: FakeConsole) => (await console.call('limits.list', {})).limits;
const news = ({ events }: FakeConsole) =>
  events.filter(({ event }) => event === 'limit' || event === 'lifted');

/** A hog on n01, where the site's files give each user three cores. */
function siteWithHog() {
  const site = startFakeSite();
  site.n01.start('u2001', 'python hog.py', { cores: 4 });
  slice(site.n01).filed.cpu = slice(site.n01).value.cpu = 300;
  return site;
}

function expectRestored(machine: FakeMachine, cpu = 300): void {
  const { value, pinned, marks } = slice(machine);
  expect({ value, pinned, marks }).toEqual({
    value: { cpu, memory: Infinity },
    pinned: {},
    marks: new Set(),
  });
}

describe('a limit', () => {
  test("ends on time with the site's quota back, and is listed, audited and announced", async () => {
    const site = siteWithHog();
    const service = await site.serve();
    expect(await limit(service, { hosts: undefined, memoryBytes: GIB, reason: 'too hot' })).toMatchObject([
      { host: 'n01', outcome: 'applied' },
    ]);
    expect(slice(site.n01).value).toEqual({ cpu: 50, memory: GIB });
    await pass(17);
    expect(await listed(service)).toMatchObject([{ user: 'u2001', state: 'active', cpuPercent: 50 }]);
    await pass(5);
    expectRestored(site.n01);
    expect(await listed(service)).toEqual([]);
    const about = { user: 'u2001', host: 'n01', reason: 'too hot', until: expect.stringMatching(/^2027-/) };
    expect(news(service)).toMatchObject([
      { event: 'limit', ...about },
      { event: 'lifted', ...about },
    ]);
    const audit = await service.audit({ event: 'limit' });
    expect(audit.map(({ action }) => action)).toEqual(['change-cgroup', 'limit', 'change-cgroup', 'lift']);
    expect(audit[0]?.detail).toContain('has CPU 300%, memory none');
  });

  test('set twice, from consoles that spell the node differently, still restores the first value', async () => {
    const site = siteWithHog();
    const service = await site.serve();
    await limit(service, { memoryBytes: GIB });
    await site.command(site.hosts('n01-ib'), (other) => limit(other, { hosts: ['n01-ib'], cpuPercent: 80 }));
    expect(slice(site.n01).value).toEqual({ cpu: 80, memory: Infinity });
    expect(await listed(service)).toMatchObject([{ host: 'n01', cpuPercent: 80 }]);
    await pass(25);
    expectRestored(site.n01);
    expect(news(service).filter(({ event }) => event === 'lifted')).toHaveLength(1);
  });

  test('is lifted once by two services, and never on a twin of the same name', async () => {
    const site = siteWithHog();
    const services = [await site.serve(), await site.serve(), await site.serve(site.hosts('n01', 'twin'))];
    await limit(services[0]!, { seconds: 5 });
    await pass(3);
    expect(slice(site.twins[0]).value.cpu).toBe(Infinity);
    await pass(5);
    expectRestored(site.n01);
    expect(services.flatMap(news).map(({ event }) => event)).toEqual(['limit', 'lifted']);
  });

  test("is set again after a reboot, over the site's value of then", async () => {
    const site = siteWithHog();
    const service = await site.serve();
    await limit(service, { seconds: 40 });
    site.n01.restart();
    slice(site.n01).filed.cpu = slice(site.n01).value.cpu = 200;
    await pass(20);
    expect(slice(site.n01).value.cpu).toBe(50);
    await pass(25);
    expectRestored(site.n01, 200);
  });

  test("comes back when a new login resets the slice, and leaves the login script's own drop-in", async () => {
    const site = siteWithHog();
    const logIn = () => (slice(site.n01).pinned.cpu = slice(site.n01).value.cpu = 250);
    logIn();
    const service = await site.serve();
    await limit(service);
    await pass(5);
    logIn();
    site.n01.start('u2001', '-bash', {}, 0);
    await pass(8);
    expect(slice(site.n01).value.cpu).toBe(50);
    await pass(10);
    expect(slice(site.n01)).toMatchObject({ value: { cpu: 250 }, pinned: { cpu: 250 } });
  });

  test('is reported while its node is away, and lifted when that is back', async () => {
    const site = siteWithHog();
    const service = await site.serve();
    await limit(service, { seconds: 5 });
    site.n01.reach = 'down';
    site.n01.dropLinks();
    await pass(25);
    expect(await listed(service)).toMatchObject([
      { state: 'overdue', detail: expect.stringMatching(/^n01 is /) },
    ]);
    expect(service.notices.join()).toContain('1 limit could not be lifted on time');
    site.n01.reach = 'up';
    await service.call('fleet.reconnect', {});
    await pass(5);
    expectRestored(site.n01);
  });

  test.each([
    ['before the node has heard', false],
    ['after the node has acted', true],
  ])('is not lost with its link and its console %s', async (_, arrives) => {
    const site = siteWithHog();
    const command = await site.open(site.targets);
    site.n01.onCommand = (line) => {
      if (!line.includes('set cpu 50%')) return;
      site.n01.onCommand = () => {};
      site.n01.reach = 'down';
      site.n01.dropLinks();
      if (arrives) slice(site.n01).pinned.cpu = slice(site.n01).value.cpu = 50;
    };
    expect(await limit(command)).toMatchObject([{ outcome: 'unconfirmed' }]);
    await command.close();
    site.n01.reach = 'up';
    const service = await site.serve();
    await pass(3);
    expect(slice(site.n01).value.cpu).toBe(50);
    expect(await listed(service)).toMatchObject([{ state: 'active' }]);
    await pass(20);
    expectRestored(site.n01);
  });

  test('that ended with no service is lifted by the next command of any kind', async () => {
    const site = siteWithHog();
    await site.command(site.targets, (command) => limit(command, { seconds: 5 }));
    await pass(10);
    expect(slice(site.n01).value.cpu).toBe(50);
    await site.command(site.targets, (command) => command.call('fleet.summary', {}));
    expectRestored(site.n01);
  });

  test('leaves alone what someone has changed since, and restores the rest', async () => {
    const site = siteWithHog();
    const service = await site.serve();
    await limit(service, { memoryBytes: GIB, seconds: 90 });
    await pass(2);
    slice(site.n01).pinned.cpu = slice(site.n01).value.cpu = 75;
    await pass(65);
    expect((await listed(service))[0]?.detail).toContain('someone has set CPU to 75%');
    await pass(30);
    expect(slice(site.n01)).toMatchObject({ value: { cpu: 75, memory: Infinity }, pinned: { cpu: 75 } });
    expect(news(service).at(-1)?.message).toContain('left alone');
  });

  test('gives way to what the site has written to its files meanwhile', async () => {
    const site = siteWithHog();
    const service = await site.serve();
    await limit(service);
    slice(site.n01).filed.cpu = 150;
    expect(await service.call('limits.lift', { user: 'u2001' })).toMatchObject([{ outcome: 'lifted' }]);
    expectRestored(site.n01, 150);
  });

  test("never loosens the site's own quota", async () => {
    const site = siteWithHog();
    const service = await site.serve();
    expect((await limit(service, { cpuPercent: 400 }))[0]?.detail).toContain('cap of 300% is stricter');
    expectRestored(site.n01);
  });

  test('keeps off a slice that holds a job, from the start or from when the job appears', async () => {
    const site = siteWithHog();
    const service = await site.serve();
    await limit(service, { seconds: 60 });
    const job = site.n01.start('u0', 'slurmstepd: [42.0]', {
      cgroup: '/user.slice/user-2001.slice/session-3.scope',
      children: [{ command: 'solver', uid: 2001 }],
    });
    await pass(8);
    expectRestored(site.n01);
    expect(await listed(service)).toMatchObject([{ state: 'suspended' }]);
    expect(await limit(service)).toMatchObject([
      { outcome: 'denied', detail: expect.stringContaining('job') },
    ]);
    for (const process of job) site.n01.kernel.end(process);
    await pass(8);
    expect(slice(site.n01).value.cpu).toBe(50);
  });

  test("is refused for root, for nobody's name, and beside another data folder's", async () => {
    const site = siteWithHog();
    const service = await site.serve();
    const refusal = async (user: string) => (await limit(service, { user }))[0];
    expect(await refusal('0')).toMatchObject({ outcome: 'denied' });
    expect(await refusal('u20001')).toMatchObject({ outcome: 'denied', detail: 'n01 has no user u20001' });
    slice(site.n01).marks.add('0123abcd');
    expect((await refusal('u2001'))?.detail).toContain('another data folder');
    expect(slice(site.n01).value.cpu).toBe(300);
    expect(await listed(service)).toEqual([]);
  });
});

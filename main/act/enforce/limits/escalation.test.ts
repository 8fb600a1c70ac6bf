import { describe, expect, test } from 'vitest';
import { type FakeConsole, type FakeSite, startFakeSite } from '../../../engine/testing/fake-site';
import { pass } from '../../../engine/testing/fake-time';
import { sliceOf } from '../../../simulator/limits';

const STEPS = ['notify', { limit: '80%', for: '20s' }, { limit: '50%', for: '20s' }, { warn: '5s' }];

function serve(site: FakeSite, enforcement: object = {}, loginNodes: object = {}) {
  site.writePolicy({
    loginNodes: { hosts: 'n[01-02]', cpuPercent: 100, for: '5s', ...loginNodes },
    enforcement: { mode: 'enforce', grace: '1s', escalation: { steps: STEPS, fade: '1m' }, ...enforcement },
  });
  return site.serve();
}

const startHog = (machine: FakeSite['n01'], user = 'u2001', command = 'python hog.py') =>
  machine.start(user, command, { cores: 2 })[0]!;
const capOn = (machine: FakeSite['n01']) => sliceOf(machine.kernel, 2001).value.cpu;
const stepsOf = ({ events }: FakeConsole) => events.filter((event) => event.event === 'step');
const standings = async (console: FakeConsole) => (await console.call('limits.list', {})).standings;

async function reach(console: FakeConsole, steps: number): Promise<void> {
  for (let seconds = 0; seconds < 60 && stepsOf(console).length < steps; seconds++) await pass(1);
  expect(stepsOf(console)).toHaveLength(steps);
  await pass(1);
}

describe('escalation', () => {
  test('takes a hog through the steps, ahead of a rule that would reap at once', async () => {
    const site = startFakeSite();
    const hog = startHog(site.n01);
    const service = await serve(site, { rules: [{ action: 'reap' }] });
    const caps = [];
    for (const step of [1, 2, 3, 4]) caps.push(await reach(service, step).then(() => capOn(site.n01)));
    expect(caps).toEqual([Infinity, 80, 50, Infinity]);
    expect(site.n01.isAlive(hog)).toBe(true);
    const [{ step, offences } = { step: 0, offences: [] }] = await standings(service);
    expect([step, offences.length, offences[0]?.allowance.cpuPercent]).toEqual([4, 4, 100]);
    expect(offences[0]?.use.at(-1)?.cpuPercent).toBeGreaterThan(170);
    expect(stepsOf(service)[1]).toMatchObject({
      user: 'u2001',
      host: 'n01',
      action: 'limit',
      reason: expect.stringMatching(/over the limit of 100% CPU.*python hog\.py/),
    });
    await pass(10);
    expect(site.n01.isAlive(hog)).toBe(false);
  });

  test('with mustReach, the last step ends nothing until a warning has arrived', async () => {
    const site = startFakeSite();
    const hog = startHog(site.n01);
    site.n01.kernel.terminals = 0;
    await serve(site, { escalation: { steps: [{ warn: '5s' }], mustReach: true } });
    await pass(60);
    expect(site.n01.signals).toEqual([]);
    site.n01.kernel.terminals = 1;
    await pass(60);
    expect(site.n01.isAlive(hog)).toBe(false);
  });

  test('follows a user to another login node and over a restart, and fades', async () => {
    const site = startFakeSite();
    const first = startHog(site.n01);
    const before = await serve(site);
    await reach(before, 1);
    site.n01.kernel.end(first);
    await before.close();
    const second = startHog(site.n02);
    const service = await site.serve();
    await reach(service, 1);
    expect([capOn(site.n01), capOn(site.n02)]).toEqual([Infinity, 80]);
    const third = startHog(site.n01);
    await pass(14);
    expect([capOn(site.n01), stepsOf(service).length]).toEqual([80, 1]);
    site.n02.kernel.end(second);
    site.n01.kernel.end(third);
    await pass(70);
    expect(await standings(service)).toMatchObject([{ step: 1 }]);
    await pass(60);
    expect(await standings(service)).toEqual([]);
  });

  test('Forgive lifts the limit and starts from the first step', async () => {
    const site = startFakeSite();
    startHog(site.n01);
    const service = await serve(site);
    await reach(service, 2);
    expect(await service.call('limits.forgive', { user: 'u2001' })).toMatchObject([{ outcome: 'lifted' }]);
    expect([capOn(site.n01), await standings(service)]).toEqual([Infinity, []]);
    expect(service.events).toContainEqual(
      expect.objectContaining({ event: 'forgiven', user: 'u2001', host: 'n01' }),
    );
    await expect(service.call('limits.forgive', { user: 'u2001' })).rejects.toThrow('no offence');
    await reach(service, 3);
    expect(stepsOf(service).map(({ step }) => step)).toEqual([1, 2, 1]);
  });

  test('Forgive cancels the warning of the last step', async () => {
    const site = startFakeSite();
    const hog = startHog(site.n01);
    const service = await serve(site, { escalation: { steps: ['notify', { warn: '4s' }] } });
    await reach(service, 2);
    await service.call('limits.forgive', { user: 'u2001' });
    await pass(8);
    expect(site.n01.isAlive(hog)).toBe(true);
  });

  test('a limit that a person lifts stays lifted for its time', async () => {
    const site = startFakeSite();
    startHog(site.n01);
    const service = await serve(site, { escalation: { steps: [{ limit: '50%', for: '10m' }] } });
    await reach(service, 1);
    await service.call('limits.lift', { user: 'u2001' });
    await pass(80);
    expect(capOn(site.n01)).toBe(Infinity);
  });

  test('in shadow it touches nothing, and what it found counts for nothing once live', async () => {
    const site = startFakeSite();
    startHog(site.n01);
    const service = await serve(site, { mode: 'shadow' });
    await pass(25);
    expect((await service.audit({ event: 'shadow' })).map(({ action }) => action)).toEqual([
      'notify',
      'limit',
    ]);
    expect([capOn(site.n01), await standings(service)]).toMatchObject([
      Infinity,
      [{ step: 2, shadow: true }],
    ]);
    await service.close();
    const live = await serve(site);
    await reach(live, 1);
    expect(stepsOf(live)).toMatchObject([{ step: 1 }]);
  });

  test.each([
    ['maintenance', { maintenance: 'n01' }],
    ['the breaker', { breaker: { users: 1 } }],
  ])('%s stops it', async (_, enforcement) => {
    const site = startFakeSite();
    for (const user of ['u2001', 'u2002']) startHog(site.n01, user);
    const service = await serve(site, enforcement);
    await pass(25);
    expect(service.fleet.nodes.get('n01')?.rogues).toHaveLength(2);
    expect(stepsOf(service)).toEqual([]);
  });

  test('allowances differ by node, user and group, and listed programs do not count', async () => {
    const site = startFakeSite();
    for (const user of ['u2001', 'u2002']) startHog(site.n01, user);
    startHog(site.n01, 'u2003', '/usr/bin/rsync -a here there');
    startHog(site.n02, 'u2004');
    startHog(site.n02, 'u2005');
    const overrides = [
      { groups: 'u2002', cpuPercent: 400 },
      { users: 'u2005', cpuPercent: 150 },
      { hosts: 'n02', cpuPercent: 300 },
    ];
    const escalation = { steps: [{ limit: '50%', for: '1m' }] };
    const service = await serve(site, { escalation }, { overrides, uncounted: 'gcc, rsync' });
    await pass(25);
    const { limits } = await service.call('limits.list', {});
    expect(limits.map(({ user, cpuPercent }) => `${user} ${cpuPercent}`).sort()).toEqual([
      'u2001 50',
      'u2005 75',
    ]);
  });

  test.each([{ limit: '50%' }, 'throttle', { limit: '150%', for: '1h' }, { warn: '5m', for: '1h' }])(
    'the step %j is refused',
    async (step) => {
      await expect(serve(startFakeSite(), { escalation: { steps: [step] } })).rejects.toThrow(
        /steps.*expected/s,
      );
    },
  );
});

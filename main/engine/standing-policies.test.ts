import { describe, expect, test } from 'vitest';
import { serviceElsewhere } from '../cluster/machines/services';
import { enforcing, type FakeSite, startFakeSite, startSleeper } from './testing/fake-site';
import { pass } from './testing/fake-time';

const EXEMPT = { exempt: { users: ['u2001'] } };

function plant(site: FakeSite) {
  const [exempt, rogue] = [startSleeper(site.n01, 'u2001'), startSleeper(site.n01, 'u2002')];
  return { exempt, alive: () => [exempt, rogue].map((process) => site.n01.isAlive(process)) };
}

describe("a command with no policy takes the running service's, and says so", () => {
  test.each<[string, (site: FakeSite) => object]>([
    ['with the same targets', (site) => site.targets],
    ['with some of its nodes', (site) => site.hosts('N01')],
    ['with an address and another ssh_config', (site) => site.hosts('10.0.0.1', 'other_config')],
  ])('%s', async (_, spelling) => {
    const site = startFakeSite();
    const { alive } = plant(site);
    site.writePolicy(EXEMPT);
    await site.serve();
    await pass(1);
    const notices = await site.command(spelling(site), ({ reap, notices }) => reap().then(() => notices));
    expect(notices).toEqual([`Using the policy of the running service hosts, ${site.policyFile}`]);
    expect(alive()).toEqual([true, false]);
  });
});

test("a reservation holds under the service's name for the node", async () => {
  const site = startFakeSite();
  const { alive } = plant(site);
  site.writePolicy({ reservations: [{ user: 'u2001', hosts: 'n01-ib' }] });
  await site.serve(site.hosts('n01-ib'));
  await pass(1);
  await site.command(site.hosts('10.0.0.1'), ({ reap }) => reap());
  expect(alive()).toEqual([true, false]);
});

test('the policy of a service that is being restarted still counts, but its rules do not', async () => {
  const site = startFakeSite();
  site.writePolicy({ ...EXEMPT, ...enforcing() });
  await (await site.serve()).close();
  const { alive } = plant(site);
  const forgetful = await site.open(site.targets, { lifetime: 'standing' });
  await pass(6);
  expect([alive(), (await forgetful.status()).mode]).toEqual([[true, true], 'off']);
  expect(forgetful.notices).toEqual([
    expect.stringMatching(/last service of hosts.*its rules are not applied here/),
  ]);
  await forgetful.reap();
  expect(alive()).toEqual([true, false]);
});

test("a named cluster's policy covers its nodes although it has never been opened", async () => {
  const site = startFakeSite();
  const { alive } = plant(site);
  site.writePolicy(EXEMPT);
  site.write('site.yaml', 'clusters: { alpha: { inventory: hosts, policy: policy.yaml } }');
  const notices = await site.command(site.hosts('n01'), ({ reap, notices }) => reap().then(() => notices));
  expect([alive(), notices]).toEqual([[true, false], [expect.stringContaining('the cluster alpha')]]);
});

test('a policy that is taken over calls no work rogue on nodes that it does not cover', async () => {
  const site = startFakeSite();
  startSleeper(site.n02, 'u2002');
  await site.serve(site.hosts('n01'));
  await pass(1);
  const { results } = await site.command(site.targets, ({ reap }) => reap());
  expect(results).toMatchObject([
    { outcome: 'spared', detail: expect.stringContaining('the default policy') },
  ]);
});

test('two named clusters with the same node names keep their policies apart', async () => {
  const site = startFakeSite();
  const { alive } = plant(site);
  site.writePolicy(EXEMPT, 'beta.yaml');
  site.write('twin', '');
  site.write(
    'site.yaml',
    "clusters:\n  alpha: { hosts: 'n[01-02]', policy: policy.yaml }\n  beta: { hosts: 'n[01-02]', sshConfig: twin, policy: beta.yaml }",
  );
  await site.command({ cluster: 'alpha' }, ({ reap }) => reap());
  expect(alive()).toEqual([false, false]);
});

describe('with another policy', () => {
  test('a plan names what the standing one would spare, and only that can be taken despite it', async () => {
    const site = startFakeSite();
    const { exempt, alive } = plant(site);
    const unnamed = startSleeper(site.n02, 'u2001');
    site.writePolicy(EXEMPT);
    await site.serve();
    await pass(1);
    const other = await site.open({ ...site.targets, policyFile: site.writePolicy({}, 'other.yaml') });
    const { skipped } = await other.call('reap.plan', { selection: { kind: 'rogues', hosts: 'n01' } });
    expect(skipped).toMatchObject([
      {
        pid: exempt.pid,
        protection: 'policy',
        detail: expect.stringMatching(/running service hosts.*exempts the user u2001/),
      },
    ]);
    await other.reap({ selection: { kind: 'ids', ids: [skipped[0]!.id] } });
    expect(alive()).toEqual([true, true]);
    await other.reap({ despitePolicy: [skipped[0]!.id] });
    expect([alive(), site.n02.isAlive(unnamed)]).toEqual([[false, false], true]);
  });

  test('no rule takes what the standing one would spare', async () => {
    const site = startFakeSite();
    const { alive } = plant(site);
    site.writePolicy(EXEMPT);
    await site.serve();
    await site.serve({ ...site.hosts('10.0.0.1'), policyFile: site.writePolicy(enforcing(), 'other.yaml') });
    await pass(8);
    expect(alive()).toEqual([true, false]);
  });

  test('nothing goes while the standing one cannot be read', async () => {
    const site = startFakeSite();
    const { alive } = plant(site);
    await site.serve();
    await pass(1);
    site.write('policy.yaml', 'exempt: [');
    const other = { ...site.targets, policyFile: site.writePolicy({}, 'other.yaml') };
    const { results } = await site.command(other, ({ reap }) => reap());
    expect([alive(), results[0]?.detail]).toEqual([[true, true], expect.stringContaining('policy.yaml:1')]);
    await expect(site.open(site.targets)).rejects.toThrow('policy.yaml:1');
  });
});

test("a console on another data folder than the service's is told so", async () => {
  const site = startFakeSite();
  const service = await site.serve();
  expect(serviceElsewhere('/home/admin/data', site.home)).toMatch(/service hosts uses another data folder/);
  expect(serviceElsewhere(site.home, site.home)).toBeNull();
  await service.close();
  expect(serviceElsewhere('/home/admin/data', site.home)).toBeNull();
});

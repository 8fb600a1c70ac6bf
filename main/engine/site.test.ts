import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { identifyCluster } from '../config/site/cluster-identity';
import { loadSite, parseSite } from '../config/site/site-file';
import { historyPath } from '../report/history/store/history-file';
import { ClusterList } from './cluster-list';
import { createEngine } from './engine';
import { localOperator } from './operator';
import { startFakeSite } from './testing/fake-site';
import { finish } from './testing/fake-time';

const SITE =
  'default: alpha\nclusters:\n  alpha: { inventory: hosts, policy: policy.yaml }\n  beta: { hosts: n02 }\n';

describe('a site file', () => {
  test('gives each kind of cluster, with paths from its own folder', () => {
    const text = [
      'default: B',
      'clusters:',
      '  a: { inventory: hosts.ini, sshConfig: ../ssh_config, policy: /etc/a.yaml, interval: 5 }',
      "  b: { hosts: ['b[01-04]', login], sshConfig: none }",
      '  c: { head: admin@head, topology: tree.conf }',
      '  d: { local: true }',
      '  e: { demo: true }',
    ].join('\r\n');
    expect(parseSite(text, '/site/site.yaml').clusters).toMatchObject([
      {
        spec: {
          targets: { file: '/site/hosts.ini' },
          sshConfig: '/ssh_config',
          policyFile: '/etc/a.yaml',
          intervalSeconds: 5,
        },
      },
      {
        spec: { targets: { list: 'b[01-04] login' }, sshConfig: 'none' },
        site: { line: 4, isDefault: true },
      },
      { spec: { targets: { kind: 'scheduler' }, transport: 'clush', topologyFile: '/site/tree.conf' } },
      { spec: { targets: { kind: 'local' } }, site: { isDefault: false } },
      { spec: { targets: { kind: 'demo' } } },
    ]);
  });

  test.each([
    ['clusters:\n  a: { hosts: n1, polcy: p }', '2: clusters.a.polcy: unknown key; did you mean "policy"?'],
    [
      'clusters:\n  a:\n    hosts: n1\n    ssh_config: c',
      '4: clusters.a.ssh_config: unknown key; did you mean "sshConfig"?',
    ],
    ['cluster:\n  a: { hosts: n1 }', '1: cluster: unknown key; did you mean "clusters"?'],
    [
      'default: alhpa\nclusters:\n  alpha: { hosts: n1 }',
      '1: default: there is no cluster "alhpa"; did you mean "alpha"?',
    ],
    [
      'clusters:\n  a: { hosts: n1, local: true }',
      '2: clusters.a: give one of inventory, hosts, head, local, demo',
    ],
    ['clusters:\n  a: { policy: p }', '2: clusters.a: give one of'],
    ['clusters:\n  a:\n    hosts: n1\n    policy:', '4: clusters.a.policy: expected a path'],
    ['clusters:\n  a: { hosts: n[01-04] }', '2: inside { } or [ ], a host list needs quotes'],
    ["clusters:\n  a:\n    hosts: 'n[01-'", '3: clusters.a.hosts:'],
    [
      'clusters:\n  a: { hosts: n1 }\n  A: { hosts: n2 }',
      '3: clusters.A: differs from another name only in letter case',
    ],
    ['clusters:\n  - name: a', '1: clusters: expected names, each with its settings'],
  ])('%j is refused with its line and cause', (text, cause) => {
    expect(() => parseSite(text, 'site.yaml')).toThrow(`site.yaml:${cause}`);
  });

  test('is where RACKWARDEN_SITE says, and must be there', async () => {
    const site = startFakeSite();
    site.write('site.yaml', SITE);
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('RACKWARDEN_SITE', site.write('other.yaml', 'clusters: { gamma: { local: true } }'));
    expect((await finish(loadSite(site.home))).clusters).toMatchObject([{ name: 'gamma' }]);
    vi.stubEnv('RACKWARDEN_SITE', join(site.home, 'absent.yaml'));
    await expect(site.open(site.targets)).rejects.toThrow('absent.yaml: no such file');
  });

  test('names the cluster to open, by default too', async () => {
    const site = startFakeSite();
    await expect(site.open({})).rejects.toThrow('say which nodes');
    site.write('site.yaml', SITE);
    expect((await site.open({})).cluster).toMatchObject({ name: 'alpha', policyFile: site.policyFile });
    expect([...(await site.open({ cluster: 'Beta' })).fleet.nodes.keys()]).toEqual(['n02']);
    await expect(site.open({ cluster: 'betta' })).rejects.toThrow('did you mean "beta"?');
    site.write('site.yaml', SITE.replace('policy.yaml', 'polcy.yaml'));
    await expect(site.open({})).rejects.toThrow(
      /site\.yaml:3: clusters\.alpha\.policy: .*polcy\.yaml: no such file/,
    );
  });

  test("and the console's saved clusters are one list", async () => {
    const site = startFakeSite();
    site.write('site.yaml', SITE);
    const { call } = await site.open({});
    await call('session.open', { name: 'Lab', ...site.hosts('10.0.0.1') });
    await call('session.open', site.targets);
    const { saved, cluster } = await call('session.get', {});
    expect([saved.map(({ name }) => name), cluster?.name]).toEqual([['alpha', 'beta', 'Lab'], 'alpha']);
    expect((await site.open({ cluster: 'lab' })).cluster.id).toBe(saved[2]!.id);
    await expect(call('session.forget', { id: saved[1]!.id })).rejects.toThrow('site.yaml:4');
  });

  test('is followed by a service, which keeps the last good one', async () => {
    const home = mkdtempSync(join(tmpdir(), 'rackwarden-site-'));
    const write = (name: string, text: string) => writeFileSync(join(home, name), text);
    const siteWith = (hosts: string, policy: string) =>
      write(
        'site.yaml',
        `default: a\nclusters:\n  a: { hosts: '${hosts}', sshConfig: none, policy: ${policy} }`,
      );
    for (const age of [5, 7]) write(`${age}.yaml`, `minAge: ${age}s`);
    siteWith('127.0.0.1:1', '5.yaml');
    const engine = createEngine({ home, lifetime: 'standing' });
    onTestFinished(() => engine.close().then(() => rmSync(home, { recursive: true })));
    const notices: string[] = [];
    engine.events.on('notice', ({ message }) => notices.push(message));
    const { fleet } = await engine.open({});

    write('site.yaml', 'clusters:\n  a: { host: n1 }');
    await expect
      .poll(() => notices, { timeout: 20_000 })
      .toEqual([expect.stringMatching(/last good site file.*site\.yaml:2/)]);
    expect([fleet.nodes.size, fleet.policy.minAgeMs]).toEqual([1, 5000]);
    siteWith('127.0.0.[1-2]:1', '7.yaml');
    await expect
      .poll(() => [fleet.nodes.size, fleet.policy.minAgeMs], { timeout: 20_000 })
      .toEqual([2, 7000]);
    expect(await engine.call('session.get', {})).toMatchObject({ value: { notices: [] } });
  });
});

describe('a cluster keeps its id, and so its history, policy and snoozes,', () => {
  const idOf = (site: ReturnType<typeof startFakeSite>, request: object) =>
    site.command(request, async ({ cluster }) => cluster.id);

  test('through a link, a name, another name and an edit of its targets', async () => {
    const site = startFakeSite();
    const id = await idOf(site, site.targets);
    symlinkSync(site.inventory, join(site.home, 'link'));
    expect(await idOf(site, { targets: { kind: 'inventory', file: join(site.home, 'link') } })).toBe(id);
    for (const entry of [
      'alpha: { inventory: link }',
      'gamma: { inventory: hosts }',
      'gamma: { hosts: n01 }',
    ]) {
      site.write('site.yaml', `clusters: { ${entry} }`);
      expect(await idOf(site, { cluster: entry.slice(0, 5) })).toBe(id);
    }
  });

  test('however its host list is written', async () => {
    const site = startFakeSite();
    expect(await idOf(site, site.hosts('n[01-02]'))).toBe(await idOf(site, site.hosts('N02 n01')));
  });

  test('from the first release, even if a command without its -F comes first', async () => {
    const site = startFakeSite();
    const watched = site.hosts('n[01-02]', 'ours');
    const { id } = identifyCluster({ targets: watched.targets! });
    mkdirSync(join(site.home, 'history'));
    cpSync(
      join(import.meta.dirname, 'fixtures/data-folder-1/history/demo-4e07408562be.db'),
      historyPath(site.home, id),
    );
    await idOf(site, site.hosts('n[01-02]'));
    expect((await site.serve(watched)).cluster.id).toBe(id);
    expect(await idOf(site, site.hosts('n[01-02]', 'twin'))).not.toBe(id);
    expect(new ClusterList(site.home, { clusters: [], files: [] }).nameOf(id)).toBe('n[01-02]');
  });
});

test.each([
  [{ username: 'root', uid: 0 }, 'u2001', 'u2001'],
  [{ username: 'rackwarden', uid: 990 }, 'u2001', 'u2001 (as rackwarden)'],
  [{ username: 'root', uid: 0 }, '', 'root'],
  [{ username: 'root', uid: 0 }, 'two\nlines', 'root'],
])('the operator for %j and SUDO_USER %j is %s', (account, person, operator) => {
  expect(localOperator(account, person)).toBe(operator);
});

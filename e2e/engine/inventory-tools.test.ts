import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readInventory } from '../../main/config/inventory/inventory';
import { fixture, fixturePath, folderWith, read, run } from '../../main/config/inventory/testing/files';
import type { Host } from '../../shared/host';
import { expandHostList, foldHostList } from '../../shared/hosts/hostlist';
import { describeLab } from '../lab/vitest';

const words = (text: string) => text.split(/\s+/).filter(Boolean);
const sorted = (hosts: Host[]) => hosts.toSorted((a, b) => a.name.localeCompare(b.name));
const membersOf = (hosts: Host[], group: string) =>
  hosts
    .filter((host) => host.groups.includes(group))
    .map((host) => host.name)
    .sort();

describeLab('inventories, beside the tools that own their formats', () => {
  const VAR_FILES = {
    'group_vars/all.yml': 'ansible_port: 2100',
    'group_vars/gpu/ssh.yml': 'ansible_user: from_group_file',
    'host_vars/n02': 'ansible_host: 10.0.0.2',
  };

  const FOLDER = {
    '10-hosts': fixture('ansible.ini'),
    '20-more/extra.yml':
      'gpu:\n  hosts:\n    x[1:2]:\n    n01: {ansible_host: 10.0.0.99}\n  vars: {ansible_port: 2300}',
    '30-site.conf': '[site:children]\ngpu\n[site:vars]\nansible_user=site',
    '40-list.json': '{"spare": {"hosts": {"s1": null}}}',
    'empty.yml': '',
    ...Object.fromEntries(
      ['old.bak', 'old~', '.old', 'README.md', 'ansible.cfg'].map((name) => [name, 'old']),
    ),
    ...VAR_FILES,
  };

  it.for([
    ['ansible.ini', 'ansible.ini', { 'ansible.ini': fixture('ansible.ini') }],
    ['ansible.yaml', 'ansible.yaml', { 'ansible.yaml': fixture('ansible.yaml') }],
    ['files of variables', 'hosts', { hosts: fixture('ansible.ini'), ...VAR_FILES }],
    ['a folder', '.', FOLDER],
  ] as const)('agrees with ansible-inventory on %s', async ([, name, files]) => {
    const file = join(folderWith(files), name);
    const listing = await run('ansible-inventory', ['-i', file, '--list'], { ANSIBLE_HOME: folderWith({}) });
    const { _meta: meta, ...groups } = JSON.parse(listing);
    const within = (group: string): string[] => [
      ...(groups[group]?.hosts ?? []),
      ...(groups[group]?.children ?? []).flatMap(within),
    ];
    const named = Object.keys(groups).filter((group) => group !== 'all' && group !== 'ungrouped');
    const theirs = [...new Set(within('all'))].map((host): Host => {
      const vars = meta.hostvars[host] ?? {};
      const setting = (key: string) => vars[`ansible_ssh_${key}`] ?? vars[`ansible_${key}`] ?? null;
      return {
        name: host,
        address: setting('host') ?? host,
        port: setting('port') && Number(setting('port')),
        user: setting('user'),
        identityFile: setting('private_key_file'),
        groups: named.filter((group) => within(group).includes(host)).sort(),
      };
    });
    expect(theirs.length).toBeGreaterThan(7);
    expect(sorted((await readInventory(file)).hosts)).toEqual(sorted(theirs));
    expect(sorted((await read(listing)).hosts)).toEqual(sorted(theirs));
  });

  it('agrees with nodeset on expressions, and folds to what it can read', async () => {
    for (const list of [
      'rack[1-2]n[01-16,20]',
      'n[001-120/7]-ib,login[8-11]',
      'n[1-20]!n[5-15/2]&n[3-12],n7',
      'n[1-5]^n[4-8]',
    ]) {
      const ours = expandHostList(list);
      expect(ours.toSorted()).toEqual(words(await run('nodeset', ['-e', list])).sort());
      expect(ours.toSorted()).toEqual(words(await run('nodeset', ['-e', foldHostList(ours)])).sort());
    }
  });

  const WILDCARDS = `
rows:
    a: 'r[1-3]'
    b: 'r[11-12],s1'
    tens: 'r1?'
    notS: '@b!s*'
named:
    all: 'm[1-2]'
    spare: 'm9'
    every: '@*'
    starred: 'm*'
jobs:
    batch: '@rows:*'
    some: '@named:*,@rows:*!@rows:a'
`;
  const wildcardGroups = 'rows:tens rows:notS named:every named:starred jobs:batch jobs:some'.split(' ');

  it.for([
    ['groups.cfg', ['adm', 'oss', 'compute', 'gpu', 'plain']],
    [
      'groups.yaml',
      ['roles:adm', 'roles:compute', 'racks:rack1', 'racks:rack2', 'racks:newest', ...wildcardGroups],
    ],
  ] as const)('agrees with nodeset on %s', async ([name, groups]) => {
    const settings = name.endsWith('yaml')
      ? '[Main]\ndefault: roles\nautodir: $CFGDIR'
      : "[Main]\ndefault: local\n[local]\nmap: sed -n 's/^$GROUP:\\(.*\\)/\\1/p' $CFGDIR/groups.cfg";
    const folder = folderWith({
      [name]: fixture(name) + (name.endsWith('yaml') ? WILDCARDS : ''),
      'groups.conf': settings,
    });
    const { hosts } = await readInventory(join(folder, name));
    for (const group of groups) {
      const theirs = await run('nodeset', ['--groupsconf', join(folder, 'groups.conf'), '-e', `@${group}`]);
      // In a source with no group `all`, nodeset lets a wildcard match its own text.
      const nodes = words(theirs).filter((word) => word !== 'r1?');
      expect(membersOf(hosts, group.replace(/.*:/, ''))).toEqual(nodes.sort());
    }
  });

  it('agrees with scontrol show hostnames, in order too', async () => {
    const folder = folderWith({ 'slurm.conf': 'ClusterName=alpha\nSlurmctldHost=localhost' });
    for (const list of ['n[8-11,007-012]', 'rack[1-2]n[01-03,20],login1', 'b2 a[098-101]', 'n[001-10]']) {
      const theirs = await run('scontrol', ['show', 'hostnames', list], {
        SLURM_CONF: join(folder, 'slurm.conf'),
      });
      expect(expandHostList(list)).toEqual(words(theirs));
    }
  });

  it('agrees with nodeattr', async () => {
    const nodeattr = async (...args: string[]) =>
      words(await run('nodeattr', ['-f', fixturePath('genders'), ...args])).sort();
    const { hosts } = await read(fixture('genders'));
    expect(hosts.map((host) => host.name).sort()).toEqual(await nodeattr('-n', '-A'));
    for (const host of hosts) expect(host.groups).toEqual(await nodeattr('-l', host.name));
  });
});

import { homedir } from 'node:os';
import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseHosts } from './inventory';
import { fixture, read, spell, spelled } from './testing/files';

const SHEET = ['n01 admin@10.0.0.1:22 compute,gpu', 'n02 10.0.0.2:2222 compute', 'login1 ops@login1'];

describe('each format, known by content alone', () => {
  it.each([
    [
      'plain.txt',
      'host list',
      [
        ...'rack1n01 rack1n02 rack1n20 rack2n01 rack2n02 n1 n4 n7 n9 n10'.split(' '),
        'login1 admin@login1:2222',
        'fd00::1',
        'fd00::2 fd00::2:2200',
      ],
    ],
    ['hosts.txt', 'hosts file', ['n01 10.0.0.1', 'n02 10.0.0.2', 'n03 fd00::3']],
    ['openmpi.txt', 'MPI host file', ['n01', 'n02', 'n03 ops@n03:2200', 'n04']],
    ['nodes.csv', 'spreadsheet', SHEET],
    [
      'slurm.conf',
      'slurm.conf',
      [
        'n08 10.0.0.8 batch,debug',
        'n09 10.0.0.9 batch,debug',
        'n10 10.0.0.10 batch,debug',
        'n11 10.0.0.11 debug,gpu',
        'gpu1 g1.example.org accelerated,debug,gpu',
        'gpu2 g2.example.org accelerated,debug,gpu',
      ],
    ],
  ])('reads %s', async (name, format, hosts) => {
    const inventory = await read(fixture(name));
    expect({ format: inventory.format, hosts: inventory.hosts.map(spell) }).toEqual({ format, hosts });
  });

  const FIXTURES =
    'plain.txt hosts.txt openmpi.txt nodes.csv slurm.conf genders groups.cfg groups.yaml ansible.ini ansible.yaml';
  it.each(FIXTURES.split(' '))('reads %s alike however it was saved', async (name) => {
    const text = fixture(name);
    const clean = await spelled(text);
    for (const variant of [
      `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      text.replaceAll('\n', '\r'),
      `\n# Kept by hand\n\n${text.replaceAll('\n', '  \n\n')}`,
      text.trimEnd(),
      text + (name === 'ansible.ini' ? '[ungrouped]\n' : '') + text.replace('---', ''),
    ])
      expect(await spelled(variant)).toEqual(clean);
  });
});

describe('lines that look alike', () => {
  it.each([
    ['n01 n02\nn03 n04', ['n01', 'n02', 'n03', 'n04']],
    ['login1 n[01-02]', ['login1', 'n01', 'n02']],
    ['alpha beta gamma', ['alpha', 'beta', 'gamma']],
    ['n01 compute\nlogin1 login', ['n01 compute', 'login1 login']],
    ['n01 r1\nn02 r1', ['n01 r1', 'n02 r1']],
    ['n01 eth=e%n,all', ['n01 all,eth']],
    ['10.0.0.1 10.0.0.2', ['10.0.0.1', '10.0.0.2']],
    ['n01:4\nn02:64 ifhn=n02-ib\nn03', ['n01', 'n02', 'n03']],
    ['n01:22\nn02:24', ['n01 n01:22', 'n02 n02:24']],
    ['n01:2222', ['n01 n01:2222']],
    ['ops@n01:4', ['n01 ops@n01:4']],
    ['gw:[2201-2202]', ['gw:2201', 'gw:2202']],
    ['n01\nN01\nops@n01:22', ['n01 ops@n01:22']],
    ['n01\nnode\nn02', ['n01', 'node', 'n02']],
    ['n01\nn02,server\nn03', ['n01', 'n02', 'server', 'n03']],
    ['NODELIST\nn[1-2]', ['n1', 'n2']],
    ['compute:n[1-2]', ['n1 compute', 'n2 compute']],
    ['- n01\n- ops@n02', ['n01', 'n02 ops@n02']],
    ['gpu:\n  - n01\n  - n02', ['n01 gpu', 'n02 gpu']],
    ['rows:\n  a: n1\n  b: n2\njobs:\n  batch: "@rows:*"', ['n1 a,batch', 'n2 b,batch']],
    ['all: n1,g[1-2]\ngpu: g*', ['n1 all', 'g1 all,gpu', 'g2 all,gpu']],
    ['a:\n  x: n1\nb:\n  x: n2', ['n1 a:x', 'n2 b:x']],
  ])('%j', async (text, hosts) => expect(await spelled(text)).toEqual(hosts));

  it('takes a typed suffix as a port, and excludes by name', () => {
    expect(parseHosts('ops@n[1-3]:4!n2').map(spell)).toEqual(['n1 ops@n1:4', 'n3 ops@n3:4']);
  });
});

describe("slurm.conf's backslashes", () => {
  it.each([
    'NodeName=n[1-2] Reason="ticket \\#4711"\nNodeName=g1 NodeAddr=gw',
    'NodeName=n[1-2] Reason=C:\\\\\nNodeName=g1 Reason="\\#1" NodeAddr=gw # NodeAddr=old',
    'NodeName=n[1-2] Reason=C:\\\\# NodeAddr=old\nNodeName=g1 \\ # its own address\n  NodeAddr=gw',
    'NodeName=n[1-2] \\\n#  Gres=gpu:1\nNodeName=g1 Node\\\nAddr=gw',
  ])('%j', async (text) => expect(await spelled(text)).toEqual(['n1', 'n2', 'g1 gw']));
});

describe('a port that may be a count of processes', () => {
  it.each(['ops@n01:8\nops@n02:2222', 'ops@n01:8\nn02 slots=1 port=8'])('has a hint in %j', async (text) => {
    const { hosts } = await read(text);
    expect(hosts.map(({ hint }) => hint)).toEqual([expect.stringContaining(' slots=8'), undefined]);
  });

  it('is a count when written as the hint says', async () => {
    expect(await spelled('ops@n01 slots=8\nops@n02 slots=1')).toEqual(['n01 ops@n01', 'n02 ops@n02']);
  });
});

describe('spreadsheets', () => {
  it.each([
    'Cluster nodes;;;;\n;;;;\nNODE NAME;ip;Port;Username;Group\nn01;10.0.0.1;22,0;admin;"gpu;compute"\n;;;;\nn02;10.0.0.2;2.222;;compute\nlogin1;;;ops;',
    'sep=\t\n"Groups"\t"Name"\t"Host"\t"Port"\t"User"\ngpu,compute\t n01 \t10.0.0.1\t22\tadmin\ncompute\tn02\t10.0.0.2\t2222\n\tlogin1\t\t\tops',
  ])('reads another layout alike', async (text) => expect(await spelled(text)).toEqual(SHEET));
});

describe('imports', () => {
  it('follows DUCC imports from each file, and lists the files to watch', async () => {
    const { hosts, files } = await read('n1\nimport pools/big.nodes\nimport pools/more.nodes', {
      'pools/big.nodes': 'n2\nimport more.nodes',
      'pools/more.nodes': 'n3',
    });
    expect(hosts.map(spell)).toEqual(['n1', 'n2', 'n3']);
    expect(files.map((file) => basename(file))).toEqual(['inventory', 'big.nodes', 'more.nodes']);
  });

  it("follows Slurm's Include", async () => {
    const others = { 'alpha.conf': 'NodeName=n[1-2] NodeHostname=gw' };
    expect(await spelled('ClusterName=alpha\nInclude %c.conf', others)).toEqual(['n1 gw', 'n2 gw']);
  });
});

describe("Ansible's variables", () => {
  it('fills in plain references, and leaves a user that it cannot know to ssh_config', async () => {
    const { hosts } = await read('[gpu]\nn1 ansible_private_key_file=~/.ssh/gpu', {
      'group_vars/all/main.yml': 'domain: example.org\nansible_host: "{{ inventory_hostname }}.{{domain}}"',
      'group_vars/all/vault.yml': '$ANSIBLE_VAULT;1.1;AES256\n3031\n3233',
      'group_vars/gpu.yml': 'ansible_user: "{{ vault_user }}"',
    });
    expect(hosts).toMatchObject([
      { address: 'n1.example.org', user: null, identityFile: `${homedir()}/.ssh/gpu` },
    ]);
  });
});

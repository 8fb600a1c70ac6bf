import { chmodSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readInventory } from '../../inventory';
import { folderWith, read, spell } from '../../testing/files';

describe('a folder', () => {
  const hostsIn = async (folder: string) => (await readInventory(folder)).hosts.map(spell);

  it('is one inventory, and a file that is added to it is an edit', async () => {
    const folder = folderWith({
      a: '[site:children]\ngpu\n[cpu]\nn1',
      'more/b.yml': 'gpu:\n  hosts:\n    g1:\n    n1: {ansible_port: 2200}',
      'group_vars/site.yml': 'ansible_user: ops',
      'a.orig': 'old1',
    });
    symlinkSync(folder, join(folder, 'more/loop'));
    expect(await hostsIn(folder)).toEqual(['n1 ops@n1:2200 cpu,gpu,site', 'g1 ops@g1 gpu,site']);
    expect((await readInventory(folder)).files).toEqual(
      expect.arrayContaining([folder, join(folder, 'more')]),
    );
  });

  it('has its .ini files read if no other has hosts, and else says that they are left out', async () => {
    expect(await hostsIn(folderWith({ 'hosts.ini': 'n1', 'x.yml': 'all: {vars: {}}' }))).toEqual(['n1']);
    expect(await readInventory(folderWith({ 'old.ini': 'n1', hosts: 'n2' }))).toMatchObject({
      hosts: [{ name: 'n2' }],
      notes: [expect.stringMatching(/old\.ini is left out.*rename it to old$/)],
    });
  });

  it.each([
    [{ a: 'n1', b: '[x]\nn2 n3' }, '/b:2: expected key=value'],
    [{ a: 'n1', 'aws.yml': 'plugin: aws_ec2' }, '/aws.yml:1: this configures an Ansible plugin'],
    [{ a: 'n1', secret: '$ANSIBLE_VAULT;1.1;AES256\n3031' }, '/secret: this is a vault'],
    [{ 'README.md': 'n1' }, 'no hosts in this Ansible inventory folder'],
  ])('%j is refused', (files, message) => expect(hostsIn(folderWith(files))).rejects.toThrow(message));

  it('has no script run, and none passed over in silence', async () => {
    const folder = folderWith({ a: 'n1', dynamic: '#!/bin/sh\nhostname' });
    chmodSync(join(folder, 'dynamic'), 0o755);
    await expect(hostsIn(folder)).rejects.toThrow('/dynamic:1: this is a script');
  });
});

describe('jump hosts', () => {
  const hostWith = async (vars: object) =>
    (await read(JSON.stringify({ all: { hosts: { n1: null }, vars: { gate: 'gw', ...vars } } }))).hosts[0]!;
  const withArguments = (text: string) => hostWith({ ansible_ssh_common_args: text });
  const jump = (address: string, rest = {}) => ({
    address,
    port: null,
    user: null,
    identityFile: null,
    ...rest,
  });
  const OPS = jump('gw', { user: 'ops', port: 2200 });

  it.each([
    ['-o ProxyJump=gw', [jump('gw')]],
    ['-C -oproxyjump={{ gate }} -o StrictHostKeyChecking=no', [jump('gw')]],
    ['-o "ProxyJump ssh://ops@gw:2200"', [OPS]],
    ['-qJ a,ops@gw:2200 -o ProxyCommand=other', [jump('a'), OPS]],
    ['-J[fd00::1]:22', [jump('fd00::1', { port: 22 })]],
    ['-o ProxyJump=none', []],
    ['-o ProxyCommand="ssh -W %h:%p -q ops@gw -p 2200"', [OPS]],
    [`-o 'ProxyCommand=/usr/bin/ssh -o Port=2200 -l ops -J a -W "[%h]:%p" gw'`, [jump('a'), OPS]],
    [
      '-o ProxyCommand="ssh -i ~/.ssh/k gw nc -w 5 %h %p"',
      [jump('gw', { identityFile: `${homedir()}/.ssh/k` })],
    ],
    ['-o ProxyCommand="ssh -o LocalCommand=id -o PermitLocalCommand=yes -W %h:%p gw"', [jump('gw')]],
    ['-o ControlMaster=auto -o LocalCommand=id', undefined],
    ['{{ options | default("") }}', undefined],
  ])('%s', async (text, jumps) => {
    const host = await withArguments(text);
    expect([host.jumps, host.hint]).toEqual([jumps, undefined]);
  });

  it("come from the first of Ansible's three variables that names any", async () => {
    const vars = { ansible_ssh_args: '-C', ansible_ssh_extra_args: '-J last' };
    expect((await hostWith(vars)).jumps).toEqual([jump('last')]);
    expect((await hostWith({ ...vars, ansible_ssh_common_args: '-J gw' })).jumps).toEqual([jump('gw')]);
  });

  it("are read from an INI file's host lines and variables", async () => {
    const { hosts } = await read(
      `n1 ansible_ssh_common_args='-J a'\nn2\n[all:vars]\nansible_ssh_common_args='-o ProxyCommand="ssh -W %h:%p b"'`,
    );
    expect(hosts.map(({ jumps }) => jumps)).toEqual([[jump('a')], [jump('b')]]);
  });

  it.each([
    'nc -X 5 -x socks:1080 %h %p',
    'ssh -W %h:%p gw; id',
    'ssh -W %h:%p $(id)',
    'ssh -W other:22 gw',
    'ssh -F other_config -W %h:%p gw',
    'ssh -o ProxyCommand=id -W %h:%p gw',
    'ssh -W %h:%p {{ lookup("env", "GATE") }}',
  ])('the proxy command %s is not kept, and the host says so', async (command) => {
    const host = await withArguments(`-o 'ProxyCommand=${command}'`);
    expect(host).toEqual({ ...(await hostWith({})), hint: expect.stringContaining('put it in ssh_config') });
  });

  it.each(['-J -oProxyCommand=id', '-J "a;id"', '-J "$(id)@gw"', '-J gw:x', '-J gw[1-2]'])(
    '%s is refused',
    (text) =>
      expect(withArguments(text)).rejects.toThrow(/is not (a host name|a user name|a port|one jump host)/),
  );
});

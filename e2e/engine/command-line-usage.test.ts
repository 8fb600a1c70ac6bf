import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { join as shellLine } from 'shlex';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../../main/config/inventory/testing/files';
import { version } from '../../package.json';
import { describeLab } from '../lab/vitest';
import { builtCli, openTerminal, runToEnd } from '../support/command-line';

/** Runs a line of bash, in which `rackwarden` is the built command, in a folder with these files. */
function inShell(line: string, files: Record<string, string> = {}) {
  const folder = folderWith(files);
  const script = `cd ${folder}; set -o pipefail; rackwarden() { ${shellLine(builtCli)} "$@"; }; ${line}`;
  return runToEnd(['bash', '-c', script], { RACKWARDEN_HOME: join(folder, 'home') });
}

describeLab('the command line, without a node', () => {
  it('prints an inventory to the contract, from a pipe too', async () => {
    const { code, stdout } = await inShell(
      "rackwarden inventory <(printf '[gpu]\\nn01 ansible_host=10.0.0.1') --json",
    );
    expect([code, JSON.parse(stdout)]).toEqual([
      0,
      { schema: 1, hosts: [{ name: 'n01', address: '10.0.0.1', port: 22, user: null, groups: ['gpu'] }] },
    ]);
  });

  it('gives a slow pipe everything, forgives one that leaves, and fails on a full disk', async () => {
    const list = 'rackwarden inventory hosts';
    const line = `${list} | tail -n 1; ${list} | head -c 4; echo " $?"; ${list} > /dev/full`;
    expect(await inShell(line, { hosts: 'n[1-20000]' })).toEqual({
      code: 3,
      stdout: '20,000 hosts in this host list\nNAME 0\n',
      stderr: expect.stringMatching(/^rackwarden: cannot write the output: ENOSPC.*\n$/),
    });
  });

  it.each([
    ['inventory hosts', 'hosts:2: the range 9-2 runs backwards'],
    ['scan -i hosts --json', 'hosts:2: the range 9-2 runs backwards'],
    ['scan --demo --policy policy.yaml', /policy\.yaml:2: .*minAgee/],
    ['scan', 'say which nodes'],
    ['scan --demo --local', 'give only one of'],
    ['scan --demo --json --csv', "cannot be used with option '--json'"],
    ['scan --demo --where usr:x', '"usr" is not a field'],
    ['scan -w=-oProxyCommand=x', 'is not a host name'],
    ['reap --demo --yes', 'say which processes'],
    ['reap --demo --yes --user ""', 'It is empty'],
    ['reap --demo --yes --id 4711', 'An id is HOST:BOOT:PID:START'],
    ['reap --demo --yes --all-rogues --override', '--override needs --id'],
    ['reap --demo --all-rogues', 'no terminal to confirm on'],
    ['report --since 7', 'Add a unit'],
  ])('exits with 2 for %s', async (args, cause) => {
    const files = { hosts: 'n1\nn[9-2]', 'policy.yaml': 'scheduler: none\nminAgee: 1s' };
    const { code, stdout, stderr } = await inShell(`rackwarden ${args}`, files);
    expect(stderr).toMatch(cause);
    expect([code, stdout]).toEqual([2, '']);
  });

  it('has a version, and examples in its help', async () => {
    const { code, stdout } = await inShell('rackwarden --version && rackwarden reap --help');
    expect(stdout).toMatch(new RegExp(`^${version}\n[^]*Examples:[^]*rackwarden reap -i`));
    expect(code).toBe(0);
  });

  it('does not pass off an empty history as no waste', async () => {
    const { code, stderr } = await inShell('rackwarden report --since 7d');
    expect([code, stderr]).toEqual([3, expect.stringContaining('nothing was recorded')]);
  });

  it.for([
    ['bash', '--norc', ''],
    ['zsh', '-f', 'autoload compinit; compinit -u -D; '],
    ['fish', '--private', ''],
  ])('completes a command, an option, a choice and a file in %s', async ([shell, flag, prelude]) => {
    const folder = folderWith({ 'cluster.ini': '', '.local/share/fish/generated_completions/.keep': '' });
    writeFileSync(join(folder, 'script'), (await runToEnd([...builtCli, 'completion', shell!], {})).stdout);
    const terminal = openTerminal([shell!, flag!], { HOME: folder });
    onTestFinished(() => terminal.close());
    terminal.type(
      `cd; ${prelude}source ./script; function rackwarden ${shell === 'fish' ? '; end' : '{ :; }'}; echo re''ady\r`,
    );
    await terminal.shows('ready');
    terminal.type('rackwarden sc\t--tra\tope\t-i clu\t');
    expect(await terminal.shows('cluster.ini')).toContain(
      'rackwarden scan --transport openssh -i cluster.ini',
    );
  });
});

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { hostNamed } from '../../../../shared/host';
import { parseDirectives } from './config-files';
import { ConfigOutline } from './config-outline';
import { identityFilesOf, routeOf } from './destination';
import { PatternIndex } from './pattern-index';
import { Settings } from './settings';
import { SshConfig } from './ssh-config';

const dir = mkdtempSync(join(tmpdir(), 'ssh-config-'));
afterAll(() => rmSync(dir, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

function write(name: string, ...lines: string[]) {
  writeFileSync(join(dir, name), lines.join('\n'));
  return join(dir, name);
}

mkdirSync(join(dir, 'conf.d'));
write('conf.d/gpu.conf', 'Host gpu*', 'User gpu-admin');

const NAMES = ['n1', 'n2', 'N2', 'n13', 'gpu1', 'gpu2'];

test.each([
  ['patterns and negation', ['Host n? !n2', 'Port 2201', 'Host *3', 'User three']],
  ['a HostName with a token', ['Host n*', 'HostName %h.cluster', 'Host gpu2', 'HostName 10.0.0.2']],
  ['a HostName equal to the first alias', ['Host n*', 'HostName n1']],
  ['Match on the resolved name', ['HostName %h.cluster', 'Match host n2.cluster,gpu?.*', 'Port 2202']],
  ['a second pass', ['HostName %h.cluster', 'Host n13.cluster', 'Port 2213', 'Match final all']],
  ['Match exec with a token', ['Match exec "test %n = n2"', 'Port 2202']],
  ['Match user', ['Host n2', 'User two', 'Match user two', 'Port 2202']],
  ['a known_hosts file for each host', ['UserKnownHostsFile /keys/%h']],
  ['included files', [`Include ${dir}/conf.d/*.conf`, 'Port 2200']],
  [
    'other spellings',
    ['HOST="n2"  gpu1 # n1\r', '\tport = 2202\r', '', 'Match !originalhost "n1"', 'User other'],
  ],
])('with %s, every host resolves as ssh -G resolves it', async (_case, lines) => {
  const file = write('config', ...lines);
  const config = new SshConfig(file);
  for (const name of NAMES) {
    const printed = execFileSync('ssh', ['-G', '-T', '-F', file, name], { encoding: 'utf8' });
    const own = new Settings(parseDirectives(printed));
    const { hostName, port, user, settings } = await config.resolve(hostNamed(name));
    expect([hostName, String(port), user, settings.get('userknownhostsfile')], name).toEqual(
      ['hostname', 'port', 'user', 'userknownhostsfile'].map((keyword) => own.get(keyword)),
    );
  }
});

test('a thousand hosts that are treated alike cost one ssh -G, whatever their ports and users', async () => {
  const runs = write('runs');
  const lines = [`Match exec "echo run >>${runs}"`, 'Host n*', 'HostName %h.cluster'];
  const config = new SshConfig(write('config', ...lines));
  const hosts = Array.from({ length: 1000 }, (_, n) => ({
    ...hostNamed(`n${n}`),
    port: 2000 + n,
    user: `u${n}`,
  }));
  const destinations = await Promise.all(hosts.map((host) => config.resolve(host)));
  expect(routeOf(destinations[999]!)).toBe('u999@n999.cluster:2999');
  expect(readFileSync(runs, 'utf8')).toBe('run\n');
});

test('a ProxyJump list is followed, and only its first hop keeps its own proxy', async () => {
  const lines = [
    'User u',
    'Host n1',
    'ProxyJump a,v@[::1]:2222,c',
    'Host a',
    'ProxyJump edge',
    'Host c',
    'ProxyJump unused',
  ];
  const destination = await new SshConfig(write('config', ...lines)).resolve(hostNamed('n1'));
  expect(routeOf(destination)).toBe('u@edge:22,u@a:22,v@::1:2222,u@c:22,u@n1:22');
});

test.each([
  [['Host a', 'ProxyJump b', 'Host b', 'ProxyJump a'], 'ProxyJump leads in a circle'],
  [['', 'Prot 22'], 'config: line 2: Bad configuration option: prot'],
])('a broken configuration is refused with its cause', async (lines, cause) => {
  await expect(new SshConfig(write('config', ...lines)).resolve(hostNamed('a'))).rejects.toThrow(cause);
});

test.each([
  { address: '-oProxyCommand=id' },
  { address: 'n1;id' },
  { address: '$(id)' },
  { user: '`id`' },
  { user: '-v' },
])('%o never reaches ssh or a shell', async (host) => {
  await expect(new SshConfig('none').resolve({ ...hostNamed('n1'), ...host })).rejects.toThrow('not allowed');
});

test('without OpenSSH, Host blocks are still followed', async () => {
  vi.stubEnv('PATH', dir);
  const lines = [
    `Include ${dir}/conf.d/*`,
    'Host gpu?',
    'HostName %h.cluster',
    'IdentityFile "/my keys/%r"',
    'Host *',
    'User other',
  ];
  const config = new SshConfig(write('config', ...lines));
  const destination = await config.resolve(hostNamed('gpu1'));
  expect(config.openSshInstalled).toBe(false);
  expect(routeOf(destination)).toBe('gpu-admin@gpu1.cluster:22');
  expect(identityFilesOf(destination)).toEqual(['/my keys/gpu-admin']);
  expect(routeOf(await config.resolve(hostNamed('n1')))).toBe('other@n1:22');
});

test('patterns match as the equivalent regular expression does', () => {
  const word = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(word('a', 'b', '*', '?'), word('a', 'b'), (pattern, name) => {
      const index = new PatternIndex<true>();
      index.add([pattern], true);
      const expected = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`).test(name);
      expect(index.matching(name).length > 0).toBe(expected);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('no text makes the outline throw', () => {
  const unit = fc.oneof(
    fc.constantFrom('Host ', 'Match ', 'host=', 'exec ', '"', '!', '*', '%', '\n', '#'),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const directives = parseDirectives(text);
      const outline = new ConfigOutline([{ conditions: directives, directives }]);
      expect(outline.signatureOf('n1')).toMatch(/^[\d,]*$/);
    }),
    { seed: 1 },
  );
});

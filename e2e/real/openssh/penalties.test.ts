import { afterAll, beforeAll, expect, test } from 'vitest';
import { startClient } from '../../engine/testing/ssh-client';
import { configWith, scratchFile, watchLogs } from '../../engine/testing/ssh-site';
import { type Lab, reservePort, startLab, waitFor } from '../../lab';
import { builtCli, runToEnd } from '../../support/command-line';
import { condaEnvironment, describeReal } from '../support';

const KINDS = ['ssh2', 'openssh'] as const;
const ROLES = ['direct', 'asks', 'stranger', 'behind', 'jump', 'proxy', 'unknown'];
/** With sshd's defaults, the fourth refusal in quick succession shuts the address out. */
const ROUNDS = 4;
const PENALTY = /activating .* penalty|drop connection/;

describeReal("OpenSSH 10's penalties", { lab: true, programs: ['micromamba'] }, () => {
  let lab: Lab;
  let ports: Map<string, number>;
  const fleet = Array.from({ length: 20 }, (_, index) => `far${index}`);

  beforeAll(async () => {
    const openssh = await condaEnvironment('openssh', ['openssh=10']);
    const names = [
      'control',
      'gate',
      'scanned',
      ...KINDS.flatMap((kind) => ROLES.map((role) => `${role}-${kind}`)),
    ];
    lab = await startLab({
      share: [openssh],
      setup: 'mkdir -p /var/empty; rm /home/viewer/.ssh/authorized_keys',
      server: `exec ${openssh}/bin/sshd -D -e -f /etc/ssh/sshd_config`,
      nodes: names.map((name) => ({
        name,
        sshdConfig: [
          'KexAlgorithms curve25519-sha256',
          ...(name.startsWith('asks') ? ['PasswordAuthentication yes'] : []),
        ],
      })),
    });
    ports = new Map(await Promise.all(fleet.map(async (name) => [name, await reservePort()] as const)));
  });
  afterAll(() => lab.close());

  const plainSsh = async (user: string, name: string) =>
    (await runToEnd(['ssh', '-F', configWith(lab), '-o', 'BatchMode=yes', `${user}@${name}`, 'true'], {}))
      .code;

  async function expectNobodyShutOut(names: string[]) {
    const codes = await Promise.all(names.map(async (name) => [name, await plainSsh('admin', name)]));
    expect(codes).toEqual(names.map((name) => [name, 0]));
    expect(names.filter((name) => PENALTY.test(lab.node(name).log()))).toEqual([]);
  }

  test('this sshd shuts out an address whose logins it keeps refusing', async () => {
    await Promise.all(Array.from({ length: 8 }, () => plainSsh('viewer', 'control')));
    await waitFor('the penalty', () => PENALTY.test(lab.node('control').log()));
    expect(await plainSsh('admin', 'control')).toBe(255);
  });

  async function keepReconnecting(kind: (typeof KINDS)[number]) {
    const own = (role: string) => `${role}-${kind}`;
    const noKeysKnown = `UserKnownHostsFile ${scratchFile(lab, '')}`;
    const proxyTo = (login: string, config: string) => `ProxyCommand ssh -q -F ${config} -W %h:%p ${login}`;
    const sshConfig = configWith(
      lab,
      `Host ${own('direct')} ${own('asks')} ${own('behind')}\nUser viewer`,
      `Host ${own('stranger')}\n${noKeysKnown}`,
      `Host ${own('behind')}\nProxyJump gate`,
      `Host jump-far*\nProxyJump viewer@${own('jump')}`,
      `Host proxy-far*\n${proxyTo(`viewer@${own('proxy')}`, configWith(lab))}`,
      `Host unknown-far*\n${proxyTo(own('unknown'), configWith(lab, noKeysKnown))}`,
      'Host *-far*\nHostName 127.0.0.1',
    );
    const behind = (role: string) => fleet.map((name) => `${role}-${name}`);
    const cases: [names: string[], failure: string][] = [
      [[own('direct')], 'login: key refused'],
      [[own('asks')], 'login: a password or code is needed, and none was given'],
      [[own('stranger')], 'host-key: host key unknown and not accepted'],
      [[own('behind')], 'login: key refused'],
      [behind('jump'), `login: bastion ${own('jump')}: key refused`],
      [behind('proxy'), 'login: bastion of the ProxyCommand: key refused'],
      [behind('unknown'), 'host-key: host key unknown and not accepted'],
    ];
    const [jump, proxy] = [watchLogs(lab.node(own('jump'))), watchLogs(lab.node(own('proxy')))];

    // Each has a client of its own, so that none is slowed down by waiting for the others.
    const results = await Promise.all(
      cases.map(async ([names]) => {
        const { transport, visit } = startClient({ kind, sshConfig });
        const said = new Set<string>();
        for (let round = 0; round < ROUNDS; round++) {
          const visits = names.map((name) =>
            visit(name, { port: ports.get(name.replace(/.*-/, '')) ?? null }),
          );
          for (const failure of await Promise.all(visits)) said.add(failure);
          transport.retry();
        }
        return [...said];
      }),
    );
    await expectNobodyShutOut(['gate', ...ROLES.map(own)]);
    expect(results).toEqual(cases.map(([, failure]) => [failure]));
    expect(jump(/authenticating user viewer/)).toBe(ROUNDS);
    // On a busy machine a slow refusal lets one more through.
    expect(proxy(/authenticating user viewer/)).toBeLessThan(fleet.length);
  }

  test('an admin who keeps pressing Reconnect shuts nobody out, over either transport', async () => {
    await Promise.all(KINDS.map(keepReconnecting));
  });

  test('nor does one who repeats a scan, which works as soon as the login is right', async () => {
    const scan = (hosts: string) =>
      runToEnd([...builtCli, 'scan', '-w', hosts, '-F', configWith(lab), '--policy', policy], {
        RACKWARDEN_HOME: `${lab.dir}/home`,
      });
    const policy = scratchFile(lab, 'scheduler: none');
    const logged = watchLogs(lab.node('scanned'));
    // Penalties run down while each command starts, so it takes more of them.
    const scans = ROUNDS + 2;
    for (let round = 0; round < scans; round++) {
      const { stdout, stderr } = await scan('viewer@scanned');
      expect(stdout + stderr).toContain('key refused');
    }
    await expectNobodyShutOut(['scanned']);
    expect(logged(/authenticating user viewer/)).toBe(scans);
    expect((await scan('admin@scanned')).code).toBe(0);
  });
});

import { execFileSync, spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { type Lab, reservePort, startLab, waitFor } from '../../lab';
import { describeLab } from '../../lab/vitest';
import { startClient } from '../../engine/testing/ssh-client';
import { keylessConfig, watchLogs } from '../../engine/testing/ssh-site';

const PASSWORD = `it's "right" $HOME \\n`;
const NODES = ['n01', 'n02', 'n03'];
const ALL_IN = NODES.map((name) => `admin@${name}`);
const REFUSED = 'login: password or code refused';

describeLab('logging in', () => {
  let lab: Lab;
  beforeAll(async () => {
    const common = ['KexAlgorithms curve25519-sha256', 'TrustedUserCAKeys /home/authority.pub'];
    const byPassword = { sshdConfig: [...common, 'PasswordAuthentication yes'] };
    const byPam = {
      sshdConfig: [...common, 'UsePAM yes', 'KbdInteractiveAuthentication yes', 'PasswordAuthentication yes'],
      setup: `printf '%s required pam_unix.so nodelay\\n' auth account session >/etc/pam.d/sshd`,
    };
    lab = await startLab({
      users: [{ name: 'admin', uid: 1500, password: PASSWORD }],
      nodes: [
        byPassword,
        byPam,
        byPassword,
        { name: 'other', ...byPassword, users: [{ name: 'admin', uid: 1500, password: 'another' }] },
        { name: 'keys', sshdConfig: [...common, 'GSSAPIAuthentication yes', 'GSSAPIStrictAcceptorCheck no'] },
      ],
    });
  });
  afterAll(() => lab.close());

  let serial = 0;
  function makeKey({ authorized = true, options = ['-t', 'ed25519', '-N', ''] } = {}) {
    const file = `${lab.dir}/key-${serial++}`;
    execFileSync('ssh-keygen', ['-q', '-a', '1', ...options, '-f', file]);
    for (const node of authorized ? lab.nodes : [])
      appendFileSync(node.path('/home/admin/.ssh/authorized_keys'), readFileSync(`${file}.pub`));
    return file;
  }

  async function startAgent(...keys: string[]) {
    const socket = `${lab.dir}/agent-${serial++}`;
    const agent = spawn('ssh-agent', ['-D', '-a', socket]);
    onTestFinished(() => void agent.kill());
    await waitFor('the agent', () => existsSync(socket));
    execFileSync('ssh-add', ['-q', ...keys], { env: { ...process.env, SSH_AUTH_SOCK: socket } });
    return socket;
  }

  describe.each(['ssh2', 'openssh'] as const)('over %s', (kind) => {
    test("the agent's keys are tried in turn, unless IdentitiesOnly rules them out", async () => {
      const rsa = makeKey({ options: ['-t', 'rsa', '-b', '2048', '-N', ''] });
      const agent = `IdentityAgent ${await startAgent(makeKey({ authorized: false }), rsa)}`;
      expect(await startClient({ kind, sshConfig: keylessConfig(lab, agent) }).visit('keys')).toBe(
        'admin@keys',
      );
      const only = keylessConfig(
        lab,
        agent,
        'IdentitiesOnly yes',
        `IdentityFile ${makeKey({ authorized: false })}`,
      );
      expect(await startClient({ kind, sshConfig: only }).visit('keys')).toBe('login: key refused');
    });

    test("the inventory's key and user are used", async () => {
      const { visit } = startClient({ kind, sshConfig: keylessConfig(lab) });
      expect(await visit('keys', { user: 'viewer', identityFile: lab.identityFile })).toBe('viewer@keys');
    });

    test('a passphrase is asked for once, and only for a key that a server accepts', async () => {
      const options = ['-t', 'ecdsa', '-N', 'open sesame'];
      const keys = [makeKey({ authorized: false, options }), makeKey({ options })];
      const sshConfig = keylessConfig(lab, ...keys.map((key) => `IdentityFile ${key}`));
      const { visitAll, questions } = startClient({ kind, sshConfig }, () => ['open sesame']);
      expect(await visitAll(NODES)).toEqual(ALL_IN);
      expect(questions).toHaveLength(1);
      expect(JSON.stringify(questions)).toContain(keys[1]);
    });

    test('a password is asked for once, by either method', async () => {
      const { visitAll, questions } = startClient({ kind, sshConfig: keylessConfig(lab) }, () => [PASSWORD]);
      expect(await visitAll(NODES)).toEqual(ALL_IN);
      expect(await visitAll(NODES)).toEqual(ALL_IN);
      const fields = [{ label: 'Password:', echo: false }];
      expect(questions).toEqual([{ kind: 'secret', title: 'Log in as admin on the nodes', fields }]);
    });

    test.each([
      ['password', ['n01', 'n03', 'n01']],
      ['keyboard-interactive', ['n02', 'n02', 'n02']],
    ])('a wrong password is tried once in all, by %s, until the admin asks again', async (_method, names) => {
      const logged = watchLogs(...lab.nodes);
      const answers = ['wrong', PASSWORD];
      const client = startClient({ kind, sshConfig: keylessConfig(lab) }, () => answers.splice(0, 1));
      expect(await client.visitAll(names)).toEqual([REFUSED, REFUSED, REFUSED]);
      expect(await client.visitAll(NODES)).toEqual([REFUSED, REFUSED, REFUSED]);
      client.transport.retry();
      expect(await client.visitAll(NODES)).toEqual(ALL_IN);
      expect(logged(/Failed password|Authentication failure/)).toBe(1);
    });

    test('a node with another password is tried once, and stops no other', async () => {
      const logged = watchLogs(lab.node('other'));
      const { visit } = startClient({ kind, sshConfig: keylessConfig(lab) }, () => [PASSWORD]);
      const visits = [await visit('n01'), await visit('other'), await visit('other'), await visit('n03')];
      expect(visits).toEqual(['admin@n01', REFUSED, REFUSED, 'admin@n03']);
      expect(logged(/Failed password/)).toBe(1);
    });

    test('a declined question sends nothing, and is not asked again for each node', async () => {
      const logged = watchLogs(...lab.nodes);
      const { visitAll, questions } = startClient({ kind, sshConfig: keylessConfig(lab) });
      expect(new Set(await visitAll(NODES))).toEqual(
        new Set(['login: a password or code is needed, and none was given']),
      );
      expect([questions.length, logged(/Failed|failure/)]).toEqual([1, 0]);
    });
  });

  test.each(['rsa -b 2048', 'rsa -b 2048 -m PEM', 'ecdsa -b 384', 'ecdsa -b 521'])(
    'ssh2 signs with a key of type %s',
    async (type) => {
      const identityFile = makeKey({ options: ['-N', '', '-t', ...type.split(' ')] });
      const { visit } = startClient({ kind: 'ssh2', sshConfig: keylessConfig(lab) });
      expect(await visit('keys', { identityFile })).toBe('admin@keys');
    },
  );

  test('a mistyped passphrase is asked for again, for a key without its .pub file too', async () => {
    const key = makeKey({ options: ['-t', 'ed25519', '-N', 'open sesame'] });
    rmSync(`${key}.pub`);
    const answers = ['open barley', 'open sesame'];
    const sshConfig = keylessConfig(lab, `IdentityFile ${key}`);
    const { visitAll, questions } = startClient({ kind: 'auto', sshConfig }, () => answers.splice(0, 1));
    expect(await visitAll(NODES)).toEqual(ALL_IN);
    expect(questions).toMatchObject([
      { title: `Unlock the key ${key}` },
      { title: `Wrong passphrase. Unlock the key ${key}` },
    ]);
  });

  test("a proxy command's password is asked for once, and is not blamed for a node's refusal", async () => {
    const proxy = `ProxyCommand ssh -F ${keylessConfig(lab, 'HostKeyAlias gate', 'StrictHostKeyChecking no', 'UserKnownHostsFile /dev/null')} -W %h:%p n03`;
    const answers = ['wrong', PASSWORD];
    const logged = watchLogs(lab.node('n03'));
    const client = startClient({ kind: 'auto', sshConfig: keylessConfig(lab, proxy) }, () =>
      answers.splice(0, 1),
    );
    expect(await client.visitAll(['keys', 'keys', 'keys'])).toEqual(
      Array(3).fill('login: bastion of the ProxyCommand: password or code refused'),
    );
    expect(logged(/Failed password/)).toBe(1);

    client.transport.retry();
    expect(await client.visit('keys')).toBe('login: no key to log in with');
    expect(await client.visit('keys', { identityFile: lab.identityFile })).toBe('admin@keys');
    expect(client.questions).toMatchObject([{ title: 'Log in as admin on gate' }, {}]);
  });

  describe('OpenSSH is chosen by itself for', () => {
    async function expectOpenSshToBeChosen(...lines: string[]) {
      const sshConfig = keylessConfig(lab, ...lines);
      expect(await startClient({ kind: 'ssh2', sshConfig }).visit('keys')).toMatch(/^login: /);
      expect(await startClient({ kind: 'auto', sshConfig }).visit('keys')).toBe('admin@keys');
    }

    function certifiedKey() {
      const [authority, key] = [makeKey({ authorized: false }), makeKey({ authorized: false })];
      appendFileSync(lab.node('keys').path('/home/authority.pub'), readFileSync(`${authority}.pub`));
      execFileSync('ssh-keygen', ['-q', '-s', authority, '-I', 'admin', '-n', 'admin', key]);
      return key;
    }

    test('a certificate beside its key', () => expectOpenSshToBeChosen(`IdentityFile ${certifiedKey()}`));

    test('a certificate in the agent', async () =>
      expectOpenSshToBeChosen(`IdentityAgent ${await startAgent(certifiedKey())}`));

    test('a key file that ssh2 cannot read', () =>
      expectOpenSshToBeChosen(
        `IdentityFile ${makeKey({ options: ['-t', 'ecdsa', '-m', 'PKCS8', '-N', ''] })}`,
      ));

    test('a Kerberos ticket', async () => {
      const node = lab.node('keys');
      const address = `127.0.0.1:${await reservePort()}`;
      const krb5 = lab.write(
        'krb5.conf',
        `[libdefaults]\ndefault_realm = LAB\ndns_lookup_kdc = false\ndns_canonicalize_hostname = false\nqualify_shortname = ""
        [realms]\nLAB = {\nkdc = ${address}\nkdc_listen = ${address}\nkdc_tcp_listen = ${address}\n}`.replaceAll(
          /^ +/gm,
          '',
        ),
      );
      await node.run(`
        cp ${krb5} /etc/krb5.conf; rm -f /etc/krb5kdc/kdc.conf
        kdb5_util create -s -P master
        kadmin.local addprinc -pw ticket admin
        kadmin.local addprinc -randkey host/keys
        kadmin.local ktadd host/keys
        setsid krb5kdc </dev/null >/dev/null 2>&1`);
      vi.stubEnv('KRB5_CONFIG', krb5).stubEnv('KRB5CCNAME', `FILE:${lab.dir}/tickets`);
      onTestFinished(() => void vi.unstubAllEnvs());
      execFileSync('kinit', ['admin'], { input: 'ticket\n' });

      await expectOpenSshToBeChosen('GSSAPIAuthentication yes', 'GSSAPIServerIdentity keys');
      expect(node.log()).toContain('Accepted gssapi-with-mic for admin');
    });
  });
});

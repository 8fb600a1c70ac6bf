import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { build } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readInventory } from '../../main/config/inventory/inventory';
import { runScript } from '../../main/node/transport/run-script';
import { type Lab, reservePort, startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { codeAsker } from './testing/code-asker';
import { startClient } from './testing/ssh-client';
import { configWith, scratchFile, startBrokenServer, watchLogs } from './testing/ssh-site';

describeLab('SSH connections', () => {
  const dropbear = `
    dropbearconvert openssh dropbear /etc/ssh/ssh_host_ed25519_key /run/dropbear_key
    exec dropbear -F -E -r /run/dropbear_key -p 127.0.0.1:$LAB_PORT`;
  let lab: Lab;
  beforeAll(async () => {
    lab = await startLab({
      // OpenSSH's first choice is slow.
      sshdConfig: ['KexAlgorithms curve25519-sha256'],
      nodes: [
        {
          users: [
            { name: 'u2001', uid: 2001, shell: '/usr/bin/tcsh' },
            { name: 'u2002', uid: 2002, shell: '/usr/bin/fish' },
            { name: 'u2003', uid: 2003, shell: '/usr/sbin/nologin' },
          ],
          setup: `echo 'printf welcome; printf quota >&2' >/home/admin/.bashrc; echo 'echo hello' >/home/u2001/.cshrc`,
        },
        {},
        { name: 'inner' },
        { name: 'outer' },
        { name: 'guarded', ...codeAsker },
        { name: 'small', server: dropbear },
        { name: 'single', sshdConfig: ['MaxSessions 1'] },
        { name: 'cbc', sshdConfig: ['Ciphers aes128-cbc'] },
      ],
    });
  });
  afterAll(() => lab.close());
  const codes = [...codeAsker.codes];

  describe.each(['ssh2', 'openssh'] as const)('over %s', (kind) => {
    test('a script gives its own output and status, whatever the login shell says or is', async () => {
      const { connect } = startClient({ kind, sshConfig: configWith(lab) });
      for (const user of ['admin', 'u2001', 'u2002']) {
        const result = await runScript(
          await connect('n01', { user }),
          'id -un; echo "$((1 + 2))" >&2; exit 7',
        );
        expect(result).toEqual({ code: 7, stdout: `${user}\n`, stderr: '3\n' });
      }
      await expect(runScript(await connect('n01', { user: 'u2003' }), 'true')).rejects.toThrow(
        'the login did not start sh: This account is currently not available.',
      );
    });

    test('dropbear serves as a node and as a bastion', async () => {
      const { visitAll } = startClient({ kind, sshConfig: configWith(lab, 'Host n02', 'ProxyJump small') });
      expect(await visitAll(['small', 'n02'])).toEqual(['admin@small', 'admin@n02']);
    });

    test('one login carries several shells and forwarded streams', async () => {
      const logged = watchLogs(lab.node('n02'));
      const port = await startBrokenServer((socket) => socket.pipe(socket));
      const connection = await startClient({ kind, sshConfig: configWith(lab) }).connect('n02');

      const results = await Promise.all([1, 2, 3].map((n) => runScript(connection, `echo ${n}`)));
      const stream = await connection.forward('127.0.0.1', port);
      stream.write('ping');

      expect(results.map(({ stdout }) => stdout)).toEqual(['1\n', '2\n', '3\n']);
      expect(String(await once(stream, 'data'))).toBe('ping');
      await expect(connection.forward('127.0.0.1', await reservePort())).rejects.toThrow(/refused|failed/);
      expect(logged(/Accepted/)).toBe(1);
    });

    test('a dropped link ends the connection, and no half answer looks whole', async () => {
      const node = lab.node('n02');
      const connection = await startClient({ kind, sshConfig: configWith(lab) }).connect('n02');
      const script = runScript(connection, `echo half; touch /tmp/${kind}; sleep 60`).catch(String);
      await waitFor('the script', () => existsSync(node.path(`/tmp/${kind}`)));
      await node.dropLinks();
      expect(await script).toMatch(/the link dropped/);
      expect(await connection.closed).toMatch(/closed|reset/i);
      await expect(connection.openShell()).rejects.toThrow(/./);
    });

    test('silent, resetting and dead servers fail with a cause, and hold up no other', async () => {
      const ports = {
        silent: await startBrokenServer(() => {}),
        resets: await startBrokenServer((socket) => socket.once('data', () => socket.resetAndDestroy())),
        dead: await reservePort(),
      };
      const hosts = Object.entries(ports).map(
        ([name, port]) => `Host ${name}\nHostName 127.0.0.1\nPort ${port}`,
      );
      const sshConfig = configWith(lab, ...hosts, 'Host silent', 'ConnectTimeout 1');
      expect(await startClient({ kind, sshConfig }).visitAll([...Object.keys(ports), 'n02'])).toEqual([
        'network: no answer from the SSH server',
        'network: the server closed the connection during the handshake',
        'network: connection refused',
        'admin@n02',
      ]);
    });

    test('a chain of jump hosts is logged in to once for all the nodes behind it', async () => {
      const jumps = watchLogs(lab.node('outer'), lab.node('inner'));
      const sshConfig = configWith(lab, 'Host n0?', 'ProxyJump outer,viewer@inner');
      const visits = await startClient({ kind, sshConfig }).visitAll(['n01', 'n02', 'n01', 'n02']);
      expect(visits).toEqual(['admin@n01', 'admin@n02', 'admin@n01', 'admin@n02']);
      expect([jumps(/Accepted publickey for admin/), jumps(/Accepted publickey for viewer/)]).toEqual([1, 1]);
    });

    test("an Ansible inventory's jump hosts win over ssh_config, and its commands are not run", async () => {
      const [outer, inner] = [watchLogs(lab.node('outer')), watchLogs(lab.node('inner'))];
      const ran = `${lab.dir}/ran-${kind}`;
      const inventory = [
        `n01 ansible_ssh_common_args='-J outer,viewer@inner -o PermitLocalCommand=yes -o "LocalCommand=touch ${ran}"'`,
        `n02 ansible_ssh_extra_args='-o ProxyCommand="ssh -q -W %h:%p outer"'`,
        `small ansible_ssh_common_args='-o ProxyJump=none'`,
        `cbc ansible_port=${await reservePort()} ansible_ssh_common_args='-o "ProxyCommand=touch ${ran}"'`,
      ];
      const { hosts } = await readInventory(scratchFile(lab, inventory.join('\n')));
      const sshConfig = configWith(
        lab,
        'Host n01 small',
        'ProxyCommand false',
        'Host n02',
        'ProxyJump inner',
      );
      const { visit } = startClient({ kind, sshConfig });
      expect(await Promise.all(hosts.map((host) => visit(host.name, host)))).toEqual([
        'admin@n01',
        'admin@n02',
        'admin@small',
        expect.stringContaining('connection refused (the proxy in ansible_ssh_common_args is not used'),
      ]);
      expect([outer(/Accepted/), inner(/Accepted/), inner(/Accepted publickey for viewer/)]).toEqual([
        1, 1, 1,
      ]);
      expect(existsSync(ran)).toBe(false);
    });

    test('a connection knows the local address that it runs over, through a bastion too', async () => {
      const sshConfig = configWith(lab, 'Host n01', 'ProxyJump outer', 'Host outer', 'BindAddress 127.0.0.9');
      const { connect } = startClient({ kind, sshConfig });
      const connections = await Promise.all([connect('n01'), connect('n02')]);
      expect(connections.map(({ localAddress }) => localAddress)).toEqual(['127.0.0.9', '127.0.0.1']);
    });

    test('a bastion that is lost takes its nodes along, and is logged in to again', async () => {
      const { connect, visit } = startClient({
        kind,
        sshConfig: configWith(lab, 'Host n0?', 'ProxyJump outer'),
      });
      const connection = await connect('n02');
      await lab.node('outer').dropLinks();
      await connection.closed;
      await expect.poll(() => visit('n02'), { timeout: 30_000 }).toBe('admin@n02');
    });

    test('a failure names the bastion only if it is the bastion that failed', async () => {
      const port = await reservePort();
      const sshConfig = configWith(
        lab,
        'Host n01',
        `ProxyJump 127.0.0.1:${port}`,
        'Host n02',
        'ProxyJump outer',
      );
      const { visit } = startClient({ kind, sshConfig });
      expect(await visit('n01')).toBe('network: bastion 127.0.0.1: connection refused');
      expect(await visit('n02', { port })).toMatch(
        /^network: (connection refused|the bastion cannot reach the node)$/,
      );
    });

    test("a bastion's code is asked for once, and never replayed after the link is lost", async () => {
      const sshConfig = configWith(lab, 'Host n0?', 'ProxyJump guarded');
      const { connect, visit, visitAll, questions } = startClient({ kind, sshConfig }, () =>
        codes.splice(0, 1),
      );
      expect(await visitAll(['n01', 'n02'])).toEqual(['admin@n01', 'admin@n02']);
      expect(questions).toEqual([
        {
          kind: 'secret',
          title: 'Log in as admin on guarded',
          fields: [{ label: "One-time password (OATH) for `admin':", echo: false }],
        },
      ]);

      const connection = await connect('n02');
      await lab.node('guarded').dropLinks();
      await connection.closed;
      await expect.poll(() => visit('n02'), { timeout: 30_000 }).toBe('admin@n02');
      expect(questions).toHaveLength(2);
    });

    test('proxy commands are paced, so that a bastion with default MaxStartups drops none', async () => {
      const logged = watchLogs(lab.node('outer'));
      const proxy = `ProxyCommand ssh -F ${configWith(lab)} -W %h:%p outer`;
      const names = Array.from({ length: 18 }, (_, index) => ['n01', 'n02', 'inner'][index % 3]!);
      const sshConfig = configWith(lab, 'Host n0? inner', proxy);
      const visits = await startClient({ kind, sshConfig }).visitAll(names);
      expect(visits).toEqual(names.map((name) => `admin@${name}`));
      expect([logged(/Accepted/), logged(/MaxStartups/)]).toEqual([18, 0]);
    });
  });

  test('many logins to one server stay under its default MaxStartups', async () => {
    const logged = watchLogs(lab.node('n02'));
    const visits = await startClient({ kind: 'auto', sshConfig: configWith(lab) }).visitAll(
      Array(30).fill('n02'),
    );
    expect(new Set(visits)).toEqual(new Set(['admin@n02']));
    expect(logged(/MaxStartups/)).toBe(0);
  });

  test('hundreds of silent hosts ahead in the inventory do not delay a live one', async () => {
    const ports = await Promise.all(Array.from({ length: 200 }, () => startBrokenServer(() => {})));
    const { visit } = startClient({ kind: 'auto', sshConfig: configWith(lab, 'ConnectTimeout 600') });
    for (const port of ports) void visit('127.0.0.1', { port });
    expect(await visit('n02')).toBe('admin@n02');
  });

  test('a shell that sshd refuses for MaxSessions is asked for again', async () => {
    const connection = await startClient({ kind: 'ssh2', sshConfig: configWith(lab) }).connect('single');
    const results = await Promise.all([1, 2].map((n) => runScript(connection, `echo ${n}`)));
    expect(results.map(({ stdout }) => stdout)).toEqual(['1\n', '2\n']);
  });

  test('a hung node is noticed by keepalives', async () => {
    const sshConfig = configWith(lab, 'ServerAliveInterval 1');
    const connection = await startClient({ kind: 'ssh2', sshConfig }).connect('inner');
    await lab.node('inner').freeze();
    onTestFinished(() => lab.node('inner').thaw());
    expect(await connection.closed).toBe('the node stopped answering');
  });

  test('OpenSSH takes over where ssh2 has no algorithm in common', async () => {
    const sshConfig = configWith(lab, 'Ciphers +aes128-cbc');
    expect(await startClient({ kind: 'ssh2', sshConfig }).visit('cbc')).toMatch(/no matching .* cipher/);
    expect(await startClient({ kind: 'auto', sshConfig }).visit('cbc')).toBe('admin@cbc');
  });

  test("the user's ControlMaster is used without a login, and is left running", async () => {
    const sshConfig = configWith(lab, 'ControlMaster auto', `ControlPath ${lab.dir}/master-%n`);
    const master = spawn('ssh', ['-F', sshConfig, '-N', 'n02']);
    onTestFinished(() => void master.kill('SIGKILL'));
    await waitFor('the master', () => existsSync(`${lab.dir}/master-n02`));
    const logged = watchLogs(lab.node('n02'));

    const first = startClient({ kind: 'auto', sshConfig });
    expect(await first.visitAll(['n01', 'n02'])).toEqual(['admin@n01', 'admin@n02']);
    await first.transport.close();
    const connection = await startClient({ kind: 'auto', sshConfig }).connect('n02');
    expect((await runScript(connection, 'uname -n')).stdout).toBe('n02\n');
    expect(logged(/Accepted/)).toBe(0);

    // A busy ssh can miss a TERM, and then sleeps on.
    master.kill('SIGKILL');
    expect(await connection.closed).toBe('the ControlMaster ended');
  });

  test('no child or folder outlives a console that is ended with KILL', async () => {
    const outDir = 'node_modules/.cache/ssh-console';
    const entry = 'e2e/engine/testing/ssh-console.ts';
    await build({ configFile: false, logLevel: 'error', build: { ssr: entry, outDir } });
    const silent = await startBrokenServer(() => {});
    const sshConfig = configWith(
      lab,
      'Host n01\nProxyJump outer',
      `Host n02\nProxyCommand ssh -F ${configWith(lab)} -W %h:%p outer`,
      `Host inner\nPort ${silent}\nConnectTimeout 600`,
    );
    const tag = scratchFile(lab, '');
    const tagged = () =>
      readdirSync('/proc').flatMap((pid) => {
        try {
          const isTagged = readFileSync(`/proc/${pid}/environ`, 'utf8').includes(tag);
          return isTagged ? [readFileSync(`/proc/${pid}/comm`, 'utf8').trim()] : [];
        } catch {
          return [];
        }
      });
    const folders = () => readdirSync(lab.dir).filter((name) => name.startsWith('rackwarden-'));

    const env = { ...process.env, TAG: tag, TMPDIR: lab.dir };
    const child = spawn(process.execPath, [`${outDir}/ssh-console.js`, sshConfig], { env });
    onTestFinished(() => void child.kill('SIGKILL'));
    await Promise.race([once(child.stdout, 'data'), text(child.stderr).then((said) => expect.fail(said))]);
    expect(tagged()).toEqual(expect.arrayContaining(['ssh', 'sleep', 'askpass']));
    expect(folders()).not.toEqual([]);

    child.kill('SIGKILL');
    await expect.poll(tagged, { timeout: 30_000 }).toEqual([]);
    expect(folders()).toEqual([]);
  });
});

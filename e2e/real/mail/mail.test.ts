import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import type { Delivery } from '../../../shared/contract/notices';
import { type Lab, type LabNode, startLab, waitFor } from '../../lab';
import { builtCli, runToEnd } from '../../support/command-line';
import { describeReal } from '../support';
import { prepareExim } from './exim';

describeReal('notices through Exim', { lab: true, programs: ['/usr/sbin/exim4', 'openssl'] }, () => {
  let lab: Lab;
  let node: LabNode;
  let exim: Awaited<ReturnType<typeof prepareExim>>;
  let targets: string[];
  beforeAll(async () => {
    lab = await startLab({ nodes: [{}, { name: 'mail' }], login: 'root' });
    node = lab.node('n01');
    exim = await prepareExim(lab.node('mail'));
    const policy = stringify({
      scheduler: 'none',
      minAge: '0s',
      enforcement: {
        mode: 'enforce',
        rules: [{ name: 'polite', users: 'u2001', action: 'warn', deadline: '4s', mustReach: true }],
      },
      notify: {
        mail: { smtp: exim.url, from: 'HPC <hpc@lab.test>', domain: 'lab.test' },
        addresses: { u2003: 'second@lab.test' },
        admins: 'admins@lab.test',
        link: 'https://hpc.lab.test/{user}',
        gather: '0s',
        spacing: '0s',
      },
    });
    targets = ['-w', 'n01', '-F', lab.sshConfig, '--policy', lab.write('policy.yaml', policy)];
    await exim.start();
  });
  afterAll(() => lab.close());

  const env = () => ({ RACKWARDEN_HOME: join(lab.dir, 'home') });
  const run = (...args: string[]) => runToEnd([...builtCli, ...args], env());
  const mailWith = (mailbox: string, subject: string) =>
    waitFor(`"${subject}" for ${mailbox}`, () =>
      exim.mailFor(mailbox).find(({ headers }) => headers.subject?.includes(subject)),
    );

  function startService() {
    const [program, cli] = builtCli as [string, string];
    const child = spawn(program, [cli, 'watch', '--interval', '0.3', ...targets], {
      env: { ...process.env, ...env() },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    let log = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text: Buffer) => (log += text.toString()));
    return { child, says: (text: string) => waitFor(text, () => log.includes(text)) };
  }

  test('a test message and a limit arrive, and a mailbox that does not exist is reported', async () => {
    const cgroup = node.createCgroup('/user.slice/user-2002.slice');
    await node.daemon('exec sleep 600', { user: 'u2002', cgroup });
    const [sent, refused, demo, limited] = await Promise.all([
      run('notices', 'test', '--user', 'u2003', ...targets),
      run('notices', 'test', '--user', 'u2004', ...targets),
      run('notices', 'test', '--demo', '--demo-nodes', '2', ...targets.slice(-2)),
      run('limit', '--user', 'u2002', '--cpu', '20', '--for', '3s', '--yes', ...targets),
    ]);
    expect([sent.code, refused.code, limited.code]).toEqual([0, 1, 0]);
    expect(demo.stdout).toContain('admins@lab.test: simulated, and not sent');
    expect(refused.stdout).toMatch(/u2004@lab.test: not delivered .*550 no such mailbox/);
    expect((await mailWith('second', 'A test message')).headers.from).toBe('HPC <hpc@lab.test>');
    await mailWith('u2002', 'u2002 is limited to 20% CPU on n01');
    await mailWith('u2002', 'has ended');
  });

  test('a password goes over TLS, only to a server that is trusted, and is in no answer', async () => {
    const trusting = { NODE_EXTRA_CA_CERTS: lab.write('mail.pem', exim.certificate) };
    const attempt = async (name: string, password: string, trust: object) => {
      const mail = { smtp: exim.tlsUrl(password), from: 'hpc@lab.test', domain: 'lab.test' };
      const policy = lab.write(`${name}.yaml`, stringify({ scheduler: 'none', notify: { mail } }));
      const command = ['notices', 'test', '--user', 'second', ...targets.slice(0, -1), policy];
      const { stdout, stderr } = await runToEnd([...builtCli, ...command], {
        RACKWARDEN_HOME: join(lab.dir, name),
        ...trust,
      });
      return stdout + stderr;
    };
    const answers = await Promise.all([
      attempt('right', 'right%2Fword', trusting),
      attempt('wrong', 'wrong%2Fword', trusting),
      attempt('untrusted', 'right%2Fword', {}),
    ]);
    expect(answers).toEqual(
      ['accepted by the server', 'refused the login with 535', 'self-signed certificate'].map((text) =>
        expect.stringContaining(text),
      ),
    );
    expect(answers.join()).not.toContain('word');
  });

  test('one reap does not hang on a stuck server, and says that the owner has yet to hear', async () => {
    await exim.signal('STOP');
    const { code, stderr } = await run('reap', '--user', 'u2002', '--yes', ...targets);
    expect([code, stderr]).toEqual([0, expect.stringContaining('u2002@lab.test: still waiting')]);
    await exim.signal('KILL');
  });

  test('what waited for the server arrives once after the service was killed, and only then does a rule end anything', async () => {
    const pid = await node.daemon(`exec -a "$(printf 'tr\\xc3\\xa4in\\nBcc: admins@lab.test')" sleep 600`, {
      user: 'u2001',
    });
    const first = startService();
    await first.says('Notices by mail are waiting');
    await first.says('1 spared');
    first.child.kill('SIGKILL');
    await once(first.child, 'close');
    expect(node.isAlive(pid)).toBe(true);

    await exim.start();
    startService();
    await mailWith('admins', 'Daily digest');
    await mailWith('u2002', '1 process of u2002 on n01 was ended');
    await mailWith('u2001', '1 process of u2001 on n01 will be ended');
    const { body, headers } = await mailWith('u2001', '1 process of u2001 on n01 was ended');
    expect(node.isAlive(pid)).toBe(false);
    for (const part of [
      `${pid} (träin`,
      'Why: ',
      'the rule "polite"',
      'as a job',
      'https://hpc.lab.test/u2001',
    ])
      expect(body).toContain(part);
    expect(headers).toMatchObject({ 'content-type': 'text/plain; charset=utf-8', to: 'u2001@lab.test' });
    expect([exim.mailFor('admins').length, exim.mailFor('u2002').length]).toEqual([1, 3]);

    const [why, list] = await Promise.all([
      run('why', '--user', 'u2001', '--pid', String(pid)),
      run('notices', '--json', ...targets),
    ]);
    expect(why.stdout).toMatch(
      /ended: träin.*"reaped" by mail to u2001@lab.test: accepted.*left alone.*must reach/s,
    );
    const { notices } = JSON.parse(list.stdout) as { notices: Delivery[] };
    expect(notices.filter(({ state }) => state !== 'sent')).toMatchObject([{ kind: 'test', user: 'u2004' }]);
  });
});

import { parse } from 'csv-parse/sync';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { reservePort, startLab, type Lab } from '../lab';
import { describeLab } from '../lab/vitest';
import { builtCli, openTerminal, runToEnd } from '../support/command-line';

const POLICY = 'scheduler: none\nminAge: 0s\nreservations:\n  - { user: u2002, hosts: "n[01-03]" }';
const PASSWORD = 'lab-only-phrase';

describeLab('the command line, on real nodes', () => {
  let lab: Lab;
  let env: Record<string, string>;
  let policy: string;
  let deadNode: string;
  let reserved: number;
  let marked: number;

  const on = (hosts: string) => ['-w', hosts, '-F', lab.sshConfig, '--policy', policy];
  const rackwarden = (...args: string[]) => runToEnd([...builtCli, ...args], env);
  const json = async (...args: string[]) => {
    const { code, stdout, stderr } = await rackwarden(...args, '--json');
    expect(stdout, stderr).not.toBe('');
    return { code, stderr, ...JSON.parse(stdout) };
  };
  const terminalWith = (args: string[], columns?: number) => {
    const terminal = openTerminal([...builtCli, ...args], env, columns);
    onTestFinished(() => terminal.close());
    return terminal;
  };
  const plant = (user: string) => lab.node('n03').daemon('exec sleep 7003', { user });
  const isAlive = (pid: number) => lab.node('n03').isAlive(pid);

  // n01 is clear and n02 has a rogue, throughout. Reaping happens on n03.
  beforeAll(async () => {
    lab = await startLab({
      nodes: [
        {
          users: [{ name: 'ops', uid: 1600, password: PASSWORD }],
          sshdConfig: ['PasswordAuthentication yes'],
        },
        {},
        {},
      ],
    });
    env = { RACKWARDEN_HOME: join(lab.dir, 'home') };
    deadNode = `127.0.0.1:${await reservePort()}`;
    policy = lab.write('policy.yaml', POLICY);
    reserved = await lab.node('n02').daemon('exec sleep 7001', { user: 'u2002' });
    marked = await lab
      .node('n02')
      .daemon(String.raw`exec -a $'=1+1\e[2J\xe2\x80\xae'"$(printf %0200d 0)" sleep 7002`, { user: 'u2001' });
  });
  afterAll(() => lab.close());

  it.concurrent('scan exits with 0 when all is clear, and states its coverage', async () => {
    expect(await rackwarden('scan', ...on('n01'))).toEqual({
      code: 0,
      stdout: 'No rogues on 1 of 1 node; processes of admin are exempt\n',
      stderr: '',
    });
  });

  it.concurrent('scan exits with 1 for a rogue although a node is down, and gives JSON to the contract', async () => {
    const { code, schema, nodes, stderr } = await json('scan', ...on(`n02,${deadNode}`));
    expect([code, schema, stderr]).toEqual([1, 1, expect.stringContaining('127.0.0.1: offline')]);
    expect(nodes).toMatchObject([
      { name: 'n02', state: 'live', error: null, containers: expect.any(Array) },
      { name: '127.0.0.1', state: 'offline', error: expect.stringMatching(/refused/i), processes: [] },
    ]);
    expect(nodes[0].processes).toMatchObject([
      {
        id: expect.stringMatching(new RegExp(`^n02:[\\w-]+:${marked}:\\d+$`)),
        pid: marked,
        ppid: 1,
        uid: 2001,
        user: 'u2001',
        args: expect.stringContaining('=1+1\u001b[2J\u202e0'),
        verdict: 'rogue',
        reason: 'no-allocation',
        explanation: expect.stringContaining('u2001'),
        container: null,
        cpuPercent: 0,
        rssBytes: expect.any(Number),
      },
    ]);
  });

  it.concurrent('scan exits with 3 for a node that is down, an unknown process or a head with no scheduler', async () => {
    const [down, unknown, headless] = await Promise.all([
      rackwarden('scan', ...on(`n01,${deadNode}`)),
      rackwarden('scan', '-w', 'n02', '-F', lab.sshConfig, '--policy', lab.write('auto.yaml', 'minAge: 0s')),
      rackwarden('scan', '--head', 'n01', '-F', lab.sshConfig),
    ]);
    expect(down).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('No rogues on 1 of 2 nodes; 1 offline'),
    });
    expect(unknown).toMatchObject({ code: 3, stdout: expect.stringContaining('Unknown (no-scheduler)') });
    expect(headless).toMatchObject({ code: 3, stderr: expect.stringContaining('no scheduler on n01') });
  });

  it("keeps a node's text as text in CSV and on a terminal, and lists more with --all and --where", async () => {
    const terminal = terminalWith(['scan', ...on('n02')], 100);
    const [all, found] = await Promise.all([
      rackwarden('scan', ...on('n02'), '--all', '--csv', '--transport', 'openssh'),
      json('scan', ...on('n02'), '--where', 'verdict:reserved sleep'),
    ]);
    const rows = parse<Record<string, string>>(all.stdout, { columns: true });
    expect(rows[0]).toMatchObject({ node: 'n02', pid: '1', verdict: 'system' });
    expect(rows.find(({ pid }) => pid === String(marked))?.args).toContain(String.raw`'=1+1\u001b[2J\u202e0`);
    expect(found.nodes[0].processes).toMatchObject([{ pid: reserved }]);
    expect(await terminal.shows('exit 1')).toMatch(
      /^NODE .*\nn02 .* =1\+1\\u001b\[2J\\u202e0+…\n\n1 rogue process on 1 of 1 node/m,
    );
  });

  it('reap plans, ends one user’s rogue once, and leaves it in the audit log', async () => {
    const [rogue, other] = [await plant('u2001'), await plant('u2002')];
    const reap = ['reap', ...on('n03'), '--user', 'u2001'];
    const [plan, readOnly] = await Promise.all([
      json(...reap, '--dry-run'),
      rackwarden(...reap, '--yes', '--read-only'),
    ]);
    expect(plan).toMatchObject({ code: 0, results: [{ pid: rogue, outcome: 'planned' }] });
    expect(readOnly).toMatchObject({ code: 2, stderr: expect.stringContaining('read-only') });
    expect(isAlive(rogue)).toBe(true);

    const results = [{ id: plan.results[0].id, outcome: 'gone' }];
    expect(await json(...reap, '--yes', '--request-id', 'r1')).toMatchObject({ code: 0, schema: 1, results });
    const later = await plant('u2001');
    expect(await json(...reap, '--yes', '--request-id', 'r1')).toMatchObject({ repeated: true, results });
    expect([rogue, other, later].map(isAlive)).toEqual([false, true, true]);

    const [{ entries }, csv] = await Promise.all([
      json('audit', '--request-id', 'r1'),
      rackwarden('audit', '--csv', '--outcome', 'gone', '--since', '1h'),
    ]);
    expect(entries).toMatchObject([
      { event: 'intent', action: 'TERM', processId: results[0]!.id },
      { outcome: 'gone' },
    ]);
    expect(parse(csv.stdout, { columns: true })).toMatchObject([{ pid: String(rogue), user: 'u2001' }]);
  });

  it('reap spares what is not rogue, unless overridden', async () => {
    const pid = await plant('u2002');
    const { nodes } = await json('scan', ...on('n03'), '--where', `pid:${pid}`);
    const reap = ['reap', ...on('n03'), '--id', nodes[0].processes[0].id, '--yes', '--signal', 'sigstop'];
    expect(await json(...reap)).toMatchObject({ code: 1, results: [{ outcome: 'spared' }] });
    expect(await json(...reap, '--override')).toMatchObject({ code: 0, results: [{ outcome: 'applied' }] });
    expect(lab.node('n03').process(pid)?.state).toBe('T');
  });

  it('reap warns first, and waits for the outcome', async () => {
    const pid = await plant('u2004');
    expect(await json('reap', ...on('n03'), '--where', 'user:u2004', '--warn', '1s', '--yes')).toMatchObject({
      stderr: expect.stringContaining('the owners are warned'),
      results: [{ pid, outcome: 'gone' }],
    });
  });

  it('reap asks on a terminal, and takes only what it listed', async () => {
    const listed = await plant('u2003');
    const [declined, agreed] = [0, 1].map(() => terminalWith(['reap', ...on('n03'), '--user', 'u2003']));
    await Promise.all(
      [declined!, agreed!].map((terminal) => terminal.shows('Really end 1 process on 1 node')),
    );
    declined!.type('\r');
    await declined!.shows('nothing was signalled\nexit 1');
    expect(isAlive(listed)).toBe(true);
    const unlisted = await plant('u2003');
    agreed!.type('y\r');
    await agreed!.shows('1 gone\nexit 0');
    expect([listed, unlisted].map(isAlive)).toEqual([false, true]);
  });

  it('asks for a host key and a password on a terminal, and says what is missing without one', async () => {
    const settings = `Host n01\n  User ops\n  PubkeyAuthentication no\n  UserKnownHostsFile ${lab.write('no_keys', '')}`;
    const scan = [
      'scan',
      '-w',
      'n01',
      '-F',
      lab.write('stranger', `${settings}\n${readFileSync(lab.sshConfig, 'utf8')}`),
    ];
    expect(await rackwarden(...scan)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('no terminal to review 1 unknown host key'),
    });
    const terminal = terminalWith(scan);
    expect(await terminal.shows('Trust 1 host key?')).toContain('SHA256:');
    terminal.type('yes\r');
    await terminal.shows('assword:');
    terminal.type(`${PASSWORD}\r`);
    expect(await terminal.shows('exit 0')).not.toContain(PASSWORD);
  });

  it('report gives what a watch recorded', async () => {
    const watch = terminalWith(['watch', ...on('n02'), '--interval', '0.5']);
    const users = async () => (await json('report', '--since', '1h')).reports[0]?.users;
    await watch.shows('u2001');
    await expect.poll(users, { interval: 1000 }).toMatchObject([{ user: 'u2001', rogues: 1, nodes: 1 }]);
    expect((await rackwarden('report', '-w', 'n02')).stdout).toMatch(
      /^n02, .*\n1 rogue held [^]*\nu2001 +1 /,
    );
  });

  it('doctor folds like findings and gives the fix', async () => {
    const { code, stdout } = await rackwarden(
      'doctor',
      '-w',
      `n[01-03],${deadNode}`,
      '-F',
      lab.sshConfigFor('viewer'),
      '--policy',
      policy,
    );
    expect(stdout).toMatch(/warning +Right to signal, n\[01-03\]: .*\n +Fix: /);
    expect(stdout).toContain('4 nodes: 0 ok, 3 with warnings, 1 failed');
    expect(code).toBe(3);
  });
});

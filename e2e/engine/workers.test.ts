import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Database } from '../../main/base/sqlite/connection';
import type { Thread } from '../../main/base/threads';
import { createEngine } from '../../main/engine/engine';
import { historyPath } from '../../main/report/history/store/history-file';
import { type Lab, startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { configWith, keylessConfig, watchLogs } from './testing/ssh-site';
import { inWorkers } from './testing/workers';

describeLab('shards in worker threads', () => {
  let lab: Lab;
  beforeAll(async () => {
    const node = { sshdConfig: ['PasswordAuthentication yes'] };
    lab = await startLab({
      users: [{ name: 'admin', uid: 1500, password: 'right' }],
      nodes: [node, node, node],
    });
  });
  afterAll(() => lab.close());

  /** With a shard for each node. */
  async function open({
    sshConfig = lab.sshConfig,
    hosts = 'n[01-03]',
    answer = '',
    transport = 'auto',
  } = {}) {
    const [threads, questions]: [Thread[], unknown[]] = [[], []];
    const home = join(lab.dir, crypto.randomUUID());
    const { workerFile, shardThreads } = inWorkers(3);
    const engine = createEngine({
      home,
      workerFile,
      lifetime: 'standing',
      ask: async (question) => (questions.push(question), [answer]),
      shardThreads: (usual) => ({
        ...shardThreads!(usual),
        start: (inWorker) => threads[threads.push(usual.start(inWorker)) - 1]!,
      }),
    });
    onTestFinished(() => engine.close());
    const policyFile = lab.write('policy.yaml', 'scheduler: none\nminAge: 0s\n');
    const { fleet, cluster } = (await engine.open({
      targets: { kind: 'hosts', list: hosts },
      sshConfig,
      transport,
      policyFile,
      intervalSeconds: 0.2,
    }))!;
    await fleet.settle();
    const states = () => [...fleet.nodes.values()].map(({ state }) => state);
    return { engine, fleet, threads, questions, states, home, history: historyPath(home, cluster.id) };
  }

  test.each(['ssh2', 'openssh'])(
    'a thread that is ended leaves no collector behind, and another reaps: %s',
    async (transport) => {
      const node = lab.node('n02');
      const pid = await node.daemon('exec sleep 9001', { user: 'u2001' });
      const collectors = () =>
        node
          .processes()
          .filter(({ args }) => args === 'sh -s')
          .map((shell) => shell.pid);
      const { engine, fleet, threads, states } = await open({
        transport,
        sshConfig: lab.sshConfigFor('root'),
      });
      const before = collectors();
      const seen: string[] = [];
      fleet.events.on('state', ({ host, state }) => seen.push(`${host.name} ${state}`));
      await threads[1]!.stop();
      await waitFor('n02 to be back', () => seen.length === 2);
      expect([seen, states()]).toEqual([
        ['n02 stale', 'n02 live'],
        ['live', 'live', 'live'],
      ]);
      await expect.poll(() => collectors().filter((shell) => before.includes(shell))).toEqual([]);
      await fleet.settle();
      const reply = await engine.call('reap.run', { requestId: 'r', selection: { kind: 'rogues' } });
      expect(reply).toMatchObject({ value: { results: [{ pid, outcome: 'gone' }] } });
    },
  );

  test('a password is asked for once, and a wrong one is tried once in all', async () => {
    const right = await open({ sshConfig: keylessConfig(lab), answer: 'right' });
    expect([right.states(), right.questions.length]).toEqual([['live', 'live', 'live'], 1]);
    const logged = watchLogs(...lab.nodes);
    const wrong = await open({ sshConfig: keylessConfig(lab), answer: 'wrong' });
    expect([wrong.states(), wrong.questions.length, logged(/Failed password/)]).toEqual([
      ['offline', 'offline', 'offline'],
      1,
      1,
    ]);
  });

  test('a bastion gets one login', async () => {
    const logged = watchLogs(lab.node('n01'));
    const { states } = await open({
      hosts: 'n[02-03]',
      sshConfig: configWith(lab, 'Host n02 n03\nProxyJump n01'),
    });
    expect([states(), logged(/Accepted publickey/)]).toEqual([['live', 'live'], 1]);
  });

  test('frames and replies go on while a write to the history waits for a lock', async () => {
    const { engine, fleet, history } = await open();
    await engine.call('history.status', {});
    const holder = new Database(history);
    onTestFinished(() => holder.close());
    holder.exec('BEGIN IMMEDIATE');
    const order: string[] = [];
    const writing = engine
      .call('history.configure', { retentionDays: 3, maxBytes: 2 ** 30 })
      .then(() => order.push('history'));
    await fleet.nodes.get('n01')!.refresh();
    await engine.call('fleet.summary', {});
    order.push('frame and reply');
    holder.exec('ROLLBACK');
    await writing;
    expect(order).toEqual(['frame and reply', 'history']);
  });

  test('they go on too while a reap waits for a lock on the audit log, and no signal is sent meanwhile', async () => {
    const { engine, fleet, home } = await open({ sshConfig: lab.sshConfigFor('root') });
    const selection = { kind: 'rogues' } as const;
    await engine.call('reap.run', { requestId: 'makes-the-log', selection });
    const node = lab.node('n02');
    const pid = await node.daemon('exec sleep 9002', { user: 'u2001' });
    await waitFor('the rogue', () => fleet.nodes.get('n02')!.rogues.some((rogue) => rogue.pid === pid));
    const holder = new Database(join(home, 'audit.db'));
    onTestFinished(() => holder.close());
    holder.exec('BEGIN IMMEDIATE');
    const reaping = engine.call('reap.run', { requestId: 'waits', selection });
    await fleet.nodes.get('n02')!.refresh();
    expect(await engine.call('rogues.trees', {})).toMatchObject({ value: { total: 1 } });
    expect(node.isAlive(pid)).toBe(true);
    holder.exec('ROLLBACK');
    expect(await reaping).toMatchObject({ value: { results: [{ pid, outcome: 'gone' }] } });
  });
});

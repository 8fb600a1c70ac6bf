import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readWaste } from '../../main/report/history/read-waste';
import type { Holdings } from '../../shared/node';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { SHORT_LIVED_NAME } from '../../shared/short-lived';
import { type Lab, type LabNode, startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { clearUsers, startOperator } from './testing/operator';
import { watchLab } from './testing/watch-lab';

const BURN = `awk 'BEGIN { for (i = 0; i < 300000; i++); }'`;
const MAKEFILE = String.raw`all: $(shell seq 9999)\n$(shell seq 9999):\n\t@${BURN}\n`;
const WORK = {
  u2001: `exec awk 'BEGIN { while (1); }'`,
  u2002: `while :; do ${BURN}; done`,
  u2003: `printf '${MAKEFILE.replaceAll("'", '"')}' >/tmp/Makefile; exec make -j3 -f /tmp/Makefile`,
  // Each link is an orphan, and is gone within a sample.
  u2004: `exec perl -e 'while (1) { $n++ for 1 .. 300000; exit if fork }'`,
};
const USERS = Object.keys(WORK) as (keyof typeof WORK)[];

describeLab('use that no old process shows', () => {
  let lab: Lab;
  let node: LabNode;
  beforeAll(async () => {
    lab = await startLab();
    node = lab.node('n01');
  });
  afterEach(() => clearUsers(node));
  afterAll(() => lab?.close());

  const sliceOf = (user: string) =>
    node.createCgroup(`/user.slice/user-${user.slice(1)}.slice`, { cpuCores: 0.2 });

  test("the inbox, Users, rules and the report are within 10% of the kernel's counters", async () => {
    const slices = new Map(USERS.map((user) => [user, sliceOf(user)]));
    const rules = [
      { name: 'too much', cpuPercent: 45, action: 'notify' },
      { name: 'busy', cpuPercent: 10, action: 'notify' },
    ];
    const operator = await startOperator(lab, {
      policy: { minAge: '2s', enforcement: { rules } },
      intervalSeconds: 0.5,
    });
    const { call, fleet, events, close, home } = operator;
    for (const user of USERS) await node.daemon(WORK[user], { user, cgroup: slices.get(user) });

    // Each user's sums run from the first frame that shows a rogue of theirs.
    const sums = USERS.map((user) => ({ user, counter: 0, kernel: 0, inbox: 0, users: 0 }));
    const uptime = () => fleet.nodes.get('n01')!.snapshot!.uptimeSeconds;
    for (let at = uptime(); sums.some(({ kernel }) => kernel < 2);) {
      await waitFor('a frame', () => uptime() > at + 0.35);
      const seconds = uptime() - at;
      at += seconds;
      const counters = USERS.map((user) => slices.get(user)!.cpuSeconds());
      const [inbox, users] = await Promise.all([call('rogues.inbox', {}), call('dashboard.users', {})]);
      for (const [index, sum] of sums.entries()) {
        const secondsIn = (rows: { user: string; holdings: Holdings }[]) =>
          rows.reduce(
            (all, { user, holdings }) =>
              all + (user === sum.user ? (seconds * holdings.cpuPercent) / 100 : 0),
            0,
          );
        if (inbox.rows.some(({ user }) => user === sum.user)) {
          sum.kernel += counters[index]! - sum.counter;
          sum.inbox += secondsIn(inbox.rows);
          sum.users += secondsIn(users);
        }
        sum.counter = counters[index]!;
      }
    }
    const chain = (await call('rogues.inbox', { query: 'user:u2004' })).rows;
    const { results } = await operator.reap(chain[0]!.top.ids, { override: true });
    const ends = USERS.map((user) => slices.get(user)!.cpuSeconds());
    await close();
    const [file] = readdirSync(join(home, 'history'));
    const report = readWaste(home, basename(file!, '.db'), 0, Date.now() + 60_000).users;

    const ratios = sums.flatMap(({ user, counter, kernel, inbox, users }, index) => [
      [`${user} inbox`, inbox / kernel] as const,
      [`${user} Users`, users / kernel] as const,
      [
        `${user} report`,
        (3600 * report.find((row) => row.user === user)!.coreHours) / (kernel + ends[index]! - counter),
      ] as const,
    ]);
    expect(ratios.filter(([, ratio]) => Math.abs(ratio - 1) > 0.1)).toEqual([]);
    const notices = events.filter(({ event }) => event === 'notice');
    expect(notices.map(({ rule, processes }) => `${rule} ${processes![0]!.user}`).sort()).toEqual(
      USERS.map((user) => `busy ${user}`),
    );
    expect(chain).toMatchObject([{ command: SHORT_LIVED_NAME, top: { heldBack: { kind: 'caution' } } }]);
    expect(results).toMatchObject([{ outcome: 'spared' }]);
  });

  test("work whose processes each end before minAge is reported as its owner's", async () => {
    const { call } = await startOperator(lab, { policy: { minAge: '4s' } });
    const worker = `setpriv --reuid=u2005 --regid=u2005 --clear-groups timeout 1 awk 'BEGIN { while (1); }'`;
    const loop = await node.daemon(`while :; do ${worker}; done`, {
      cgroup: node.createCgroup('/system.slice/cron.service', { cpuCores: 0.3 }),
    });
    onTestFinished(() => node.run(`kill -KILL ${loop}`).then(() => {}));
    await expect
      .poll(
        async () =>
          (await call('rogues.inbox', {})).rows.map(({ user, command, holdings }) => [
            user,
            command,
            holdings.cpuPercent > 0,
          ]),
        { timeout: 60_000 },
      )
      .toEqual([['u2005', SHORT_LIVED_NAME, true]]);
  });

  test('no name, loop or service takes a user out of a login limit', async () => {
    const { call } = await startOperator(lab, {
      policy: { minAge: '1s', loginNodes: { hosts: 'n01', cpuPercent: 5, memory: '100M', for: '1s' } },
      intervalSeconds: 0.5,
    });
    await node.daemon(`exec -a bash mawk 'BEGIN { while (1); }'`, {
      user: 'u2001',
      cgroup: sliceOf('u2001'),
    });
    await node.daemon(WORK.u2002, { user: 'u2002', cgroup: sliceOf('u2002') });
    await node.daemon(`exec perl -e 'vec($held, 200 << 20, 8) = 1; sleep'`, {
      user: 'u2003',
      cgroup: node.createCgroup('/system.slice/jupyterhub.service'),
    });
    await expect
      .poll(
        async () =>
          (await call('rogues.inbox', { sort: 'user' })).rows.map(
            ({ user, top }) => `${user} ${top.root.reason}`,
          ),
        { timeout: 60_000 },
      )
      .toEqual(['u2001 over-limit', 'u2002 over-limit', 'u2003 over-limit']);
  });

  test("pages that a user's workers share count once towards a login limit", async () => {
    const start = (user: string, script: string) =>
      node.daemon(`exec perl -e '${script}; open $done, ">/tmp/ready-$$"; sleep'`, {
        user,
        cgroup: sliceOf(user),
      });
    const holding = '$held = "x"; $held x= 40 << 20';
    await start('u2001', `${holding}; fork; fork`);
    await start('u2002', `fork; fork; ${holding}`);
    await waitFor('all eight', async () => Number(await node.run('ls /tmp | grep -c ^ready- || :')) === 8);
    const { call } = await startOperator(lab, {
      policy: { minAge: '1s', loginNodes: { hosts: 'n01', memory: '120M', for: '1s' } },
      intervalSeconds: 0.5,
    });
    await expect
      .poll(async () => (await call('rogues.inbox', {})).rows.map(({ user }) => user), { timeout: 60_000 })
      .toEqual(['u2002']);
    const users = await call('processes.users', { host: 'n01' });
    expect(users.find(({ user }) => user === 'u2001')?.holdings.rssBytes).toBeGreaterThan(160 << 20);
  });

  test('a quiet collector sees a sleeper turn busy, and an exempt program take other arguments', async () => {
    const script = (then: string) => `$SIG{USR1} = sub { ${then} }; sleep while 1`;
    const watched = await watchLab(lab, {
      policy: 'scheduler: none\nminAge: 0s\nexempt: { commands: ["/backup$/"] }',
    });
    onTestFinished(watched.close);
    const cgroup = sliceOf('u2001');
    const start = (command: string) => node.daemon(`exec ${command}`, { user: 'u2001', cgroup });
    const sleeper = await start(`perl -e '${script('1 while 1')}'`);
    const exempt = await start(`perl -e '${script('exec "perl", "-e", "sleep"')}' backup`);
    await watched.rogue('n01', sleeper);
    const frame = () => watched.node('n01').snapshot!.frame;
    const asleepAt = frame() + 15;
    await waitFor('both to count as sleepers', () => frame() > asleepAt);
    expect(watched.viewOf('n01', exempt)?.verdict).toBe('exempt');

    await node.run(`kill -USR1 ${sleeper}`);
    await waitFor('it to be seen at work', () => (watched.viewOf('n01', sleeper)?.cpuPercent ?? 0) > 5);

    await node.run(`kill -USR1 ${exempt}`);
    await waitFor('the new arguments to be judged', () => watched.viewOf('n01', exempt)?.verdict === 'rogue');
  });
});

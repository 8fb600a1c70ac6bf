import { beforeEach, expect, test, vi } from 'vitest';
import { whyLines } from '../../../shared/notices';
import {
  enforcing,
  type FakeSite,
  startFakeSite,
  startScript,
  startSleeper,
} from '../../engine/testing/fake-site';
import { pass } from '../../engine/testing/fake-time';
import { AuditLog } from '../audit/audit-log';
import { DeliveryError } from './channels';
import { lastTimeOfDay } from './digest';
import { sendMail } from './send-mail';

vi.mock('./send-mail');

const mail = { smtp: 'smtp://127.0.0.1:25', from: 'hpc@example.org', domain: 'example.org' };
const notify = { mail, gather: '5s', spacing: '1m', link: 'https://hpc.example.org/{user}' };
const DOWN = new DeliveryError('connect ECONNREFUSED', 'channel');

let server: { fault: DeliveryError | 'hangs' | null; tries: number[]; got: Parameters<typeof sendMail>[1][] };
let site: FakeSite;
const subjects = () =>
  server.got.map(({ to, subject }) => `${to.join()}: ${subject.replace(/^\[.*?\] /, '')}`);

beforeEach(() => {
  site = startFakeSite();
  server = { fault: null, tries: [], got: [] };
  vi.mocked(sendMail).mockImplementation(async (_settings, letter) => {
    server.tries.push(Date.now());
    if (server.fault === 'hangs') await new Promise(() => {});
    if (server.fault instanceof DeliveryError) throw server.fault;
    server.got.push(letter);
    return [];
  });
});

test('an owner gets one warning and one report for all their processes, and the story has both', async () => {
  site.writePolicy({ notify, ...enforcing({ action: 'warn', deadline: '30s' }) });
  const { shell } = startScript(site.n01, 'u2001');
  startSleeper(site.n02, 'u2001');
  startSleeper(site.n02, 'u2002');
  const service = await site.serve();
  await pass(50);
  expect(subjects().toSorted()).toEqual([
    'u2001@example.org: 3 processes of u2001 on n[01-02] were ended',
    'u2001@example.org: 3 processes of u2001 on n[01-02] will be ended',
    'u2002@example.org: 1 process of u2002 on n02 was ended',
    'u2002@example.org: 1 process of u2002 on n02 will be ended',
  ]);
  for (const { body } of server.got.filter(({ to }) => to[0] === 'u2001@example.org'))
    for (const part of [`${shell.pid} (bash run.sh)`, 'Why: ', 'the rule "all"', 'as a job', '.org/u2001'])
      expect(body).toContain(part);

  const why = await service.call('why.user', { user: 'u2001', pid: shell.pid });
  const story = why.stories.find(({ host }) => host === 'n01');
  expect(story).toMatchObject({
    operator: 'policy:all',
    processCount: 2,
    steps: [/2 processes: warned/, /sending TERM/, /2 processes: ended/].map((text) => ({
      text: expect.stringMatching(text),
    })),
    notices: [
      { kind: 'warning', state: 'sent', to: 'u2001@example.org' },
      { kind: 'reaped', state: 'sent' },
    ],
  });
  expect(whyLines(why, {}).join('\n')).not.toContain('u2002');
  expect((await service.call('why.user', { user: 'u2001', pid: 1 })).stories).toEqual([]);
  expect((await service.call('why.user', { user: 'u2001', since: Date.now() })).stories).toEqual([]);
});

test('later reaps of one user wait for the spacing, and then come as one message', async () => {
  site.writePolicy({ notify });
  const service = await site.serve();
  for (let round = 0; round < 3; round++) {
    startSleeper(site.n01, 'u2001');
    await pass(4);
    await service.reap();
    await pass(7);
  }
  expect(subjects()).toEqual(['u2001@example.org: 1 process of u2001 on n01 was ended']);
  await pass(40);
  expect(subjects().slice(1)).toEqual(['u2001@example.org: 2 processes of u2001 on n01 were ended']);
});

test('a dead server is tried ever more seldom, and what waits goes once after a restart', async () => {
  site.writePolicy({ notify });
  server.fault = DOWN;
  startSleeper(site.n01, 'u2001');
  const first = await site.serve();
  await first.reap();
  await pass(45);
  expect(server.tries.slice(1).map((at, index) => (at - server.tries[index]!) / 1000)).toEqual([5, 10, 20]);
  expect(first.notices).toContain('Notices by mail are waiting: connect ECONNREFUSED');
  await first.close();

  server.fault = null;
  const [second] = [await site.serve(), await site.serve()];
  await pass(45);
  expect(subjects()).toEqual(['u2001@example.org: 1 process of u2001 on n01 was ended']);
  expect((await second.call('notices.list', {})).rows).toMatchObject([
    { state: 'sent', attempts: 5, detail: null },
  ]);
});

test('a refused message is given up without holding up others, and goes to the mended address on a retry', async () => {
  site.writePolicy({
    notify: { ...notify, mail: { ...mail, domain: undefined }, addresses: { u2002: 'b@example.org' } },
  });
  startSleeper(site.n01, 'u2001');
  startSleeper(site.n01, 'u2002');
  const service = await site.serve();
  await service.reap();
  await pass(8);
  expect(server.got.map(({ to }) => to)).toEqual([['b@example.org']]);
  expect((await service.call('notices.list', { user: 'u2001' })).rows).toMatchObject([
    { state: 'failed', detail: 'u2001 has no address; add one to notify.addresses' },
  ]);
  expect((await service.call('notices.preview', { kind: 'digest' })).body).toContain(
    '1 notice did not get through',
  );
  await site.setPolicy({ notify });
  expect(await service.call('notices.retry', {})).toMatchObject([{ state: 'sent', to: 'u2001@example.org' }]);
  expect(await service.call('notices.retry', {})).toEqual([]);
});

test('a message is given up after three days', async () => {
  site.writePolicy({ notify });
  server.fault = DOWN;
  startSleeper(site.n01, 'u2001');
  await site.command({ ...site.targets, policyFile: site.policyFile }, (command) => command.reap());
  vi.setSystemTime(Date.now() + 3 * 86_400_000);
  const service = await site.serve();
  await pass(2);
  expect((await service.call('notices.list', {})).rows).toMatchObject([{ state: 'failed', attempts: 2 }]);
});

test('one command tells the owner itself, waits 5 s for a hung server, and leaves the rest to the service', async () => {
  site.writePolicy({ notify });
  const request = { ...site.hosts('n01'), policyFile: site.policyFile };
  startSleeper(site.n01, 'u2001');
  await site.command(request, (command) => command.reap());
  expect(subjects()).toHaveLength(1);

  server.fault = 'hangs';
  startSleeper(site.n01, 'u2002');
  const command = await site.open(request);
  await command.reap();
  const reapedAt = Date.now();
  await command.close();
  expect(Date.now() - reapedAt).toBeLessThan(6000);
  expect(command.notices.join()).toContain('u2002 by mail to u2002@example.org: still waiting');

  server.fault = null;
  await pass(6);
  await site.command(request, (other) => other.call('notices.test', { user: 'u2003' }));
  expect(subjects().slice(1)).toEqual(['u2003@example.org: A test message from Rackwarden']);
  const service = await site.serve();
  await pass(2);
  expect(subjects().slice(2)).toEqual(['u2002@example.org: 1 process of u2002 on n01 was ended']);
  expect((await service.call('why.user', { user: 'u2002' })).stories).toHaveLength(1);
});

test('a reap that was cut short is told of once its outcome is known', async () => {
  site.writePolicy({ notify });
  const { pid } = startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  const audit = new AuditLog(site.home);
  const heading = { operator: 'ann', cluster: service.cluster.name };
  const subject = {
    host: 'n01',
    user: 'u2001',
    pid: pid + 1,
    args: 'serve --token=hunter22',
    processId: `n01:${site.n01.kernel.bootId}:${pid + 1}:1`,
  };
  audit.begin({
    id: 'cut',
    clusterId: service.cluster.id,
    operator: 'ann',
    action: 'terminate',
    deadline: null,
  });
  audit.append([
    { ...heading, ...subject, at: Date.now(), requestId: 'cut', event: 'intent', action: 'TERM' },
  ]);
  audit.close();
  await pass(12);
  expect(subjects()).toEqual(['u2001@example.org: 1 process of u2001 on n01 was ended']);
  const told = JSON.stringify([server.got, await service.call('why.user', { user: 'u2001' })]);
  expect(told.match(/--token=/g)).toHaveLength(2);
  expect(told).not.toContain('hunter22');
});

test('nobody hears of shadow mode, of a silent rule, or of a process that was spared', async () => {
  const rules = [
    { users: 'u2001', action: 'notify' },
    { action: 'reap', silent: true },
  ];
  site.writePolicy({ notify, ...enforcing({}, { mode: 'shadow', rules }) });
  startSleeper(site.n01, 'u2001');
  startSleeper(site.n01, 'u2002');
  const service = await site.serve();
  await pass(12);
  await site.setPolicy({ notify, ...enforcing({}, { rules }) });
  await service.call('rogues.snooze', { user: 'u2001', command: 'sleep', seconds: 600 });
  await service.reap({ selection: { kind: 'rogues', user: 'u2001' } });
  await pass(12);
  expect(await service.audit({ outcome: 'gone' })).toMatchObject([{ user: 'u2002' }]);
  expect(subjects()).toEqual([]);

  startScript(site.n02, 'u2001');
  await pass(12);
  expect(subjects()).toEqual(['u2001@example.org: A notice about the work of u2001 on n02']);
});

test.each([
  ['the server is down', { notify }, 100],
  ['the mail gets through only in the second half', { notify }, 17],
  ['the policy has no mail', {}, 100],
])('a rule that must reach the owner ends nothing if %s', async (_, policy, downSeconds) => {
  site.writePolicy({ ...policy, ...enforcing({ action: 'warn', deadline: '30s', mustReach: true }) });
  server.fault = DOWN;
  site.n01.kernel.terminals = 0;
  startScript(site.n01, 'u2001');
  const service = await site.serve();
  setTimeout(() => (server.fault = null), downSeconds * 1000);
  await pass(45);
  expect(subjects().length > 0).toBe(downSeconds < 45);
  expect(await service.audit({ outcome: 'spared' })).toMatchObject(
    Array.from({ length: 2 }, () => ({ detail: expect.stringContaining('must reach the owner') })),
  );
  expect((await service.audit({ event: 'intent' })).filter(({ action }) => action !== 'warn')).toEqual([]);

  await site.setPolicy({ notify, ...enforcing({ action: 'warn', deadline: '30s', mustReach: true }) });
  server.fault = null;
  await pass(85);
  expect(await service.audit({ outcome: 'gone' })).toHaveLength(2);
});

test('a terminal is enough for a rule that must reach the owner', async () => {
  site.writePolicy(enforcing({ action: 'warn', deadline: '5s', mustReach: true }));
  startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  await pass(15);
  expect(await service.audit({ outcome: 'gone' })).toHaveLength(1);
});

test('the admins get one digest a day, however many services run', async () => {
  const policy = { notify: { ...notify, admins: 'a@example.org, b@example.org', digestAt: '14:01' } };
  site.writePolicy(policy);
  startSleeper(site.n01, 'u2001');
  startSleeper(site.n01, 'u2002');
  const [service] = [await site.serve(), await site.serve()];
  await pass(15);
  await service.reap({ selection: { kind: 'rogues', user: 'u2001' } });
  await pass(80);
  expect(subjects().filter((subject) => subject.includes('digest'))).toEqual([
    'a@example.org,b@example.org: Daily digest: 0 processes ended; 2 rogue now on 2 of 2 nodes',
    'a@example.org,b@example.org: Daily digest: 1 process ended; 1 rogue now on 2 of 2 nodes',
  ]);
  expect(server.got.at(-1)?.body).toContain('Processes ended: 1 (u2001 1)');
  expect(lastTimeOfDay('8:00', new Date(2027, 0, 1, 7, 59).getTime())).toBe(
    new Date(2026, 11, 31, 8).getTime(),
  );
});

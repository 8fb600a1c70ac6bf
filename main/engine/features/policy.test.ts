import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AuditLog } from '../../act/audit/audit-log';
import { createEngine } from '../engine';

const PATIENCE = { timeout: 30_000 };

function site(text: string) {
  const home = mkdtempSync(join(tmpdir(), 'policy-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const file = join(home, 'policy.yaml');
  writeFileSync(file, text);
  async function open(lifetime: 'once' | 'standing' = 'once', policyFile = file) {
    const engine = createEngine({ home, lifetime });
    onTestFinished(() => engine.close());
    const notices: string[] = [];
    engine.events.on('notice', ({ message }) => notices.push(message));
    const { cluster } = await engine.open({ targets: { kind: 'demo', nodes: 2 }, policyFile });
    return { engine, cluster, notices };
  }
  const command = async (policyFile = file) => (await open('once', policyFile)).engine.close();
  function audited() {
    const log = new AuditLog(home);
    const { entries } = log.query({ event: 'protection', limit: 100 });
    log.close();
    return entries.toReversed();
  }
  const acts = () =>
    audited().map(({ operator, action, user, host }) =>
      [operator, action, user, host].filter(Boolean).join(' '),
    );
  return { home, file, open, command, audited, acts };
}

test('edits by hand are audited at the next start, once, with what is known of their author', async () => {
  const { file, command, audited, acts } = site(
    'exempt: {users: u2001}\nenforcement: {maintenance: "n[01-04]"}',
  );
  await command();
  writeFileSync(
    file,
    'reservations: {user: u2002, hosts: "g[1-2]", until: 2030-01-01T00:00Z}\nenforcement: {maintenance: n04}',
  );
  await Promise.all([command(), command()]);
  await command();
  expect(acts()).toEqual([
    'unknown end-exemption u2001',
    'unknown end-maintenance n[01-03]',
    'unknown reserve u2002 g[1-2]',
  ]);
  expect(audited()[2]?.detail).toContain(
    `u2002 on g[1-2] until 2030-01-01T00:00:00Z (edited by hand; ${file} belongs to ${userInfo().username} and was last changed at 20`,
  );
});

test("with two consoles running, an edit from one is its operator's, and one by hand is recorded once", async () => {
  const { file, open, audited, acts } = site('');
  const consoles = [await open('standing'), await open('standing')];
  const reloadAll = () => Promise.all(consoles.map(({ cluster }) => cluster.reloadPolicy()));
  const edit = { kind: 'exempt-user', user: 'u2001' };
  await Promise.all([
    consoles[0]!.engine.dispatch('policy.apply', { edit, note: 'ticket 7' }, { operator: 'ops1' }),
    reloadAll(),
  ]);
  await reloadAll();
  writeFileSync(file, '');
  await expect.poll(acts, PATIENCE).toHaveLength(2);
  await reloadAll();
  await Promise.all(consoles.map(({ engine }) => engine.close()));
  expect(acts()).toEqual(['ops1 exempt u2001', 'unknown end-exemption u2001']);
  expect(audited()[0]?.detail).toContain('ticket 7');
});

test('an edit by hand just before one from the console is not put down to its operator', async () => {
  const { file, open, command, acts } = site('');
  await command();
  const { engine } = await open();
  writeFileSync(file, 'exempt: {users: [u2001]}');
  await engine.dispatch(
    'policy.apply',
    { edit: { kind: 'exempt-user', user: 'u2002' } },
    { operator: 'ops1' },
  );
  expect(acts()).toEqual(['unknown exempt u2001', 'ops1 exempt u2002']);
});

test('a link is the same policy, and turning it to another file is an edit', async () => {
  const { home, file, command, acts } = site('exempt: {users: u2001}');
  const [link, other] = [join(home, 'link.yaml'), join(home, 'other.yaml')];
  symlinkSync(file, link);
  await command();
  await command(link);
  writeFileSync(other, '');
  rmSync(link);
  symlinkSync(other, link);
  await command(link);
  expect(acts()).toEqual(['unknown end-exemption u2001']);
});

test('an edit stands though it cannot be audited, and the console says so', async () => {
  const { home, open } = site('');
  const { engine, notices } = await open();
  mkdirSync(join(home, 'audit.db'));
  expect(await engine.call('policy.apply', { edit: { kind: 'exempt-user', user: 'u2002' } })).toMatchObject({
    ok: true,
  });
  expect(await engine.call('policy.get', {})).toMatchObject({
    value: { text: expect.stringContaining('u2002') },
  });
  expect(notices).toContainEqual(expect.stringContaining('could not be audited'));
});

test('a running console reports a mistyped entry, as its doctor does, until it is mended', async () => {
  const { file, open } = site('exempt:\n  users: [u2022, nosuch]');
  const { engine, notices } = await open('standing');
  const message = `${file}:2: exempt.users: no node has the user "nosuch".`;
  await expect.poll(() => notices, PATIENCE).toEqual([message]);
  expect(await engine.call('doctor.run', {})).toMatchObject({
    value: {
      findings: expect.arrayContaining([
        expect.objectContaining({ check: 'policy', status: 'warning', message }),
      ]),
    },
  });
  writeFileSync(file, 'exempt:\n  users: [u2022]');
  await expect.poll(() => engine.call('session.get', {}), PATIENCE).toMatchObject({ value: { notices: [] } });
});

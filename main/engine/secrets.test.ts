import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { enforcing, startFakeSite } from './testing/fake-site';
import { finish, pass } from './testing/fake-time';

const COMMAND = 'python --password hunter2 fetch.py postgres://ann:swordfish@db hf_abc123';
const SECRETS = /hunter2|swordfish|hf_abc/;
const POLICY = { secrets: { patterns: [String.raw`hf_\w+`] } };

async function opened() {
  const site = startFakeSite();
  site.writePolicy(POLICY);
  const [process] = site.n01.start('u2001', COMMAND, { cores: 1 });
  const service = await site.serve();
  const as = (role: string) => async (name: string, input: object) => {
    const reply = await finish(service.engine.dispatch(name, input, { operator: role, grants: [{ role }] }));
    if (!reply.ok) throw new Error(reply.message);
    return reply.value;
  };
  return {
    site,
    service,
    id: service.idOf(site.n01, process!),
    viewer: as('viewer'),
    operator: as('operator'),
  };
}

test('an operator sees and finds a secret in a live command line, and a viewer does neither', async () => {
  const { id, viewer, operator } = await opened();
  for (const [name, input] of Object.entries({
    'processes.search': { query: 'fetch' },
    'processes.list': { hosts: ['n01'] },
    'processes.rows': { host: 'n01' },
    'processes.detail': { id },
    'rogues.inbox': {},
    'rogues.trees': {},
  })) {
    expect(JSON.stringify(await operator(name, input)), name).toContain(COMMAND);
    const shown = JSON.stringify(await viewer(name, input));
    expect(shown, name).toContain('python --password *** fetch.py postgres://ann:***@db ***');
    expect(shown, name).not.toMatch(SECRETS);
  }
  for (const query of ['hunt', 'cmd:fish', 'hf_a']) {
    const found = async (ask: typeof viewer) => [
      (await ask('processes.search', { query })).total,
      (await ask('rogues.inbox', { query })).total,
      (await ask('reap.plan', { selection: { kind: 'rogues', where: query } })).targets.length,
      (await ask('processes.search', { query: `user:u2001 !${query}` })).total,
    ];
    expect([await found(operator), await found(viewer)], query).toEqual([
      [1, 1, 1, 0],
      [0, 0, 0, 1],
    ]);
  }
  const edit = { kind: 'exempt', what: 'command', value: '/hunt/' };
  await expect(viewer('policy.preview', { edit })).rejects.toThrow('needs the role');
});

test('no secret is stored or sent', async () => {
  const { site, service } = await opened();
  await pass(30);
  await site.setPolicy({ ...POLICY, ...enforcing({ action: 'warn', deadline: '5s' }) });
  await pass(30);
  expect((await service.audit()).at(-1)).toMatchObject({
    outcome: 'gone',
    args: expect.stringContaining('***'),
  });
  expect(JSON.stringify(service.events)).not.toMatch(SECRETS);
  await service.close();
  const files = readdirSync(site.home, { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
  expect(stored).toContain('fetch.py');
  expect(stored).not.toMatch(SECRETS);
});

test('what was stored before a pattern was added is masked for a viewer, who cannot search it either', async () => {
  const { site, service, viewer, operator } = await opened();
  await site.setPolicy({});
  await pass(30);
  await service.reap();
  await pass(30);
  await site.setPolicy(POLICY);
  for (const [name, rows, input] of [
    ['audit.query', 'entries', {}],
    ['history.rogues', 'rows', { rangeMs: 3_600_000 }],
  ] as const) {
    expect((await operator(name, { ...input, text: 'hf_a' }))[rows].length, name).toBeGreaterThan(0);
    expect((await viewer(name, { ...input, text: 'hf_a' }))[rows], name).toEqual([]);
    const shown = (await viewer(name, { ...input, text: 'u2001' }))[rows];
    expect(shown.length, name).toBeGreaterThan(0);
    expect(JSON.stringify(shown), name).not.toMatch(SECRETS);
  }
});

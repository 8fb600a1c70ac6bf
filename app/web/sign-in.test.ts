import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { NamedTokens } from '../../main/config/site/named-tokens';
import { parseSite } from '../../main/config/site/site-file';
import { createEngine } from '../../main/engine/engine';
import { as } from '../../main/engine/testing/signed-in';
import { startWebServer, type WebServer } from './server';
import { systemGroups } from './system-groups';

const dispatch = vi.fn();
const ROLES = [
  { role: 'admin', groups: ['hpc admins'] },
  { role: 'operator', users: 'bob', clusters: ['alpha'] },
];
let home: string;
let tokens: NamedTokens;
let server: WebServer;

const accessOf = (access: object) =>
  parseSite(stringify({ clusters: { alpha: { demo: true } }, access }), join(home, 'site.yaml')).access;

function start(engine = { dispatch }, socket = 'proxy.sock') {
  const proxy = { url: 'https://hpc.example/rw', socket, groupsHeader: 'X-Groups', domain: 'example.org' };
  const access = accessOf({ proxy, roles: ROLES });
  return startWebServer({
    engine,
    port: 0,
    pageDir: home,
    account: 'admin',
    findToken: (secret) => tokens.find(secret),
    proxy: { settings: access.proxy, access: () => access, groupsOf: systemGroups() },
  });
}

beforeEach(async () => {
  home = mkdtempSync(join(tmpdir(), 'rackwarden-sign-in-'));
  tokens = new NamedTokens(home);
  dispatch.mockReset().mockResolvedValue({ ok: true, value: null });
  server = await start();
});
afterEach(async () => {
  await server.close();
  rmSync(home, { recursive: true });
});

async function post(to: 'port' | 'socket', given: object, path = '/api/fleet.nodes') {
  const where =
    to === 'port' ? { host: '127.0.0.1', port: server.port } : { socketPath: join(home, 'proxy.sock') };
  const headers = { 'content-type': 'application/json', ...given };
  dispatch.mockClear();
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request({ ...where, method: 'POST', path, headers, agent: false }, resolve)
      .on('error', reject)
      .end();
  });
  await text(response);
  return {
    status: response.statusCode,
    proof: response.headers['rackwarden-proof'],
    identity: dispatch.mock.lastCall?.[2],
  };
}

const create = (name: string, role: string) =>
  tokens.create({ name, role, clusters: null, createdAt: 0, createdBy: 'root' });
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

describe('behind the proxy', () => {
  it('takes the person and their groups from it, with or without the prefix', async () => {
    const claims = { 'rackwarden-operator': 'eve', 'rackwarden-owner': 'eve' };
    expect((await post('socket', { 'x-remote-user': 'bob@Example.org', ...claims })).identity).toEqual({
      operator: 'bob',
      user: 'bob',
      grants: [{ role: 'operator', clusters: ['alpha'] }],
      signedIn: { as: 'person', name: 'bob' },
    });
    const ada = { 'x-remote-user': 'ada', 'x-groups': 'staff, hpc admins', origin: 'https://hpc.example' };
    expect((await post('socket', ada, '/rw/api/fleet.nodes')).identity.grants).toEqual([
      { role: 'admin', clusters: null },
    ]);
    expect((await post('socket', { 'x-remote-user': 'bob@other.org' })).identity.grants).toEqual([]);
  });

  it.each([
    ['the header on the port', 401, 'port', {}],
    ['nobody', 401, 'socket', { 'x-remote-user': '' }],
    ['two names', 400, 'socket', { 'x-remote-user': ['bob', 'ada'] }],
    ["a name like a rule's", 400, 'socket', { 'x-remote-user': 'policy:all' }],
    ['another origin', 403, 'socket', { origin: 'https://wiki.hpc.example' }],
    ['another site', 403, 'socket', { 'sec-fetch-site': 'same-site' }],
    ['a form', 415, 'socket', { 'content-type': 'text/plain' }],
  ])('refuses %s with %i', async (_, status, to, headers) => {
    expect(await post(to, { 'x-remote-user': 'bob', ...headers })).toEqual({ status });
  });

  it("keeps its socket to itself, takes over a dead one's, and leaves a live one's and a file alone", async () => {
    expect(statSync(join(home, 'proxy.sock')).mode & 0o077).toBe(0);
    await expect(start()).rejects.toThrow('another service listens there');
    expect((await post('socket', { 'x-remote-user': 'bob' })).status).toBe(200);
    writeFileSync(join(home, 'file'), '');
    await expect(start(undefined, 'file')).rejects.toThrow('is no socket');
    spawnSync(
      process.execPath,
      ['-e', "net.createServer().listen('dead', () => process.kill(process.pid, 9))"],
      { cwd: home },
    );
    expect(statSync(join(home, 'dead')).isSocket()).toBe(true);
    await (await start(undefined, 'dead')).close();
  });

  it("can take groups from the machine's own accounts", async () => {
    const groupsOf = systemGroups();
    expect(await groupsOf(userInfo().username)).toContain(
      execFileSync('id', ['-gn'], { encoding: 'utf8' }).trim(),
    );
    expect(await Promise.all(['no-such-user', '0', '--help'].map(groupsOf))).toEqual([[], [], []]);
  });

  it.each([
    [{ role: [] }, 'access.role: unknown key; did you mean "roles"?'],
    [{ roles: [{ role: 'admin' }] }, 'say whose role it is'],
    [{ roles: [{ role: 'admin', users: ['a'], cluster: 'alpha' }] }, 'did you mean "clusters"?'],
    [{ roles: [{ role: 'admin', users: ['a'], clusters: null }] }, 'expected a list'],
    [{ roles: [{ role: 'admin', users: 'a b' }] }, 'write several names as a list'],
    [{ roles: [{ role: 'owner', users: 'a' }] }, 'write "owners: true"'],
    [{ owners: ['alhpa'] }, 'did you mean "alpha"?'],
    [{ proxy: { url: 'hpc.example/rw', socket: 's' } }, 'access.proxy.url: expected the address'],
  ])('names the fault in %j', (access, cause) => {
    expect(() => accessOf(access)).toThrow(cause);
  });
});

describe('a named token', () => {
  it('is stored only as a hash, outlasts a restart, and ends when it is revoked', async () => {
    const token = await create('ci', 'operator');
    const [file] = readdirSync(tokens.folder);
    expect(file + readFileSync(join(tokens.folder, file), 'utf8')).not.toContain(token.slice(3));
    await expect(create('CI', 'admin')).rejects.toThrow('already');
    await server.close();
    server = await start();
    const { identity, proof } = await post('port', { ...bearer(token), 'rackwarden-operator': 'bob' });
    expect(identity).toMatchObject({
      operator: 'ci (token) for bob (claimed)',
      grants: [{ role: 'operator' }],
    });
    expect(proof).not.toBe(server.proof);
    await expect(tokens.revoke('cl')).rejects.toThrow('there is no token');
    await tokens.revoke('ci');
    expect((await post('port', bearer(token))).status).toBe(401);
  });

  it('gains nothing by speaking for an admin or an owner', async () => {
    const headers = {
      ...bearer(await create('ci', 'viewer')),
      'rackwarden-role': 'admin',
      'rackwarden-owner': 'u2001',
    };
    expect((await post('port', headers)).identity).toEqual({
      operator: 'ci (token)',
      grants: [{ role: 'viewer', clusters: null }],
      signedIn: { as: 'token', name: 'ci' },
    });
  });
});

it("passes roles and owners on to another service, within its token's role", async () => {
  const far = createEngine({ home: join(home, 'far'), lifetime: 'once' });
  const front = createEngine({ home, lifetime: 'once' });
  await far.open({ targets: { kind: 'demo', nodes: 3 } });
  const served = await start(far, 'far.sock');
  onTestFinished(() =>
    front
      .close()
      .then(() => served.close())
      .then(() => far.close()),
  );
  const clusters = {};
  for (const role of ['viewer', 'operator']) {
    writeFileSync(join(home, role), await create(role, role));
    clusters[`as-${role}`] = { service: `http://127.0.0.1:${served.port}`, tokenFile: role };
  }
  writeFileSync(join(home, 'site.yaml'), stringify({ clusters }));
  await front.open({ allClusters: true });
  await front.call('fleet.wait', {});

  const [{ user }] = (await far.call('processes.users', {})).value;
  const own = await front.dispatch('own.get', {}, as('owner', user));
  expect(new Set(own.value.processes.map(({ cluster }) => cluster))).toEqual(new Set(['as-operator']));
  const snooze = (cluster: string) =>
    front.dispatch('rogues.snooze', { cluster, user, command: 'x', seconds: 60 }, as('admin', 'ada'));
  expect(await snooze('as-viewer')).toMatchObject({ code: 'forbidden' });
  expect(await snooze('as-operator')).toMatchObject({
    value: { operator: 'operator (token) for ada (claimed)' },
  });
  expect((await front.dispatch('session.get', {}, as('admin'))).value.access.roles).toEqual({
    'as-viewer': 'viewer',
    'as-operator': 'operator',
  });
  const limited = { operator: 'vera', grants: [{ role: 'viewer', clusters: ['as-operator'] }] };
  expect((await front.dispatch('audit.query', {}, limited)).value.entries).toMatchObject([
    { action: 'snooze' },
  ]);
});

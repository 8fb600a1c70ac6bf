import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { withAllPowers } from '../../shared/access';
import { routes } from '../../shared/contract';
import { InputError } from '../../shared/errors';
import { MAX_BODY_BYTES, MAX_REQUESTS_A_SECOND } from './guards';
import { startWebServer, type WebServer } from './server';

const dispatch = vi.fn();
const engine = { dispatch };
let dir: string;
let server: WebServer;

beforeEach(async () => {
  dir = mkdtempSync(join(tmpdir(), 'rackwarden-web-'));
  const pageDir = join(dir, 'page');
  mkdirSync(pageDir);
  writeFileSync(join(pageDir, 'index.html'), 'the page');
  writeFileSync(join(dir, 'outside'), 'not for the browser');
  dispatch.mockReset().mockResolvedValue({ ok: true, value: null });
  server = await startWebServer({ engine, port: 0, pageDir, account: 'admin', metricsToken: 'scraper' });
});
afterEach(async () => {
  vi.useRealTimers();
  await server.close();
  rmSync(dir, { recursive: true });
});

async function send(line: string, extra: Record<string, string> = {}, body?: string) {
  const [method, path] = line.split(' ');
  const headers = { authorization: `Bearer ${server.token}`, ...extra };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request({ host: '127.0.0.1', port: server.port, method, path, headers }, resolve)
      .on('error', reject)
      .end(body);
  });
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

describe('the API', () => {
  it('hands the input and the operator to the engine', async () => {
    await send('POST /api/fleet.node', {}, '{"name":"n01"}');
    await send('POST /api/fleet.nodes', { 'rackwarden-operator': encodeURIComponent('süd') });
    expect(dispatch.mock.calls).toEqual([
      ['fleet.node', { name: 'n01' }, withAllPowers('admin (serve)')],
      ['fleet.nodes', {}, withAllPowers('süd (serve)')],
    ]);
  });

  it('reads a body that is streamed', async () => {
    await send('POST /api/fleet.node', { 'transfer-encoding': 'chunked' }, '{"name":"n01"}');
    expect(dispatch).toHaveBeenCalledWith('fleet.node', { name: 'n01' }, expect.anything());
  });

  it("gives a failure's code as the status too", async () => {
    const failure = { ok: false, code: 'read-only', message: 'no' };
    dispatch.mockResolvedValue(failure);
    expect(await send('POST /api/reap.run')).toMatchObject({ status: 403, body: JSON.stringify(failure) });
  });

  it('lists every route with the schema of its input', async () => {
    const { value } = JSON.parse((await send('GET /api')).body);
    expect(value).toHaveLength(Object.keys(routes).length);
    expect(value).toContainEqual({
      name: 'fleet.node',
      effect: 'query',
      role: 'viewer',
      input: expect.objectContaining({ required: ['name'] }),
    });
  });

  it.each<[string, number, string, Record<string, string>, string?]>([
    ['no token', 401, 'POST /api/reap.run', { authorization: '' }],
    ['a wrong token', 401, 'POST /api/reap.run', { authorization: 'Bearer wrong' }],
    ['no token, under an encoded path', 401, 'POST /%61pi/reap.run', { authorization: '' }],
    ['no token for the list of routes', 401, 'GET /api', { authorization: '' }],
    ['no token for the metrics', 401, 'GET /metrics', { authorization: '' }],
    ["the scraper's token", 401, 'POST /api/reap.run', { authorization: 'Bearer scraper' }],
    ['another Host', 403, 'POST /api/reap.run', { host: 'localhost.example' }],
    ['another Host for the page', 403, 'GET /', { host: 'rebound.example' }],
    ['another Origin', 403, 'POST /api/reap.run', { origin: 'http://localhost:1' }],
    ['an opaque Origin', 403, 'POST /api/reap.run', { origin: 'null' }],
    ['a route asked with GET', 405, 'GET /api/reap.run', {}],
    ['a name that every object has', 404, 'POST /api/constructor', {}],
    ['a body that is not JSON', 400, 'POST /api/reap.run', {}, '{'],
    ['an operator with a line break', 400, 'POST /api/reap.run', { 'rackwarden-operator': 'a%0Ab' }],
    [
      'an announced body past the limit',
      413,
      'POST /api/reap.run',
      { 'content-length': `${MAX_BODY_BYTES + 1}` },
    ],
    [
      'a streamed body past the limit',
      413,
      'POST /api/reap.run',
      { 'transfer-encoding': 'chunked' },
      ' '.repeat(MAX_BODY_BYTES + 1),
    ],
  ])('refuses %s with %i', async (_what, status, line, headers, body) => {
    const response = await send(line, headers, body);
    expect(response.status).toBe(status);
    expect(JSON.parse(response.body)).toMatchObject({ ok: false, message: expect.any(String) });
    expect(dispatch).not.toHaveBeenCalled();
  });

  it('serves a page that came through ssh -L on another port', async () => {
    const forwarded = { host: 'localhost:9000', origin: 'http://localhost:9000' };
    expect((await send('POST /api/session.get', forwarded)).status).toBe(200);
  });

  it('shows its proof only to callers that have the token', async () => {
    expect((await send('POST /api/session.get')).headers['rackwarden-proof']).toBe(server.proof);
    expect((await send('POST /api/session.get', { authorization: '' })).headers).not.toHaveProperty(
      'rackwarden-proof',
    );
    expect((await send('GET /')).headers).not.toHaveProperty('rackwarden-proof');
  });

  it('limits the rate of those with the token, and counts no one else', async () => {
    vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
    await send('POST /api/session.get', { authorization: '' });
    for (let sent = 0; sent < MAX_REQUESTS_A_SECOND; sent++) await send('POST /api/session.get');
    expect(await send('POST /api/session.get')).toMatchObject({
      status: 429,
      headers: { 'retry-after': '1' },
    });
    expect(dispatch).toHaveBeenCalledTimes(MAX_REQUESTS_A_SECOND);
    vi.advanceTimersByTime(1001);
    expect((await send('POST /api/session.get')).status).toBe(200);
  });
});

it('fails a scrape that the engine cannot answer, rather than give zeros', async () => {
  dispatch.mockResolvedValue({ ok: false, code: 'no-cluster', message: 'none open' });
  expect((await send('GET /metrics', { authorization: 'Bearer scraper' })).status).toBe(500);
});

it('serves the page under its content security policy, and no file beside it', async () => {
  const page = await send('GET /', { authorization: '' });
  expect(page.body).toBe('the page');
  expect(page.headers['content-security-policy']).toContain("default-src 'none'");
  for (const path of ['/../outside', '/%2e%2e/outside', '/..%2foutside'])
    expect([400, 404]).toContain((await send(`GET ${path}`)).status);
});

it('names the cause when its port is taken', async () => {
  const second = startWebServer({ engine, port: server.port, pageDir: dir, account: 'admin' });
  await expect(second).rejects.toThrow(InputError);
  await expect(second).rejects.toThrow(/EADDRINUSE.*--port/);
});

import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import type { ServiceEvent } from './events';
import { Hooks } from './hooks';

function eventWith(message: string): ServiceEvent {
  return { schema: 1, time: '2027-01-31T18:00:00.000Z', cluster: 'lab', event: 'stopped', message };
}

async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/secret-token`;
}

function start(timeoutMs?: number) {
  const problems: string[] = [];
  return { problems, hooks: new Hooks((_key, message) => message && problems.push(message), timeoutMs) };
}

test('a webhook gets the events that it asked for, in order, with text as text', async () => {
  const bodies: unknown[] = [];
  const webhook = await listen((request, response) => {
    void json(request).then((body) => bodies.push(body) && response.end());
  });
  const { hooks, problems } = start();
  const events = ['", "event": "forged', 'a\r\nX-Header: b \u001b[2J'].map(eventWith);
  for (const event of events) hooks.deliver([{ webhook }, { webhook, events: ['breaker'] }], event);
  await hooks.close();
  expect([bodies, problems]).toEqual([events, []]);
});

test('a command reads the event, and runs nothing in it', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'rackwarden-hook-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const event = eventWith(`'; touch ${folder}/ran; $(touch ${folder}/ran)`);
  const { hooks } = start();
  hooks.deliver([{ command: `cat >${folder}/event` }], event);
  await hooks.close();
  expect(JSON.parse(readFileSync(join(folder, 'event'), 'utf8'))).toEqual(event);
  expect(existsSync(join(folder, 'ran'))).toBe(false);
});

test('a failure is reported without the URL', async () => {
  const webhook = await listen((_request, response) => response.writeHead(500).end());
  const { hooks, problems } = start();
  hooks.deliver([{ webhook }, { command: 'exit 7' }], eventWith(''));
  await hooks.close();
  expect(problems.toSorted()).toEqual([
    'An event did not reach hook 1: it answered 500',
    'An event did not reach hook 2: it ended with 7',
  ]);
});

test('a hook that hangs has a bounded queue, and does not hold up the end', async () => {
  const webhook = await listen(() => {});
  const { hooks, problems } = start(200);
  for (let count = 0; count < 1100; count++) hooks.deliver([{ webhook }], eventWith(''));
  await hooks.close();
  expect(new Set(problems)).toEqual(
    new Set([
      'Events for hook 1 are being dropped: 1000 are waiting',
      'An event did not reach hook 1: it took too long',
    ]),
  );
});

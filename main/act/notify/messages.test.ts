import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { maskUsualSecrets } from '../../../shared/secrets';
import { parsePolicy } from '../../config/policy/load-policy';
import { type ChatSettings, withoutSecretUrls } from '../../config/policy/notify-settings';
import { simulatePastReaps } from '../../simulator/past-reaps';
import { addressesOf, channelsFor } from './channels';
import { madeUpItem } from './news';
import { sendChat } from './send-chat';
import { whyOf } from './why';
import { letterOf } from './wording';

const MAIL = 'mail: { smtp: "smtp://127.0.0.1", from: "HPC <hpc@example.org>", domain: example.org }';
const MARKUP = '<!here> <u|v> ``` *b* & {link} {{DATE(x)}}';
const settingsOf = (text: string) => parsePolicy(`notify: { ${text} }`, 'policy.yaml').notify;

async function startChat(status = 200) {
  const got: unknown[] = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      got.push(body);
      response.writeHead(status).end(request.url);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const webhook = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks/SECRET`;
  const send = (kind: ChatSettings['kind'], body = MARKUP, direct = false) =>
    sendChat(
      { kind, webhook, direct },
      { subject: 'a <b>', body, user: 'ann' },
      new AbortController().signal,
    );
  return { got, send };
}

test("a user's text is no markup in any chat", async () => {
  const { got, send } = await startChat();
  await send('slack');
  await send('mattermost', MARKUP, true);
  await send('teams');
  const plain = (text: string) => ({ type: 'section', text: { type: 'plain_text', text, emoji: false } });
  const run = (text: string) => ({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] });
  expect(got).toMatchObject([
    {
      text: 'a &lt;b&gt;',
      mrkdwn: false,
      blocks: [plain('a &lt;b&gt;'), plain('&lt;!here&gt; &lt;u|v&gt; ``` *b* &amp; {link} {{DATE(x)}}')],
    },
    { channel: '@ann', text: '```\na ‹b>\n\n‹!here> ‹u|v> `\u200B`\u200B` *b* & {link} {{DATE(x)}}\n```' },
    {
      type: 'message',
      attachments: [
        {
          contentType: 'application/vnd.microsoft.card.adaptive',
          content: { type: 'AdaptiveCard', body: [run('a <b>'), run(MARKUP.replace('{{', '{\u200B{'))] },
        },
      ],
    },
  ]);
});

test("a long message keeps to Slack's and Teams' limits", async () => {
  const { got, send } = await startChat();
  await send('slack', '&'.repeat(5000));
  await send('teams', '語\n'.repeat(5000));
  expect(got[0]).toMatchObject({ blocks: [{}, { text: { text: `${'&amp;'.repeat(599)}…` } }] });
  expect(Buffer.byteLength(JSON.stringify(got[1]))).toBeLessThan(28_000);
});

test.each([
  [400, 'never'],
  [302, 'channel'],
  [429, 'channel'],
])("a webhook's %i is a failure that does not name its URL", async (status, extent) => {
  const { send } = await startChat(status);
  await expect(send('slack')).rejects.toMatchObject({ extent, message: `the webhook answered ${status}` });
});

test("the site's wording is filled in once, and a command line stays on its line", () => {
  const settings = settingsOf(
    `${MAIL}, advice: "Use sbatch", link: "https://x.example/{user}",
     wording: { reaped: { subject: "{count} {details}", body: "Hi {user}\\n{details}\\n{advice} {link}" } }`,
  );
  const item = { ...madeUpItem('reaped', 'a b', 0), process: { id: '', pid: 7, args: 'x\r\nBcc: y {link}' } };
  const { subject, body } = letterOf(
    settings,
    { kind: 'reaped', user: 'a b', clusterName: 'c', items: [item] },
    0,
  );
  expect(subject).toMatch(/^1 On n07, [^\r\n]+$/);
  expect(body.split('\n')).toEqual([
    'Hi a b',
    'On n07, ended at 1970-01-01 00:00:00 UTC:',
    '  7 (x\\r\\nBcc: y {link})',
    '  Why: a b has no job on n07',
    '  By: the rule "example"',
    'Use sbatch https://x.example/a%20b',
  ]);
});

test('a name becomes one address or none', () => {
  const settings = settingsOf(`${MAIL}, addresses: { bob: robert@lab.example }`);
  const names = [
    'ann',
    'bob',
    'cy@example.org',
    'constructor',
    '4711',
    'a,b',
    'a b',
    'a\nb',
    'di@else.example',
  ];
  expect(names.flatMap((name) => addressesOf(settings, name))).toEqual([
    'ann@example.org',
    'robert@lab.example',
    'cy@example.org',
    'constructor@example.org',
  ]);
});

test("a shared chat does not count as the owner's, and an owner's gets nobody else's notices", () => {
  const hook = 'kind: slack, webhook: "http://127.0.0.1/x"';
  const settings = settingsOf(`chat: [{ ${hook} }, { ${hook}, users: ann }, { ${hook}, notices: digest }]`);
  const names = (...about: ['warning' | 'digest', string | null]) =>
    channelsFor(settings, ...about).map(({ name, personal }) => `${name}${personal ? ', own' : ''}`);
  expect(names('warning', 'ann')).toEqual(['slack 1', 'slack 2, own']);
  expect(names('warning', 'bob')).toEqual(['slack 1']);
  expect(names('digest', null)).toEqual(['slack 1', 'slack 3']);
});

test.each([
  ['mail: { smtp: "smtp://u:SECRET/@h", from: a@b, domain: b }', 'expected smtp://HOST:PORT'],
  ['mail: { smtp: "smtp://h", from: a@b }', 'add domain, addresses or admins'],
  ['mail: { smtp:smtp://u:SECRET@h }', 'unknown key'],
  ['admins: a@b', 'addresses need a mail server'],
  ['chat: { kind: slack, webhook: "hooks.example/SECRET" }', 'expected an http or https URL'],
  ['chat: { kind: slack, webhook: "http://h/SECRET", direct: true }', "only Mattermost's"],
  ['wording: { warning: { body: "{usr}" } }', '{usr} is not known'],
])('%s is refused, with no secret in the error', (text, cause) => {
  expect(() => settingsOf(text)).toThrow(cause);
  expect(() => settingsOf(text)).not.toThrow('SECRET');
});

test("a policy's text is shown without its passwords and webhooks", () => {
  const shown = (smtp: string, url: string) =>
    `mail: { smtp: '${smtp}', from: a@b }\nchat: [{ webhook: ${url}, kind: slack }]`;
  expect(withoutSecretUrls(shown('smtps://a@b:p@ss@mail:465', 'https://h.example/a/B?sig=C'))).toBe(
    shown('smtps://***@mail:465', 'https://h.example/***'),
  );
  expect(withoutSecretUrls(shown('smtp://mail', 'http://h:80'))).toBe(shown('smtp://mail', 'http://h:80'));
});

test("a job is found by its whole id, or by its array's", async () => {
  const [{ entries } = { entries: [] }] = simulatePastReaps('c', ['n01'], 0);
  const found = async (evidence: string, job: string) => {
    const page = { entries: entries.map((entry) => ({ ...entry, evidence })), next: null };
    const sources = { entries: () => page, notices: () => [], covers: () => true, mask: maskUsualSecrets };
    return (await whyOf(sources, { user: 'u2001', job, limit: 9 })).stories.length;
  };
  const asked = ['42', '42_7', '4', '7', '42_70'].map((job) =>
    found("It was left behind by job 42_7, which ended 7 s ago; GPU 0 is of bob's job 4", job),
  );
  expect(await Promise.all(asked)).toEqual([1, 1, 0, 0, 0]);
});

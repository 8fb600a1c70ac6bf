import { z } from 'zod';
import { NOTICE_KINDS } from '../../../shared/contract/notices';
import { InputError } from '../../../shared/errors';
import { booleanSchema, durationSchema, listOf, nameListSchema, nameSchema, readWith } from './values';

export const PLACEHOLDERS = [
  'user',
  'cluster',
  'summary',
  'count',
  'hosts',
  'deadline',
  'details',
  'advice',
  'link',
] as const;
export type Placeholder = (typeof PLACEHOLDERS)[number];
export const PLACEHOLDER = /\{(\w+)\}/g;

const DOMAIN = /^[a-z\d](?:[a-z\d.-]*[a-z\d])?$/i;

/** One plain address, which cannot be read as several or as another header. */
export function isAddress(text: string): boolean {
  const [local = '', domain = '', ...more] = text.split('@');
  return more.length === 0 && /^[\w+'][\w.+'=-]*$/.test(local) && DOMAIN.test(domain);
}

const AN_ADDRESS = 'expected an address such as hpc@example.org';
const address = nameSchema.refine(isAddress, AN_ADDRESS);
const sender = nameSchema.refine(
  (text) => isAddress(/^[^<>\r\n]*<(.*)>$/.exec(text)?.[1] ?? text),
  AN_ADDRESS,
);

function template(known: readonly string[]): z.ZodType<string, string> {
  const check = (text: string): string => {
    const unknown = [...text.matchAll(PLACEHOLDER)].find(([, name = '']) => !known.includes(name));
    if (unknown) throw new InputError(`${unknown[0]} is not known; use {${known.join('}, {')}}`);
    return text;
  };
  return z.string().trim().min(1, 'expected text').max(4000, 'it is too long').transform(readWith(check));
}

/** No error quotes the text, which may hold a password. */
function parseServer(text: string): { host: string; port: number; tls: boolean; user: string; pass: string } {
  const refusal = new InputError(
    'expected smtp://HOST:PORT or smtps://USER:PASSWORD@HOST; write / ? # % in a password as %2F %3F %23 %25',
  );
  if (!/^smtps?:\/\/[^/?#]+\/?$/i.test(text)) throw refusal;
  try {
    const { protocol, hostname, port, username, password } = new URL(text);
    const tls = protocol === 'smtps:';
    const [user, pass] = [decodeURIComponent(username), decodeURIComponent(password)];
    return {
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port) || (tls ? 465 : 25),
      tls,
      user,
      pass,
    };
  } catch {
    throw refusal;
  }
}

const mailSchema = z.strictObject({
  smtp: nameSchema
    .transform(readWith(parseServer))
    .describe('smtp://HOST:PORT, or smtps://USER:PASSWORD@HOST'),
  from: sender.describe('The sender'),
  replyTo: sender.optional().describe('Where answers go, such as the help desk'),
  domain: nameSchema
    .refine((text) => DOMAIN.test(text), 'expected a domain such as example.org')
    .optional()
    .describe('Mail goes to USER@domain, unless addresses has the user'),
});

const chatSchema = z
  .strictObject({
    kind: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['slack', 'mattermost', 'teams']))
      .describe('slack, mattermost or teams'),
    webhook: z
      .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
      .describe('An incoming webhook'),
    notices: nameListSchema
      .pipe(z.array(z.enum(NOTICE_KINDS)))
      .optional()
      .describe('The kinds that it gets; by default all'),
    users: nameListSchema.optional().describe('It is these users’ own channel, and gets only their notices'),
    direct: booleanSchema.prefault(false).describe('Mattermost: a direct message to the user of that name'),
  })
  .refine(({ kind, direct }) => !direct || kind === 'mattermost', {
    path: ['direct'],
    error: "only Mattermost's webhooks can send a direct message",
  });

const wording = z
  .strictObject({ subject: template(PLACEHOLDERS).optional(), body: template(PLACEHOLDERS).optional() })
  .optional();

export const notifySchema = z
  .strictObject({
    mail: mailSchema.optional().describe('The mail server'),
    chat: listOf(chatSchema).prefault([]).describe('Chat webhooks'),
    addresses: z.record(z.string(), address).prefault({}).describe('The address of each user named here'),
    admins: nameListSchema
      .pipe(z.array(z.string().refine(isAddress, AN_ADDRESS)))
      .prefault([])
      .describe('Addresses for the daily digest'),
    digestAt: nameSchema
      .refine((text) => /^(?:[01]?\d|2[0-3]):[0-5]\d$/.test(text), 'expected a time of day such as 08:00')
      .prefault('08:00')
      .describe("The digest's time of day, on the service's clock"),
    gather: durationSchema.prefault('30s').describe('How long a message waits for more of its kind'),
    spacing: durationSchema.prefault('10m').describe("The least time between a user's messages of one kind"),
    advice: template(['user', 'cluster']).optional().describe('What to do instead'),
    link: template(['user', 'cluster']).optional().describe("The site's rules, or the user's page"),
    wording: z
      .strictObject({ warning: wording, reaped: wording, limit: wording, notice: wording })
      .prefault({})
      .describe('Subjects and bodies in place of the usual ones'),
  })
  .refine(({ mail, admins, addresses }) => mail || admins.length + Object.keys(addresses).length === 0, {
    path: ['mail'],
    error: 'addresses need a mail server',
  })
  .refine(
    ({ mail, admins, addresses }) =>
      !mail || mail.domain !== undefined || admins.length + Object.keys(addresses).length > 0,
    { path: ['mail'], error: 'no mail would have an address; add domain, addresses or admins' },
  )
  .prefault({})
  .describe('How owners and admins are told');

export type NotifySettings = z.output<typeof notifySchema>;
export type MailSettings = NonNullable<NotifySettings['mail']>;
export type ChatSettings = NotifySettings['chat'][number];

/** A policy's text with no password of a mail server, and no web address beyond its host: any may be a webhook's. */
export function withoutSecretUrls(text: string): string {
  return text
    .replace(/(smtps?:\/\/)\S*@/gi, '$1***@')
    .replace(/(https?:\/\/)(?:[^\s/]*@)?([^\s/?'"]+)(?:[/?][^\s'"]*[^\s'",}\]])?/gi, (url, scheme, host) =>
      url === `${scheme}${host}` ? url : `${scheme}${host}/***`,
    );
}

import type { ChatSettings } from '../../config/policy/notify-settings';
import { DeliveryError, type Letter } from './channels';

/** Slack's limit for one text. In Teams' 28 KB and a Mattermost post it fits too. */
const MOST_CHARACTERS = 3000;
const TEAMS_MOST_LINES = 100;
/** The request itself is at fault, so another attempt is no use. */
const REFUSALS = [400, 413];

function clipped(text: string, most: number): string {
  // The cut must split neither an entity nor a character.
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/&\w*$|[\uD800-\uDBFF]$/, '')}…`;
}

function forSlack({ subject, body }: Letter): object {
  const escaped = (text: string): string =>
    clipped(text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'), MOST_CHARACTERS);
  const blocks = [subject, body].map((text) => ({
    type: 'section',
    text: { type: 'plain_text', text: escaped(text), emoji: false },
  }));
  return { text: escaped(subject), mrkdwn: false, unfurl_links: false, blocks };
}

/** Mattermost always reads Markdown, except in a code block, and rewrites `<!here>` and `<url|text>` even there. */
function forMattermost({ subject, body }: Letter): object {
  const text = clipped(`${subject}\n\n${body}`, MOST_CHARACTERS)
    .replaceAll('<', '‹')
    .replace(/`(?=`)/g, '`\u200B');
  return { text: `\`\`\`\n${text}\n\`\`\`` };
}

/** A `TextRun` is the one text of a card that is not Markdown. It would still fill in `{{DATE(…)}}`. */
function forTeams({ subject, body }: Letter): object {
  const block = (text: string, style: object): object => ({
    type: 'RichTextBlock',
    inlines: [{ type: 'TextRun', text: text.replace(/\{(?=\{)/g, '{\u200B'), ...style }],
  });
  const lines = clipped(body, MOST_CHARACTERS).split(/\n+/).slice(0, TEAMS_MOST_LINES);
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.2',
    body: [block(subject, { weight: 'Bolder' }), ...lines.map((line) => block(line, {}))],
  };
  const attachment = { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content };
  return { type: 'message', attachments: [attachment] };
}

const PAYLOADS = { slack: forSlack, mattermost: forMattermost, teams: forTeams };

/** No error holds the URL, or the server's words, which may repeat it. */
export async function sendChat(
  { kind, webhook, direct }: ChatSettings,
  letter: Letter & { user: string | null },
  signal: AbortSignal,
): Promise<void> {
  const body = JSON.stringify({ ...PAYLOADS[kind](letter), ...(direct && { channel: `@${letter.user}` }) });
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(webhook, { method: 'POST', headers, body, redirect: 'manual', signal }).catch(
    (error: { cause?: { code?: string } }) => {
      throw new DeliveryError(
        `the webhook cannot be reached: ${error.cause?.code ?? 'no answer'}`,
        'channel',
      );
    },
  );
  await response.body?.cancel();
  const { ok, status } = response;
  if (ok) return;
  // A user who has no account there must not hold up the others.
  const isOfUser = direct && status >= 400 && status < 500 && status !== 429;
  const extent = REFUSALS.includes(status) ? 'never' : isOfUser ? 'later' : 'channel';
  throw new DeliveryError(`the webhook answered ${status}`, extent);
}

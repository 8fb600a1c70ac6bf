import type { Delivery, Story, Why } from './contract/notices';
import { formatCount, plural, printable } from './format';
import { describeOperator } from './rule-operator';

/** "2027-01-31 14:02:09 UTC", for a reader whose time zone is not known. */
export function formatUtc(at: number): string {
  return `${new Date(at).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

export function describeDelivery({ channel, to, state, attempts, detail }: Delivery): string {
  const fate = {
    sent: 'accepted by the server',
    simulated: 'simulated, and not sent',
    failed: 'not delivered',
    waiting: attempts === 0 ? 'waiting to be sent' : `still waiting after ${plural(attempts, 'attempt')}`,
  }[state];
  return `${channel}${to === null ? '' : ` to ${to}`}: ${fate}${detail === null ? '' : ` (${detail})`}`;
}

function labelled(label: string, lines: readonly string[]): string[] {
  return lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(10)}${line}`);
}

function storyLines(story: Story): string[] {
  const { processes, processCount, notices, reasons } = story;
  const unlisted = processCount - processes.length;
  const told = notices.map((notice) => {
    const at = notice.state === 'waiting' ? notice.createdAt : notice.at;
    return `${formatUtc(at)}  "${notice.kind}" by ${describeDelivery(notice)}`;
  });
  return [
    `${formatUtc(story.at)}, on ${story.host} of ${story.cluster}`,
    ...labelled('What ran', [
      ...processes.map(({ pid, args, outcome }) => `PID ${pid}, ${outcome}: ${args ?? 'command not known'}`),
      ...(unlisted > 0 ? [`and ${formatCount(unlisted)} more`] : []),
    ]),
    ...labelled('Why', story.evidence),
    ...labelled('Verdict', reasons.length > 0 ? [reasons.join(', ')] : []),
    ...labelled('By', [describeOperator(story.operator)]),
    ...labelled(
      'Steps',
      story.steps.map(({ at, text }) => `${formatUtc(at)}  ${text}`),
    ),
    ...labelled('Notices', told.length > 0 ? told : ['No mail or chat message is on record']),
    ...labelled('Request', [story.id]),
  ];
}

/** The answer as plain lines, for a terminal or a ticket. */
export function whyLines(
  { user, stories, more, gaps }: Why,
  about: { job?: string; pid?: number },
): string[] {
  const subject = [
    ...(about.pid === undefined ? [] : [`PID ${about.pid}`]),
    ...(about.job === undefined ? [] : [`job ${about.job}`]),
    about.pid === undefined && about.job === undefined ? `the work of ${user}` : user,
  ].join(' of ');
  const lines =
    stories.length === 0
      ? [
          `${gaps.length > 0 ? 'What could be read' : "Rackwarden's audit log"} has no warning, signal or limit for ${subject}.`,
          'A scheduler or the kernel may also end a process, as at a time limit or when memory runs out.',
        ]
      : [`What Rackwarden did to ${subject}`, ...stories.flatMap((story) => ['', ...storyLines(story)])];
  const notes = [
    ...(more ? ['Earlier records are left out.'] : []),
    ...gaps.map((gap) => `Not known: ${gap}`),
  ];
  return [...lines, ...(notes.length > 0 ? ['', ...notes] : [])].map(printable);
}

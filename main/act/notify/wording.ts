import type { NoticeKind, OwnerNoticeKind } from '../../../shared/contract/notices';
import { formatCount, plural, printable } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { formatUtc } from '../../../shared/notices';
import { describeOperator } from '../../../shared/rule-operator';
import { type NotifySettings, PLACEHOLDER, type Placeholder } from '../../config/policy/notify-settings';
import { mention } from '../enforce/events';
import type { NoticeItem } from '../outbox/outbox';
import type { Letter } from './channels';

const MOST_GROUPS = 8;
const MOST_IN_GROUP = 5;
const MOST_SUBJECT_CHARACTERS = 200;

const SUBJECT = '[{cluster}] {summary}';
const BODY = '{summary}.\n\n{details}\n\n{advice}\n\n{link}';

const USE_A_JOB = 'Please run such work as a job, through the scheduler.';
const ADVICE_BY_REASON: Partial<Record<string, string>> = {
  'job-ended': 'Please have your job wait for what it starts, or end it, before the job itself ends.',
  'over-limit': `This node is shared, and is meant for light work. ${USE_A_JOB}`,
};
const ONLY_A_NOTICE = 'Nothing was ended. Please check that this is what you meant to run.';
const STILL_TIME = 'Save your work and end it yourself before then, or ask the admins for more time.';

export interface Notice {
  kind: NoticeKind;
  user: string | null;
  clusterName: string;
  items: readonly NoticeItem[];
}

/** In one pass, so that a user's text is never read as a placeholder. */
function fill(template: string, values: Partial<Record<string, string>>): string {
  return template.replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole);
}

/** A descendant's evidence only repeats its parent's. It stands if there is no other. */
export function withoutDescendants<Item extends Pick<NoticeItem, 'reason'>>(
  items: readonly Item[],
): readonly Item[] {
  const roots = items.filter(({ reason }) => reason !== 'rogue-parent');
  return roots.length > 0 ? roots : items;
}

function andMore(shown: string[], count: number, indent = ''): string[] {
  return count > 0 ? [...shown, `${indent}and ${formatCount(count)} more`] : shown;
}

function groupLines(items: [NoticeItem, ...NoticeItem[]], now: number): string[] {
  const [{ at, text, host, process, deadline, operator }] = items;
  const fate =
    deadline === undefined
      ? `${text} at ${formatUtc(at)}`
      : `to be ${text} at ${formatUtc(deadline)}${deadline < now ? ', which has passed: this message was held up' : ''}`;
  const listed = items.flatMap((item) => (item.process ? [`  ${mention(item.process)}`] : []));
  const evidence = new Set(withoutDescendants(items).flatMap((item) => item.evidence ?? []));
  return [
    process ? `On ${host}, ${fate}:` : `${formatUtc(at)}: ${text}`,
    ...andMore(listed.slice(0, MOST_IN_GROUP), listed.length - MOST_IN_GROUP, '  '),
    ...[...evidence].slice(0, 2).map((sentence) => `  Why: ${sentence}`),
    ...(operator === undefined ? [] : [`  By: ${describeOperator(operator)}`]),
  ].map(printable);
}

function detailsOf(items: readonly NoticeItem[], now: number): string {
  const groups = [...groupBy(items, ({ requestId, host, text }) => `${requestId} ${host} ${text}`).values()];
  // Of a limit's course, the latest matters most.
  const shown = items[0]?.process ? groups.slice(0, MOST_GROUPS) : groups.slice(-MOST_GROUPS);
  const unlisted = items.length - shown.flat().length;
  return andMore(
    shown.map((group) => groupLines(group, now).join('\n')),
    unlisted,
  ).join('\n\n');
}

function summaryOf(kind: OwnerNoticeKind, items: readonly NoticeItem[], user: string, hosts: string): string {
  if (kind === 'limit') return items.at(-1)?.text ?? '';
  if (kind === 'notice') return `A notice about the work of ${user}${hosts && ` on ${hosts}`}`;
  const fates = [...new Set(items.map(({ text }) => text))].join(' or ');
  const verb = kind === 'warning' ? 'will be' : items.length === 1 ? 'was' : 'were';
  return `${plural(items.length, 'process')} of ${user} on ${hosts} ${verb} ${fates}`;
}

function adviceOf(kind: OwnerNoticeKind, items: readonly NoticeItem[], ofSite: string | undefined): string {
  const usual = new Set(
    withoutDescendants(items).map(({ reason }) => ADVICE_BY_REASON[reason ?? ''] ?? USE_A_JOB),
  );
  const advice = ofSite ?? (kind === 'notice' ? ONLY_A_NOTICE : [...usual].join(' '));
  return kind === 'warning' && ofSite === undefined ? `${STILL_TIME}\n${advice}` : advice;
}

function asSubject(text: string): string {
  const line = printable(text.replace(/\s*\n\s*/g, ' '));
  return line.length > MOST_SUBJECT_CHARACTERS ? `${line.slice(0, MOST_SUBJECT_CHARACTERS - 1)}…` : line;
}

/** A notice in the site's words. */
export function letterOf(settings: NotifySettings, notice: Notice, now: number): Letter {
  const { kind, clusterName } = notice;
  const names = { user: printable(notice.user ?? ''), cluster: printable(clusterName) };
  if (kind === 'digest' || kind === 'test') {
    const [summary = '', ...lines] = notice.items.map(({ text }) => printable(text));
    return { subject: asSubject(fill(SUBJECT, { ...names, summary })), body: lines.join('\n') };
  }
  // A process that was warned again while its message waited is listed once, with the later deadline.
  const items = [...new Map(notice.items.map((item, index) => [item.process?.id ?? index, item])).values()];
  const nodes = [...new Set(items.flatMap(({ host }) => host ?? []))];
  const folded = printable(foldHostList(nodes));
  const hosts = folded.length > 60 && nodes.length > 1 ? plural(nodes.length, 'node') : folded;
  const deadline = items.reduce((first, item) => Math.min(first, item.deadline ?? Infinity), Infinity);
  const inUrl = { user: encodeURIComponent(names.user), cluster: encodeURIComponent(names.cluster) };
  const values: Record<Placeholder, string> = {
    ...names,
    summary: printable(summaryOf(kind, items, names.user, hosts)),
    count: formatCount(items.length),
    hosts,
    deadline: deadline === Infinity ? '' : formatUtc(deadline),
    details: detailsOf(items, now),
    advice: adviceOf(kind, items, settings.advice && fill(settings.advice, names)),
    link: fill(settings.link ?? '', inUrl),
  };
  const { subject = SUBJECT, body = BODY } = settings.wording[kind] ?? {};
  return { subject: asSubject(fill(subject, values)), body: fill(body, values).trim() };
}

import type { Delivery } from '../../../shared/contract/notices';
import type { AuditEntry } from '../../../shared/contract/reap';
import { formatCount, plural } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { describeDelivery, formatUtc } from '../../../shared/notices';
import type { Actions } from '../enforce/actions';
import { isOnCluster } from './on-cluster';

const MOST_USERS = 8;
const MOST_UNDELIVERED = 5;
const PAGE = 10_000;
const MOST_PAGES = 20;

const COUNTED: [title: string, isCounted: (entry: AuditEntry) => boolean][] = [
  ['Processes ended', ({ outcome }) => outcome === 'gone'],
  ['Processes warned', ({ outcome }) => outcome === 'warned'],
  ['Limits set', ({ action, outcome }) => action === 'limit' && outcome === 'applied'],
  ['Survived KILL', ({ outcome }) => outcome === 'survived'],
  ['Refused or unconfirmed', ({ outcome }) => outcome === 'denied' || outcome === 'unconfirmed'],
  ['Matches of notify rules', ({ event }) => event === 'notice'],
  ['Matches in shadow mode', ({ event }) => event === 'shadow'],
];

/** The latest moment, up to `now`, at which the clock showed this time of day. */
export function lastTimeOfDay(time: string, now: number): number {
  const [hours = 0, minutes = 0] = time.split(':').map(Number);
  const date = new Date(now);
  if (date.setHours(hours, minutes, 0, 0) > now) date.setDate(date.getDate() - 1);
  return date.getTime();
}

function tally(title: string, users: readonly string[]): string[] {
  const counts = [...groupBy(users, (user) => user)].toSorted(([, a], [, b]) => b.length - a.length);
  const named = counts.slice(0, MOST_USERS).map(([user, own]) => `${user} ${formatCount(own.length)}`);
  if (counts.length > MOST_USERS) named.push(plural(counts.length - MOST_USERS, 'other'));
  return users.length === 0 ? [] : [`${title}: ${formatCount(users.length)} (${named.join(', ')})`];
}

/** The summary, and then the lines of the body. */
export async function digestLines(
  { context, auditReader }: Actions,
  { since, undelivered, halted }: { since: number; undelivered: readonly Delivery[]; halted: boolean },
): Promise<string[]> {
  const { fleet } = context;
  const users = COUNTED.map((): string[] => []);
  let next: number | null | undefined;
  for (let page = 0; page < MOST_PAGES && next !== null; page++) {
    const found = await auditReader.query({ since, before: next, limit: PAGE });
    const entries = found.entries.filter((entry) => isOnCluster(context, entry));
    for (const [index, [, isCounted]] of COUNTED.entries())
      users[index]?.push(...entries.filter(isCounted).map(({ user }) => user ?? 'no user'));
    next = found.next;
  }
  const live = [...fleet.nodes.values()].filter(({ state }) => state === 'live');
  const rogues = live.flatMap((node) => node.rogues.map((process) => node.view(process).user));
  const unanswered = fleet.schedulers.views().filter(({ status }) => status.state !== 'complete');
  const acts = COUNTED.flatMap(([title], index) => tally(title, users[index] ?? []));
  const seen = `${formatCount(live.length)} of ${plural(fleet.nodes.size, 'node')}`;
  return [
    `Daily digest: ${plural(users[0]?.length ?? 0, 'process')} ended; ${formatCount(rogues.length)} rogue now on ${seen}`,
    `Since ${formatUtc(since)}${next === null ? '' : `, in the last ${formatCount(PAGE * MOST_PAGES)} audit entries`}`,
    ...(acts.length > 0 ? acts : ['Nothing was warned, limited or ended.']),
    '',
    `Now, with ${seen} in sight`,
    ...(rogues.length > 0 ? tally('Rogue processes', rogues) : ['No rogue is in sight.']),
    ...unanswered.map(({ status }) => `${status.label} gives no whole answer, so there may be more.`),
    ...(halted ? ['The circuit breaker has halted automatic action.'] : []),
    ...(undelivered.length > 0 ? ['', `${plural(undelivered.length, 'notice')} did not get through`] : []),
    ...undelivered
      .slice(0, MOST_UNDELIVERED)
      .map((delivery) => `${delivery.user ?? 'The admins'}, by ${describeDelivery(delivery)}`),
  ];
}

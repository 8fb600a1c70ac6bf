import type { Leftover, LeftoverItem } from '../../../shared/contract/leftovers';
import { groupBy } from '../../../shared/group-by';
import type { JudgingInput } from '../../rules/judging';
import { isListed, ownerOf } from '../../rules/owners';
import { RuleContext } from '../../rules/rule-context';
import { systemAccountsIn } from '../../rules/system';
import { tenancyOf } from '../../rules/tenancy';
import { removalCommand } from './removal-command';
import type { Scan, ScannedItem } from './scan';
import type { Work } from './work-on-nodes';

const MOST_ITEMS = 200;

export interface Reading extends Scan {
  readAt: number;
  /** Monotonic. Only a scheduler answer that was requested later knows every job that made these files. */
  receivedAt: number;
}

/** The rest of a row is made only for the rows on a page. */
export type Finding = Pick<Leftover, 'host' | 'user' | 'uid' | 'bytes'> & { row(): Leftover };

const sumOf = (items: readonly LeftoverItem[]): number => items.reduce((sum, { bytes }) => sum + bytes, 0);

function schedulerDoubt(
  { evidence: { mode, answers } }: RuleContext,
  { receivedAt }: Reading,
): string | null {
  if (mode === 'none') return null;
  if (mode !== 'asking' || answers.length === 0) return 'no scheduler answers';
  const unsure = answers.find(
    ({ doubt, requestedAt }) => doubt !== null || (requestedAt ?? -Infinity) < receivedAt,
  );
  if (!unsure) return null;
  return unsure.unmatched
    ? `${unsure.label} does not know the node`
    : `${unsure.label} has given no whole, current answer`;
}

function rowOf(
  heading: Pick<Leftover, 'host' | 'user' | 'uid' | 'bytes'>,
  owned: readonly ScannedItem[],
  { readAt, incomplete }: Reading,
  hostname: string,
  obstacle: string | null,
): Leftover {
  const largest = owned
    .toSorted((a, b) => b.bytes - a.bytes || a.name.localeCompare(b.name))
    .slice(0, MOST_ITEMS);
  const unused = largest.filter(({ inUse }) => !inUse);
  const withheld = obstacle ?? (unused.length === 0 ? 'Running work uses all of it' : null);
  const bytesOf = (wanted: LeftoverItem['kind']): number =>
    sumOf(owned.filter(({ kind }) => kind === wanted));
  return {
    ...heading,
    shmBytes: bytesOf('shm'),
    tmpBytes: bytesOf('tmp'),
    segmentBytes: incomplete.has('segment') ? bytesOf('segment') || null : bytesOf('segment'),
    unmeasured: [
      ...new Set([...incomplete, ...owned.flatMap(({ kind, measured }) => (measured ? [] : kind))]),
    ],
    changedAt: owned.reduce((latest, { changedAt }) => Math.max(latest, changedAt), 0),
    readAt,
    itemCount: owned.length,
    items: largest.map(({ uid: _, rawName: __, ...item }) => item),
    command: withheld === null ? removalCommand(hostname, heading.uid, unused) : null,
    withheld,
  };
}

/** Of all that a node holds, what belongs to users who have no job there now. Pure. */
export function judgeLeftovers(
  input: JudgingInput,
  reading: Reading,
  work: Work,
): { findings: Finding[]; gaps: string[] } {
  const { host, policy } = input;
  const snapshot = {
    ...input.snapshot,
    userNames: new Map([...input.snapshot.userNames, ...reading.userNames]),
  };
  const { loginUid, hostname, partlyVisible } = snapshot.facts;
  const context = new RuleContext({ ...input, snapshot });
  const doubt = schedulerDoubt(context, reading);
  if (doubt !== null) return { findings: [], gaps: [`who has a job is not known: ${doubt}`] };

  const systemAccountOf = systemAccountsIn(context);
  const named = new Set(work.named);
  const gaps = new Set(reading.gaps);
  const findings: Finding[] = [];
  for (const [uid, items] of groupBy(reading.items, (item) => item.uid)) {
    const owner = ownerOf(snapshot, uid);
    const isAmong = (uids: readonly number[]): boolean => uids.includes(uid) || uids.includes(owner.uid);
    const groups = reading.groups.get(owner.uid);
    const isExempt =
      isListed(owner, policy.exempt.users) ||
      (policy.exempt.self && owner.uid === loginUid) ||
      groups?.some((group) => policy.exempt.groups.has(group));
    if (isExempt || systemAccountOf(owner) || isAmong(work.placed)) continue;
    const tenancy = tenancyOf(context, owner);
    if (tenancy.held) continue;
    const lacksGroups = policy.exempt.groups.size > 0 && owner.naming === 'named' && !groups;
    if (owner.naming === 'pending' || lacksGroups || tenancy.unallocated.verdict !== 'rogue') {
      gaps.add(`it is not known who uid ${uid} is`);
      continue;
    }
    const hidden =
      partlyVisible === null ? null : `Some processes are hidden from this login, and may use it`;
    const obstacle = isAmong(work.running) ? `${owner.name} still has processes on ${host}` : hidden;
    const heading = { host, user: owner.name, uid, bytes: sumOf(items) };
    const owned = (): ScannedItem[] =>
      items.map((item) => ({ ...item, inUse: item.inUse || named.has(item.name) }));
    findings.push({ ...heading, row: () => rowOf(heading, owned(), reading, hostname, obstacle) });
  }
  return { findings, gaps: [...gaps] };
}

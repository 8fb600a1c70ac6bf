import type { Delivery, Story, Why, WhyQuery } from '../../../shared/contract/notices';
import type { AuditEntry, AuditPage, Outcome } from '../../../shared/contract/reap';
import { messageOf } from '../../../shared/errors';
import { plural } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { describeOperator } from '../../../shared/rule-operator';
import type { EntryQuery } from '../audit/audit-query';
import type { NoticeTopic } from '../outbox/outbox';
import { withoutDescendants } from './wording';

const PAGE = 10_000;
const MOST_PAGES = 10;
const MOST_PROCESSES = 10;
const MOST_EVIDENCE = 3;

const OUTCOMES: Record<Outcome, string> = {
  gone: 'ended',
  'already-gone': 'had already ended',
  spared: 'left alone',
  denied: 'could not be acted on',
  survived: 'survived',
  unconfirmed: 'outcome not known',
  applied: 'applied',
  warned: 'warned',
};

export interface WhySources {
  entries(query: EntryQuery): AuditPage | Promise<AuditPage>;
  notices(topic: NoticeTopic): Delivery[];
  covers(entry: AuditEntry): boolean;
  /** An earlier release logged command lines with their secrets, and a story goes into a ticket. */
  mask(text: string): string;
}

type Entries = [AuditEntry, ...AuditEntry[]];

/** What a deadline does on a node is the request `ID/HOST`. */
const requestOf = ({ requestId }: AuditEntry): string => requestId.replace(/\/.*/s, '');

function isOfStory({ event, action, host }: AuditEntry): boolean {
  if (host === null || action === 'change-cgroup') return false;
  return ['intent', 'outcome', 'notice', 'limit'].includes(event);
}

function outcomeOf({ event, action, outcome }: AuditEntry): string {
  if (outcome === null) return event === 'notice' ? 'only reported' : OUTCOMES.unconfirmed;
  return outcome === 'applied' ? `${action} applied` : OUTCOMES[outcome];
}

function stepOf(entries: Entries, requester: string): Story['steps'][number] {
  const [first] = entries;
  const { at, event, action, detail, processId, outcome, operator } = first;
  const by = operator === requester ? '' : `, by ${describeOperator(operator)}`;
  if (processId === null)
    return { at, text: `${outcome === 'applied' ? '' : `${action}: `}${detail ?? outcome}${by}` };
  const count = plural(entries.length, 'process');
  const what = event === 'intent' ? `sending ${action} to ${count}` : `${count}: ${outcomeOf(first)}`;
  return { at, text: `${what}${detail === null ? '' : ` (${detail})`}${by}` };
}

function storyOf(entries: Entries, notices: Delivery[], pid: number | undefined): Story {
  const [first] = entries;
  const byProcess = [...groupBy(entries, ({ processId }) => processId).values()];
  const processes = byProcess
    .flatMap((own) => {
      const [{ pid: ownPid, args }] = own;
      return ownPid === null ? [] : [{ pid: ownPid, args, outcome: outcomeOf(own.at(-1) ?? own[0]) }];
    })
    .sort((a, b) => Number(b.pid === pid) - Number(a.pid === pid));
  const judged = byProcess.flatMap((own) => own.find(({ evidence }) => evidence) ?? []);
  const roots = withoutDescendants(judged);
  const steps = groupBy(
    entries.filter(({ event, action }) => event !== 'intent' || action !== 'warn'),
    ({ event, action, outcome, detail }) => JSON.stringify([event, action, outcome, detail]),
  );
  return {
    id: requestOf(first),
    cluster: first.cluster,
    host: first.host ?? '',
    at: first.at,
    operator: first.operator,
    processes: processes.slice(0, MOST_PROCESSES),
    processCount: processes.length,
    reasons: [
      ...new Set(roots.flatMap(({ verdict, reason }) => (verdict ? [`${verdict} (${reason})`] : []))),
    ],
    evidence: [...new Set(roots.flatMap(({ evidence }) => evidence ?? []))].slice(0, MOST_EVIDENCE),
    steps: [...steps.values()].map((own) => stepOf(own, first.operator)),
    notices,
  };
}

/** The log has a job only in the evidence. An array's id finds its tasks. */
function namesJob({ evidence }: AuditEntry, job: string): boolean {
  const named = [...(evidence ?? '').matchAll(/(?<!'s )\b(?:job|probably) ([\w.+[\]-]*[\w\]])/g)];
  return named.some(
    ([, id = '']) => id === job || (id.startsWith(job) && /[_.+[]/.test(id.charAt(job.length))),
  );
}

/** What was done to one user's work, from the audit log and the outbox. */
export async function whyOf(sources: WhySources, { user, job, pid, since, limit }: WhyQuery): Promise<Why> {
  const entries: AuditEntry[] = [];
  let next: number | null | undefined;
  for (let page = 0; page < MOST_PAGES && next !== null; page++) {
    const found = await sources.entries({ user, before: next, limit: PAGE });
    entries.push(...found.entries.filter((entry) => isOfStory(entry) && sources.covers(entry)));
    next = found.next;
  }
  // A story is told whole, also where it began before `since`.
  const matching = [...groupBy(entries.toReversed(), (entry) => `${requestOf(entry)} ${entry.host}`).values()]
    .filter((own) => since === undefined || own.some(({ at }) => at >= since))
    .filter((own) => pid === undefined || own.some((entry) => entry.pid === pid))
    .filter((own) => job === undefined || own.some((entry) => namesJob(entry, job)))
    .toReversed();
  const gaps = new Set(
    next === null ? [] : [`what came before the last ${PAGE * MOST_PAGES} audit entries of ${user}`],
  );
  const noticesOf = ([first]: Entries): Delivery[] => {
    try {
      return sources.notices({ user, requestId: requestOf(first), host: first.host ?? '', at: first.at });
    } catch (error) {
      gaps.add(`which notices were sent: ${messageOf(error)}`);
      return [];
    }
  };
  const stories = matching.slice(0, limit).map((own): Story => {
    const story = storyOf(own, noticesOf(own), pid);
    return {
      ...story,
      processes: story.processes.map((each) => ({ ...each, args: each.args && sources.mask(each.args) })),
      evidence: story.evidence.map((text) => sources.mask(text)),
    };
  });
  return { user, stories, more: matching.length > limit, gaps: [...gaps] };
}

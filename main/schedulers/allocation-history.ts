import type { Answer, AnsweredJob } from './adapter';
import type { Allocation } from './evidence';

const MEMORY_MS = 3_600_000;
const ENDED_PER_NODE = 256;
/** Schedulers give whole seconds. */
const ROUNDING_MS = 1000;
/** Stands for every node; no node has an empty name. */
const ANYWHERE = '';

/** An answer, with the console's monotonic times on either side of it. */
export interface TimedAnswer {
  answer: Answer;
  requestedAt: number;
  receivedAt: number;
}

interface Entry {
  allocation: Allocation;
  listedAt: number;
}
type Page = Map<string, Entry>;

// Both conversions err towards a longer allocation.
function startOf(time: number | null, { answer, requestedAt }: TimedAnswer): number | null {
  return time === null ? null : requestedAt - Math.max(0, answer.now - time) - ROUNDING_MS;
}

function endOf(time: number | null, { answer, receivedAt }: TimedAnswer): number {
  return time === null ? receivedAt : Math.min(receivedAt, receivedAt - (answer.now - time) + ROUNDING_MS);
}

/** A script may give one id to several users' jobs. */
function keyOf({ id, uid, user }: AnsweredJob): string {
  return `${id}\n${uid ?? user}`;
}

export function allocationOf(job: AnsweredJob, node: string, timed: TimedAnswer): Allocation {
  const share = job.shares?.get(node);
  return {
    kind: 'job',
    id: job.id,
    aliases: share?.aliases ? [...job.aliases, ...share.aliases] : job.aliases,
    user: job.user,
    uid: job.uid,
    startedAt: startOf(job.startedAt, timed),
    endedAt: job.phase === 'ended' ? endOf(job.endedAt, timed) : null,
    windDownMs: job.windDownMs,
    oneLauncher: job.oneLauncher,
    gpuIndexes: share?.gpuIndexes ?? null,
    pids: share?.pids ?? [],
  };
}

/** A job that is listed again keeps its earliest start, and the end that it was first given. */
function merged(listed: Allocation, known: Allocation | undefined, endGiven: boolean): Allocation {
  if (known === undefined) return listed;
  const startedAt =
    listed.startedAt === null || known.startedAt === null
      ? null
      : Math.min(listed.startedAt, known.startedAt);
  const endedAt = listed.endedAt === null || endGiven ? listed.endedAt : (known.endedAt ?? listed.endedAt);
  return { ...listed, startedAt, endedAt };
}

/** Who holds each node and who lately held it, over all of one scheduler's answers. */
export class AllocationHistory {
  private readonly pages = new Map<string, Page>();
  private readonly forgottenUntil = new Map<string, number>();

  record(timed: TimedAnswer): void {
    const { answer, receivedAt } = timed;
    const listed = new Set<Entry>();
    const write = (node: string, key: string, allocation: Allocation, endGiven: boolean): void => {
      const page = this.pages.get(node) ?? new Map<string, Entry>();
      const entry = {
        allocation: merged(allocation, page.get(key)?.allocation, endGiven),
        listedAt: receivedAt,
      };
      this.pages.set(node, page.set(key, entry));
      listed.add(entry);
    };

    // Live jobs go last, so that they win over an earlier run under the same id.
    for (const phase of ['ended', 'live']) {
      for (const job of answer.jobs.filter((each) => each.phase === phase)) {
        const key = keyOf(job);
        if (phase === 'live' && !job.anywhere) this.pages.get(ANYWHERE)?.delete(key);
        for (const node of job.anywhere ? [ANYWHERE] : job.nodes) {
          write(node, key, allocationOf(job, node, timed), job.endedAt !== null);
        }
      }
    }
    for (const { name, user, nodes, startedAt } of answer.reservations) {
      const allocation: Allocation = {
        kind: 'reservation',
        id: name,
        aliases: [],
        user,
        uid: null,
        startedAt: startOf(startedAt, timed),
        endedAt: null,
        gpuIndexes: null,
        pids: [],
      };
      for (const node of nodes) write(node, `reservation\n${name}\n${user}`, allocation, false);
    }
    this.endUnlisted(timed, listed);
    this.forget(receivedAt);
  }

  allocationsOn(nodes: readonly string[]): Allocation[] {
    return [...nodes, ANYWHERE].flatMap((node) =>
      Array.from(this.pages.get(node)?.values() ?? [], (entry) => entry.allocation),
    );
  }

  /** Moves `since` up to the latest end that has been forgotten on these nodes. */
  rememberedSince(nodes: readonly string[], since: number): number {
    return Math.max(since, ...[...nodes, ANYWHERE].map((node) => this.forgottenUntil.get(node) ?? since));
  }

  /** Absence ends a job only in an answer that hides nothing, and on a node whose totals add up. */
  private endUnlisted(timed: TimedAnswer, listed: ReadonlySet<Entry>): void {
    const { answer, receivedAt } = timed;
    if (answer.partial !== null) return;
    const incomplete = new Set(answer.nodes.flatMap(({ name, unlistedWork }) => (unlistedWork ? name : [])));
    for (const node of incomplete) this.forgottenUntil.set(node, receivedAt);
    if (incomplete.size > 0) incomplete.add(ANYWHERE);
    const ended = new Map(
      answer.jobs.filter(({ phase }) => phase === 'ended').map((job) => [keyOf(job), job]),
    );
    for (const [node, page] of this.pages) {
      for (const [key, entry] of page) {
        const { allocation } = entry;
        const stated = ended.get(key);
        if (listed.has(entry) || (!stated && incomplete.has(node))) continue;
        if (allocation.endedAt !== null && !(allocation.unlisted && stated)) continue;
        // YARN dates an end from when the master unregistered, which may be long before it was last live here.
        const endedAt = allocation.endedAt ?? Math.max(endOf(stated?.endedAt ?? null, timed), entry.listedAt);
        entry.allocation = { ...allocation, endedAt, unlisted: !stated, pids: [] };
      }
    }
  }

  private forget(now: number): void {
    for (const [node, page] of this.pages) {
      const latestFirst = Array.from(page, ([key, { allocation, listedAt }]) => ({
        key,
        ended: allocation.endedAt !== null,
        at: allocation.endedAt ?? listedAt,
      })).sort((a, b) => b.at - a.at);
      let endedCount = 0;
      for (const { key, ended, at } of latestFirst) {
        if (now - at <= MEMORY_MS && (!ended || ++endedCount <= ENDED_PER_NODE)) continue;
        page.delete(key);
        this.forgottenUntil.set(node, Math.max(at, this.forgottenUntil.get(node) ?? at));
      }
      if (page.size === 0) this.pages.delete(node);
    }
  }
}

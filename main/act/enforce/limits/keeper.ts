import { createHash } from 'node:crypto';
import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { plural } from '../../../../shared/format';
import { groupBy } from '../../../../shared/group-by';
import { doublingDelay } from '../../../base/retry-delay';
import { type Lock, tryLock } from '../../../base/sqlite/lock';
import { until } from '../../../base/waiting';
import type { FleetNode } from '../../../fleet/fleet';
import type { Actions } from '../actions';
import { presenceOn, Reconciliation } from './reconcile';
import type { StoredLimit } from './records';
import type { LimitStore } from './store';

/** The node is asked this often even if nothing seems to have changed. */
const RECHECK_MS = 60_000;
const RETRY_MS = 5000;
const LOOK_MS = 3000;
const LATE_MS = 15_000;
const LOCK_PATIENCE_MS = 130_000;
/** sshd allows a link ten sessions by default. */
const AT_ONCE_ON_A_NODE = 2;

interface Kept {
  /** The limits in force, the link and the user's logins, as they were when the node was last asked. */
  limits: string;
  link: unknown;
  logins: string;
  dueAt: number;
  lookedAt: number;
  failures: number;
  isBusy: boolean;
}

/** Keeps the nodes in line with the stored limits. Any console of the data folder may, one at a time for each cgroup. */
export class LimitKeeper {
  private readonly kept = new WeakMap<FleetNode, Map<number, Kept>>();
  private readonly queues = new WeakMap<FleetNode, LimitFunction>();
  private readonly underWay = new Set<Promise<unknown>>();
  private isClosed = false;

  constructor(
    private readonly actions: Actions,
    private readonly store: LimitStore,
  ) {}

  /** Never rejects for a node's sake: that failure is stored with its limit. Passes may overlap. */
  async pass({ onlyEnded = false } = {}): Promise<void> {
    const { context, state } = this.actions;
    const now = context.clock.now();
    const limits = this.store.limits();
    state.take(
      'lifted',
      state.everywhere('lifted').filter(({ value }) => value.until <= now),
    );
    const late = limits.filter(({ record }) => record.value.until + LATE_MS < now);
    const named = late.slice(0, 5).map(({ record: { value } }) => `${value.user} on ${value.host}`);
    if (!onlyEnded)
      context.notify(
        'limits-overdue',
        late.length === 0
          ? null
          : `${plural(late.length, 'limit')} could not be lifted on time, and will be once the node allows: ${named.join(', ')}`,
      );
    const work = [...groupBy(limits, ({ node }) => node)].flatMap(([node, here]) =>
      node?.state === 'live'
        ? [...groupBy(here, ({ record }) => record.value.uid)].flatMap(([uid, own]) => {
            const values = own.map(({ record }) => record.value);
            return onlyEnded && values.every((limit) => limit.until > now)
              ? []
              : this.keep(node, uid, values);
          })
        : [],
    );
    await Promise.all(work);
  }

  /** Gives what is worth saying of the result. Rejects if the node is not known to be in line. */
  reconcile(node: FleetNode, uid: number): Promise<string[]> {
    const queue = this.queues.get(node) ?? pLimit(AT_ONCE_ON_A_NODE);
    this.queues.set(node, queue);
    const work = queue(async () => {
      const lock = await this.lock(node, uid);
      try {
        return await new Reconciliation(this.actions, this.store, node, uid).run();
      } finally {
        lock.release();
      }
    }).finally(() => this.underWay.delete(work));
    this.underWay.add(work);
    return work;
  }

  /** What a stalled node leaves undone is stored, so it is not waited for long. */
  async close(): Promise<void> {
    this.isClosed = true;
    await until(() => this.underWay.size === 0, 3000);
  }

  private async lock(node: FleetNode, uid: number): Promise<Lock> {
    // The node's own name is the same in every inventory.
    const name = createHash('sha256').update(node.snapshot?.facts.hostname ?? '');
    const file = join(
      this.actions.context.home,
      'locks',
      `limit-${name.digest('hex').slice(0, 12)}-${uid}.lock`,
    );
    const got: { lock: Lock | null } = { lock: null };
    await until(() => this.isClosed || (got.lock ??= tryLock(file)) !== null, LOCK_PATIENCE_MS);
    if (!got.lock)
      throw new Error(this.isClosed ? 'this console is closing' : 'another console is at work on it');
    return got.lock;
  }

  private async keep(node: FleetNode, uid: number, stored: StoredLimit[]): Promise<void> {
    const { clock } = this.actions.context;
    const onNode = this.kept.get(node) ?? new Map<number, Kept>();
    const kept = onNode.get(uid) ?? {
      limits: '',
      link: null,
      logins: '',
      dueAt: 0,
      lookedAt: 0,
      failures: 0,
      isBusy: false,
    };
    this.kept.set(node, onNode.set(uid, kept));
    const limits = stored.map((limit) => `${limit.id} ${limit.until > clock.now()}`).join();
    const isDue = limits !== kept.limits || node.connection !== kept.link || clock.monotonic() >= kept.dueAt;
    if (kept.isBusy || (!isDue && clock.monotonic() < kept.lookedAt + LOOK_MS)) return;
    Object.assign(kept, { limits, link: node.connection, lookedAt: clock.monotonic(), isBusy: true });
    try {
      const { sessions, loose, holdsJob } = await presenceOn(this.actions, node, String(uid));
      const logins = JSON.stringify([sessions, loose.length, holdsJob]);
      if (!isDue && logins === kept.logins) return;
      await this.reconcile(node, uid);
      Object.assign(kept, { logins, failures: 0, dueAt: clock.monotonic() + RECHECK_MS });
    } catch {
      kept.dueAt = kept.lookedAt = clock.monotonic() + doublingDelay(kept.failures++, RETRY_MS, RECHECK_MS);
    } finally {
      kept.isBusy = false;
    }
  }
}

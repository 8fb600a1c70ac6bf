import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Parsed } from '../../../shared/contract';
import type { TimeRequest } from '../../../shared/contract/own';
import { InputError } from '../../../shared/errors';
import { formatDuration } from '../../../shared/format';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { SharedFile } from '../../base/sqlite/shared-file';
import { withProcesses } from '../../fleet/fleet';
import type { Actions } from './actions';
import type { Snoozes } from './snoozes';

const MIGRATIONS = [
  `CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    cluster TEXT NOT NULL,
    at INTEGER NOT NULL,
    request TEXT NOT NULL
  )`,
];

const KEPT_MS = 31 * 86_400_000;
/** Any user can ask, and each request is an entry in the audit log. */
const MOST_IN_A_DAY = 50;

type Asked = Pick<TimeRequest, 'user' | 'host' | 'hosts' | 'command' | 'ids' | 'seconds' | 'reason'>;

/** Whether it is about this tree, whatever that has come to run. */
export function isAbout(request: TimeRequest, tree: Pick<Asked, 'user' | 'ids'>): boolean {
  if (request.user !== tree.user) return false;
  const asked = new Set(request.ids);
  return tree.ids.some((id) => asked.has(id));
}

/** Owners' requests for more time. They protect nothing until an operator makes a snooze of one. */
export class TimeRequests {
  private readonly file: SharedFile;
  private readonly answering = new Set<string>();

  constructor(
    private readonly actions: Actions,
    private readonly snoozes: Snoozes,
  ) {
    this.file = new SharedFile(join(actions.context.home, 'time-requests.db'), MIGRATIONS);
  }

  /** The open cluster's, the oldest first. */
  all(): TimeRequest[] {
    const { cluster, clock } = this.actions.context;
    return this.file
      .rows<{ request: string }>(
        'SELECT request FROM requests WHERE cluster = ? AND at > ? ORDER BY at, rowid',
        [cluster.id, clock.now() - KEPT_MS],
      )
      .map(({ request }) => JSON.parse(request) as TimeRequest);
  }

  /** Those with no answer that no later one has replaced. */
  waiting(): TimeRequest[] {
    const all = this.all();
    return all.filter(
      (request, index) =>
        !request.answer &&
        !all
          .slice(index + 1)
          .some((later) => later.hosts.length >= request.hosts.length && isAbout(later, request)),
    );
  }

  ask(asked: Asked, operator: string): void {
    const at = this.actions.context.clock.now();
    const today = this.all().filter((each) => each.user === asked.user && each.at > at - 86_400_000);
    if (today.length >= MOST_IN_A_DAY)
      throw new InputError(`You have asked ${MOST_IN_A_DAY} times in a day. Write to the help desk instead.`);
    const request = { id: randomUUID(), ...asked, at, answer: null };
    this.store(request);
    this.record(operator, 'ask-for-time', request, `${formatDuration(asked.seconds)}: ${asked.reason}`);
    const { id, user, hosts, command, seconds, reason } = request;
    const message = `${user} asks for ${formatDuration(seconds)} for ${command} on ${foldHostList(hosts)}: ${reason}`;
    this.actions.announce({ event: 'time-request', message, id, user, hosts, seconds });
  }

  async answer({ id, grant, seconds, note }: Parsed<'timeRequests.answer'>, operator: string): Promise<void> {
    const request = this.waiting().find((each) => each.id === id);
    if (!request || this.answering.has(id))
      throw new InputError('That request waits no more: it was answered, or its owner has asked anew');
    this.answering.add(id);
    try {
      const until = grant ? await this.snooze(request, seconds ?? request.seconds, note, operator) : null;
      this.store({ ...request, answer: { until, note } });
      if (!grant) this.record(operator, 'decline-time', request, note || null);
    } finally {
      this.answering.delete(id);
    }
  }

  close(): void {
    this.file.close();
  }

  private snooze(request: TimeRequest, seconds: number, answer: string, operator: string): Promise<number> {
    const { user, command, hosts, ids, reason } = request;
    const note = [`${user} asked: ${reason}`, answer].filter(Boolean).join('; ');
    return withProcesses(
      this.actions.context.fleet,
      ids,
      () => this.snoozes.add({ user, command, hosts, ids, seconds, note }, operator).until,
    );
  }

  private store(request: TimeRequest): void {
    const { cluster, clock } = this.actions.context;
    const database = this.file.forWriting();
    database.prepare('DELETE FROM requests WHERE at <= ?').run([clock.now() - KEPT_MS]);
    database
      .prepare(
        'INSERT INTO requests VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET request = excluded.request',
      )
      .run(request.id, cluster.id, request.at, JSON.stringify(request));
  }

  private record(
    operator: string,
    action: string,
    { user, host, command }: TimeRequest,
    detail: string | null,
  ): void {
    this.actions.recordProtective(operator, 'protection', action, [{ user, host, args: command, detail }]);
  }
}

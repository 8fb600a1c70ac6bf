import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Delivery, NoticeKind } from '../../../shared/contract/notices';
import type { Reason } from '../../../shared/verdict';
import { inTransaction } from '../../base/sqlite/database';
import { SharedFile } from '../../base/sqlite/shared-file';

const MIGRATIONS = [
  `CREATE TABLE messages (
     id TEXT PRIMARY KEY,
     clusterId TEXT NOT NULL,
     clusterName TEXT NOT NULL,
     policyFile TEXT NOT NULL,
     kind TEXT NOT NULL,
     user TEXT,
     channel TEXT NOT NULL,
     personal INTEGER NOT NULL,
     recipients TEXT,
     state TEXT NOT NULL,
     subject TEXT,
     attempts INTEGER NOT NULL DEFAULT 0,
     createdAt INTEGER NOT NULL,
     at INTEGER NOT NULL,
     detail TEXT
   );
   CREATE INDEX messages_by_user ON messages (user, kind, at);
   CREATE INDEX messages_by_state ON messages (state, at);
   CREATE INDEX messages_by_age ON messages (createdAt);
   CREATE TABLE items (message TEXT NOT NULL, requestId TEXT, host TEXT, value TEXT NOT NULL);
   CREATE INDEX items_by_message ON items (message);
   CREATE INDEX items_by_request ON items (requestId, host);`,
];

const DELIVERY = `id, kind, user, channel, recipients AS "to", replace(state, 'sending', 'waiting') AS state,
  subject, attempts, createdAt, at, detail`;
/** Another spelling of the nodes is another cluster, but has the same policy and so the same channels. */
const IS_OURS = '(clusterId = ? OR policyFile = ?)';
const IS_LISTED = 'id IN (SELECT value FROM json_each(?))';
const IS_OPEN = "state IN ('waiting', 'sending')";

/** One thing that a message tells. It is put into words when it is sent, by the policy of that time. */
export interface NoticeItem {
  at: number;
  /** For a process, what becomes of it, as in "ended". Else a whole sentence. */
  text: string;
  requestId?: string;
  host?: string;
  process?: { id: string; pid: number; args: string | null };
  reason?: Reason | null;
  evidence?: string | null;
  operator?: string;
  deadline?: number;
}

export interface NoticeTopic {
  user: string;
  requestId: string;
  host: string;
  at: number;
}

export interface Sender {
  clusterId: string;
  clusterName: string;
  policyFile: string;
}

export interface NewMessage {
  /** Given for one that must be stored only once. */
  id?: string;
  kind: NoticeKind;
  user: string | null;
  channel: string;
  /** It goes to the owner, and not to a channel of the admins. */
  personal: boolean;
  items: readonly NoticeItem[];
}

export interface Timing {
  now: number;
  gatherMs: number;
  spacingMs: number;
  /** Neither of those may hold it beyond this. */
  latest: number;
}

export type Message = Delivery & { clusterName: string; items: NoticeItem[] };

/** The messages of every console of one data folder, kept from before the first attempt until long after the last. */
export class Outbox {
  private readonly file: SharedFile;

  constructor(home: string) {
    this.file = new SharedFile(join(home, 'notices.db'), MIGRATIONS);
  }

  /** Each joins a message of its kind that still waits for the same user, if there is one. Gives their ids. */
  add(sender: Sender, messages: readonly NewMessage[], timing: Timing): string[] {
    if (messages.length === 0) return [];
    const database = this.file.forWriting();
    const insert = database.prepare('INSERT INTO items VALUES (?, ?, ?, ?)');
    return inTransaction(database, () =>
      messages.flatMap((message) => {
        const id = this.place(sender, message, timing);
        if (id === null) return [];
        for (const item of message.items)
          insert.run([id, item.requestId ?? null, item.host ?? null, JSON.stringify(item)]);
        return [id];
      }),
    );
  }

  channelsDue({ clusterId, policyFile }: Sender, by: number): string[] {
    const sql = `SELECT DISTINCT channel FROM messages WHERE ${IS_OPEN} AND at <= ? AND ${IS_OURS}`;
    return this.file.rows<Delivery>(sql, [by, clusterId, policyFile]).map(({ channel }) => channel);
  }

  /** Only for the holder of the channel's lock: one that is still `sending` then has lost its sender. */
  takeNext(
    { clusterId, policyFile }: Sender,
    channel: string,
    by: number,
    only: string[] | null,
  ): Message | null {
    const database = this.file.forWriting();
    return inTransaction(database, () => {
      const [next] = this.file.rows<Message>(
        `SELECT ${DELIVERY}, clusterName FROM messages WHERE ${IS_OPEN} AND at <= ? AND channel = ? AND ${IS_OURS}
         ${only ? `AND ${IS_LISTED}` : ''} ORDER BY attempts, kind != 'warning', createdAt, rowid LIMIT 1`,
        [by, channel, clusterId, policyFile, ...(only ? [JSON.stringify(only)] : [])],
      );
      if (!next) return null;
      this.run("UPDATE messages SET state = 'sending', attempts = attempts + 1 WHERE id = ?", [next.id]);
      const items = this.file
        .rows<{ value: string }>('SELECT value FROM items WHERE message = ? ORDER BY rowid', [next.id])
        .map(({ value }) => JSON.parse(value) as NoticeItem);
      return { ...next, attempts: next.attempts + 1, items };
    });
  }

  settle(id: string, result: Pick<Delivery, 'state' | 'at' | 'to' | 'subject' | 'detail'>): void {
    const { state, at, to, subject, detail } = result;
    const sql = 'UPDATE messages SET state = ?, at = ?, recipients = ?, subject = ?, detail = ? WHERE id = ?';
    this.run(sql, [state, at, to, subject, detail, id]);
  }

  /** What one attempt has shown of a whole channel holds for all that is due on it. */
  postpone(
    { clusterId, policyFile }: Sender,
    channel: string,
    now: number,
    until: number,
    why: string,
  ): void {
    this.run(
      `UPDATE messages SET at = ?, detail = ? WHERE state = 'waiting' AND at <= ? AND channel = ? AND ${IS_OURS}`,
      [until, why, now, channel, clusterId, policyFile],
    );
  }

  /** Makes due what waits, and what has failed of late. Gives their ids. */
  revive({ clusterId, policyFile }: Sender, now: number, since: number): string[] {
    const sql = `UPDATE messages SET state = 'waiting', at = ?
      WHERE (state = 'waiting' OR state = 'failed' AND at >= ? AND kind != 'test') AND ${IS_OURS} RETURNING id`;
    return this.file.forWriting().prepare(sql).pluck().all([now, since, clusterId, policyFile]) as string[];
  }

  list({ clusterId, policyFile }: Sender, limit: number, user?: string): Delivery[] {
    return this.deliveries(
      `${IS_OURS} ${user === undefined ? '' : 'AND user = ?'} ORDER BY createdAt DESC, rowid DESC LIMIT ?`,
      [clusterId, policyFile, ...(user === undefined ? [] : [user]), limit],
    );
  }

  byId(ids: readonly string[]): Delivery[] {
    return this.deliveries(`${IS_LISTED} ORDER BY rowid`, [JSON.stringify(ids)]);
  }

  /** Those that have met a failure and are not through. */
  undelivered({ clusterId, policyFile }: Sender, since: number): Delivery[] {
    return this.deliveries(
      `state IN ('waiting', 'sending', 'failed') AND at >= ? AND detail NOT NULL AND kind != 'test' AND ${IS_OURS}`,
      [since, clusterId, policyFile],
    );
  }

  /**
   * The user's messages that tell of a request on a node, or of what its deadline did. What is announced with no
   * request id is known by its time.
   */
  about({ user, requestId, host, at }: NoticeTopic): Delivery[] {
    return this.deliveries(
      `user = ? AND EXISTS (SELECT 1 FROM items INDEXED BY items_by_message WHERE message = id AND host = ?
         AND coalesce(requestId IN (?, ?), abs((value ->> 'at') - ?) < 1000)) ORDER BY rowid`,
      [user, host, requestId, `${requestId}/${host}`, at],
    );
  }

  /** Whether a server had taken this warning for the owner by then. */
  hasReached({ user, requestId, host }: Omit<NoticeTopic, 'at'>, by: number): boolean {
    const condition = `user = ? AND personal AND state IN ('sent', 'simulated') AND at <= ?
      AND id IN (SELECT message FROM items WHERE requestId = ? AND host = ?)`;
    return this.deliveries(condition, [user, by, requestId, host]).length > 0;
  }

  lastDigestAt(clusterId: string): number | null {
    const sql =
      "SELECT max(createdAt) AS at FROM messages WHERE user IS NULL AND kind = 'digest' AND clusterId = ?";
    return this.file.rows<{ at: number | null }>(sql, [clusterId])[0]?.at ?? null;
  }

  forgetBefore(time: number): void {
    if (this.deliveries('createdAt < ? LIMIT 1', [time]).length === 0) return;
    this.run('DELETE FROM items WHERE message IN (SELECT id FROM messages WHERE createdAt < ?)', [time]);
    this.run('DELETE FROM messages WHERE createdAt < ?', [time]);
  }

  close(): void {
    this.file.close();
  }

  /** Null if a message of the given id is there already. */
  private place(
    sender: Sender,
    message: NewMessage,
    { now, gatherMs, spacingMs, latest }: Timing,
  ): string | null {
    const { id = randomUUID(), kind, user, channel, personal } = message;
    const { clusterId, clusterName, policyFile } = sender;
    const alike = (state: string): Delivery | undefined =>
      user === null || kind === 'test'
        ? undefined
        : this.deliveries(
            'user = ? AND kind = ? AND channel = ? AND clusterId = ? AND state = ? ORDER BY at DESC LIMIT 1',
            [user, kind, channel, clusterId, state],
          )[0];
    const open = alike('waiting');
    if (open) {
      if (latest < open.at) this.run('UPDATE messages SET at = ? WHERE id = ?', [latest, open.id]);
      return open.id;
    }
    const at = Math.min(latest, Math.max(now + gatherMs, Math.min(alike('sent')?.at ?? 0, now) + spacingMs));
    const isNew = this.run(
      `INSERT OR IGNORE INTO messages (id, clusterId, clusterName, policyFile, kind, user, channel, personal, state, createdAt, at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'waiting', ?, ?)`,
      [id, clusterId, clusterName, policyFile, kind, user, channel, Number(personal), now, at],
    );
    return isNew ? id : null;
  }

  private deliveries(condition: string, values: (string | number)[]): Delivery[] {
    return this.file.rows(`SELECT ${DELIVERY} FROM messages WHERE ${condition}`, values);
  }

  private run(sql: string, values: (string | number | null)[]): boolean {
    return this.file.forWriting().prepare(sql).run(values).changes > 0;
  }
}

import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../../shared/errors';
import { describeCaps } from '../../../../shared/limits';
import { formatUtc } from '../../../../shared/notices';
import type { FleetNode } from '../../../fleet/fleet';
import type { Connection } from '../../../node/transport/transport';
import type { Actions } from '../actions';
import type { Stored } from '../state';
import { amountOf, CAP_OF, decide, type Decision, describeAmount, NOUN_OF } from './decide';
import {
  changeCgroup,
  ownCgroupOf,
  readCgroup,
  type Reading,
  type Resource,
  RESOURCES,
  STEPS_LAST_SECONDS,
} from './node-script';
import { type Presence, presenceQuery } from './presence';
import { type CgroupRecord, type StoredLimit, strictest } from './records';
import type { LimitStore } from './store';
import { tellUser } from './tell-user';

export const HOLDS_JOB = "a job runs in the user's slice, and a limit never touches a job";

/** The node has said no, so nothing is in doubt. */
export class Refusal extends Error {}

export async function presenceOn({ context }: Actions, node: FleetNode, user: string): Promise<Presence> {
  const [presence] = (await context.fleet.ask(presenceQuery, { user, hosts: [node.host.name] })).flat();
  if (!presence) throw new Error(`${node.host.name} has stopped answering`);
  return presence;
}

export function otherHolder({ marks, boot, uid }: Reading, ownId: string | undefined): string | null {
  const mark = marks.find((each) => each !== ownId);
  return mark === undefined
    ? null
    : `a Rackwarden with another data folder limits this user there. Lift that first; if it is gone for good, restore the slice and remove /tmp/.rackwarden-limit.${boot}.${uid}.${mark}`;
}

/** Brings one user's cgroup on one node into line with the stored limits, once. The caller holds its lock. */
export class Reconciliation {
  private readonly stored: Stored<'cgroup'>;
  private readonly live: StoredLimit[];
  private readonly ended: Stored<'limit'>[];

  constructor(
    private readonly actions: Actions,
    store: LimitStore,
    private readonly node: FleetNode,
    private readonly uid: number,
  ) {
    const { cluster, clock } = actions.context;
    const [limits, now] = [store.on('limit', node, uid), clock.now()];
    this.live = limits.map(({ value }) => value).filter(({ until }) => until > now);
    this.ended = limits.filter(({ value }) => value.until <= now);
    const id = randomBytes(8).toString('hex');
    const blank = { cgroup: '', holds: {}, superseded: {}, announced: [], notes: [], holdsJob: false };
    const value = { ...blank, id, host: node.host.name, uid, unsettledUntil: null, failure: null };
    this.stored = { ...(store.on('cgroup', node, uid)[0] ?? { cluster: cluster.id, key: id, value }) };
  }

  private get record(): CgroupRecord {
    return this.stored.value;
  }

  /** Gives what is worth saying of the result. */
  async run(): Promise<string[]> {
    if (this.live.length + this.ended.length === 0) return [];
    try {
      const { connection, state, host } = this.node;
      if (state !== 'live' || !connection) throw new Error(`${host.name} is ${state}`);
      return await this.bringIntoLine(connection);
    } catch (error) {
      this.save({ failure: messageOf(error) });
      throw error;
    }
  }

  private save(changes: Partial<CgroupRecord>): void {
    const value = { ...this.record, ...changes };
    if (isDeepStrictEqual(value, this.record)) return;
    this.actions.state.putAt('cgroup', [{ ...this.stored, value }]);
    this.stored.value = value;
  }

  private async bringIntoLine(connection: Connection): Promise<string[]> {
    const { uid, live, actions } = this;
    const presence = await presenceOn(actions, this.node, String(uid));
    const subject = { user: '', uid, cgroup: this.record.cgroup, candidate: presence.cgroup };
    const reading = await readCgroup(connection, subject);
    if (!reading) throw new Error('the node does not know the user');
    const isHeld = Object.keys(this.record.holds).length > 0;
    const obstacle = reading.lacks ?? (isHeld ? null : otherHolder(reading, this.record.id));
    if (obstacle !== null && (isHeld || live.length > 0)) throw new Refusal(obstacle);

    const decisions = RESOURCES.map((resource): [Resource, Decision] => {
      const { superseded, holds } = this.record;
      const wishes = live.filter(({ id }) => !presence.holdsJob && !superseded[resource]?.includes(id));
      return [resource, decide(resource, reading, holds[resource], strictest(wishes, CAP_OF[resource]))];
    });
    const holdsAt = (moment: 'during' | 'after'): CgroupRecord['holds'] =>
      Object.fromEntries(decisions.flatMap(([key, { [moment]: hold }]) => (hold ? [[key, hold]] : [])));
    const changes = decisions.flatMap(([, { steps }]) => steps);
    if (changes.length === 0 && actions.context.clock.now() < (this.record.unsettledUntil ?? 0)) {
      const isWaiting = RESOURCES.some((key) => this.record.holds[key]?.asked && !holdsAt('after')[key]);
      if (isWaiting) throw new Error('a change whose answer was lost may still reach the node');
    }
    const steps = this.stepsAround(decisions, reading, presence);
    const notes = decisions.flatMap(([, { note }]) => note ?? []);
    if (steps.length > 0) {
      const unsettledUntil = actions.context.clock.now() + 1000 * STEPS_LAST_SECONDS;
      this.save({ cgroup: reading.cgroup, holds: holdsAt('during'), unsettledUntil });
      if (changes.length > 0) this.recordIntent(reading, changes);
      const { isOutdated, failures } = await changeCgroup(connection, reading, steps);
      this.save({ unsettledUntil: null });
      if (isOutdated) throw new Error('the values on the node changed meanwhile');
      const refused = failures.find(({ step }) => step !== 'unpin');
      if (refused) throw new Refusal(refused.message);
      notes.push(...failures.map(({ message }) => `a drop-in stays until the next boot: ${message}`));
    }
    this.noteChanges(decisions, presence.holdsJob);
    const kept = this.record.notes.filter((note) => note.startsWith('someone') && this.isAnySuperseded());
    this.save({
      holds: holdsAt('after'),
      holdsJob: presence.holdsJob,
      notes: [...new Set([...kept, ...notes])],
      unsettledUntil: null,
      failure: null,
      attempt: undefined,
    });
    const isRestored = live.length === 0 && this.record.notes.length === 0;
    const said = isRestored ? ["the site's own settings are back"] : this.record.notes;
    await this.conclude(said);
    return said;
  }

  private isAnySuperseded(): boolean {
    const ids = [...this.live, ...this.ended.map(({ value }) => value)].map(({ id }) => id);
    return Object.values(this.record.superseded).some((overtaken) =>
      overtaken.some((id) => ids.includes(id)),
    );
  }

  private stepsAround(
    decisions: [Resource, Decision][],
    { cgroup, marks }: Reading,
    { loose, moved }: Presence,
  ): string[] {
    const { id, holds } = this.record;
    const changes = decisions.flatMap(([, { steps }]) => steps);
    const held = decisions.flatMap(([resource, { after }]) => (after ? resource : []));
    const isOwn = cgroup === ownCgroupOf(this.uid);
    if (held.length === 0) {
      // A cgroup in which someone else has set a value stays.
      const isUnused = decisions.every(
        ([resource, { superseded }]) =>
          !superseded &&
          !this.record.superseded[resource] &&
          amountOf(resource, holds[resource]?.before.value ?? 'max') === Infinity,
      );
      const releases = isOwn && isUnused && Object.keys(holds).length > 0;
      return [...changes, ...(releases ? ['release'] : []), ...(marks.includes(id) ? [`unmark ${id}`] : [])];
    }
    // Beside a v1 cpu controller, memory has a hierarchy of its own to move them in.
    const pids = isOwn ? [...loose, ...(changes.length > 0 ? moved : [])] : [];
    const takes = pids.length > 0 ? held.map((resource) => `take ${resource} ${pids.join(' ')}`) : [];
    return [...(marks.includes(id) ? [] : [`mark ${id}`]), ...changes, ...takes];
  }

  /** A cap that cannot be recorded is not set. A restore goes ahead all the same. */
  private recordIntent({ settings, cgroup }: Reading, changes: string[]): void {
    const limit = this.live.at(-1) ?? this.ended[0]?.value;
    if (!limit) return;
    const found = RESOURCES.flatMap((resource) => {
      const { value } = settings[resource] ?? {};
      return value ? `${NOUN_OF[resource]} ${describeAmount(resource, amountOf(resource, value))}` : [];
    });
    const detail = `${cgroup} has ${found.join(', ')}; next: ${changes.map((step) => step.trim()).join(', ')}`;
    if (detail === this.record.attempt) return;
    const { id: requestId, user, operator, liftedBy } = limit;
    const entry = [{ requestId, host: this.node.host.name, user, detail }];
    if (this.live.length > 0) this.actions.record(operator, 'limit', 'change-cgroup', entry);
    else this.actions.recordProtective(liftedBy ?? operator, 'limit', 'change-cgroup', entry);
    this.save({ attempt: detail });
  }

  private noteChanges(decisions: [Resource, Decision][], holdsJob: boolean): void {
    const ids = this.live.map(({ id }) => id);
    const record = (action: string, detail: string | null): void => {
      for (const { id: requestId, operator, host, user } of this.live)
        this.actions.recordProtective(operator, 'limit', action, [{ requestId, host, user, detail }]);
    };
    for (const [resource, { superseded, note }] of decisions) {
      if (!superseded) continue;
      this.save({ superseded: { ...this.record.superseded, [resource]: ids } });
      record('superseded', note);
    }
    if (holdsJob && !this.record.holdsJob) record('suspend-limit', HOLDS_JOB);
  }

  private async conclude(notes: string[]): Promise<void> {
    const { actions, node, live } = this;
    const host = node.host.name;
    const told: string[] = [];
    const report = (event: 'limit' | 'lifted', limit: StoredLimit, operator: string, what: string): void => {
      const { id, user, reason, cpuPercent, memoryBytes } = limit;
      const message = [what, ...notes].join('; ');
      const entry = {
        requestId: id,
        host,
        user,
        evidence: reason,
        outcome: 'applied' as const,
        detail: message,
      };
      actions.recordProtective(operator, 'limit', event === 'limit' ? 'limit' : 'lift', [entry]);
      const until = new Date(limit.until).toISOString();
      actions.announce({ event, message, id, host, user, operator, reason, until, cpuPercent, memoryBytes });
    };
    const fresh = this.record.holdsJob ? [] : live.filter(({ id }) => !this.record.announced.includes(id));
    for (const limit of fresh) {
      const terms = `limited to ${describeCaps(limit)} on ${host} until ${formatUtc(limit.until)}`;
      report('limit', limit, limit.operator, `${limit.user} is ${terms}`);
      if (!limit.silent)
        told.push(`Rackwarden: you are ${terms}.`, `Why: ${limit.reason}`, 'Nothing of yours is ended.');
    }
    for (const { value: limit } of this.ended.filter(({ value }) => !value.withdrawn)) {
      const how = limit.liftedBy === undefined ? 'has ended' : `was lifted by ${limit.liftedBy}`;
      report(
        'lifted',
        limit,
        limit.liftedBy ?? limit.operator,
        `The limit on ${limit.user} on ${host} ${how}`,
      );
      if (live.length === 0 && !limit.silent)
        told.splice(0, 1, `Rackwarden: your limit on ${host} has ended.`);
    }
    const isAnnounced = (limit: StoredLimit): boolean =>
      fresh.includes(limit) || this.record.announced.includes(limit.id);
    if (live.length > 0) this.save({ announced: live.filter(isAnnounced).map(({ id }) => id) });
    else actions.state.take('cgroup', [this.stored]);
    actions.state.take('limit', this.ended);
    if (told.length > 0) await tellUser(node, this.uid, told);
  }
}

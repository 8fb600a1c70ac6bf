import { randomUUID } from 'node:crypto';
import type { Caps, Limit, LimitPlan, LimitResult } from '../../../../shared/contract/limits';
import { InputError, messageOf } from '../../../../shared/errors';
import { groupBy } from '../../../../shared/group-by';
import { describeCaps, firstToEnd } from '../../../../shared/limits';
import { namesUser } from '../../../base/names-user';
import { listsNode } from '../../../config/inventory/host-match';
import type { FleetNode } from '../../../fleet/fleet';
import { nodesByName, nodesNamed } from '../../../fleet/nodes-named';
import type { Actions } from '../actions';
import type { Stored } from '../state';
import { CAP_OF } from './decide';
import { LimitKeeper } from './keeper';
import { RESOURCES } from './node-script';
import { planLimit } from './plan';
import { presenceQuery } from './presence';
import { HOLDS_JOB, Refusal } from './reconcile';
import type { StoredLimit } from './records';
import { LimitStore } from './store';

export interface LimitOrder {
  node: FleetNode;
  /** A name, or a uid in digits. */
  user: string;
  caps: Caps;
  /** Wall-clock milliseconds. */
  until: number;
  operator: string;
  /** The user reads it. */
  reason: string;
  automatic: boolean;
  /** The user's terminals are not written to. */
  silent?: boolean | undefined;
  /** Asked just before the limit is stored. */
  objection?: () => string | null;
}

/** Caps on users' CPU and memory, by hand and by rule. */
export class Limits {
  readonly keeper: LimitKeeper;
  private readonly store: LimitStore;

  constructor(private readonly actions: Actions) {
    this.store = new LimitStore(actions);
    this.keeper = new LimitKeeper(actions, this.store);
  }

  plan(node: FleetNode, user: string, caps: Caps): Promise<LimitPlan> {
    return planLimit(this.actions, this.store, node, user, caps);
  }

  /** The named nodes; or else the login nodes, and those where the user runs something outside a job. */
  async nodesFor(user: string, hosts: string[] | undefined): Promise<FleetNode[]> {
    const { fleet } = this.actions.context;
    if (hosts) return nodesNamed(fleet, hosts);
    const present = new Set((await fleet.ask(presenceQuery, { user })).flat().map(({ host }) => host));
    const nodes = [...fleet.nodes.values()].filter(
      ({ host, names }) =>
        present.has(host.name) || fleet.nodes.size === 1 || listsNode(fleet.policy.loginNodes.hosts, names),
    );
    if (nodes.length > 0) return nodes;
    throw new InputError(
      `${user} runs nothing outside a job on any node in sight; check the name, or name the nodes`,
    );
  }

  /** Stores the limit, sets it, and tells the user. A rule's caller has asked the gate. */
  async impose(order: LimitOrder): Promise<LimitResult> {
    const { node, until, operator, reason, automatic, silent = false } = order;
    const { state, context } = this.actions;
    const host = node.host.name;
    const settled = automatic ? this.alreadySettled(order) : null;
    if (settled) return { host, user: order.user, ...settled };
    const { uid, user, obstacle, notes, ...plan } = await this.plan(node, order.user, order.caps);
    const id = randomUUID();
    const fail = (outcome: 'denied' | 'spared' | 'unconfirmed', detail: string): LimitResult => {
      const entry = { requestId: id, host, user, evidence: reason, outcome, detail };
      this.actions.recordProtective(operator, 'limit', 'limit', [entry]);
      return { host, user, outcome, detail };
    };
    if (obstacle !== null || uid === null) return fail('denied', obstacle ?? 'the user is not known');
    const objection = order.objection?.() ?? null;
    if (objection !== null) return fail('spared', objection);

    const since = context.clock.now();
    const caps = { ...order.caps };
    for (const cap of Object.values(CAP_OF)) if (plan[cap] === null) caps[cap] = null;
    const value: StoredLimit = {
      id,
      host,
      uid,
      user,
      ...caps,
      operator,
      reason,
      since,
      until,
      automatic,
      silent,
    };
    const record = { cluster: context.cluster.id, key: id, value };
    const replaced = this.store
      .on('limit', node, uid)
      .filter((other) => !automatic && !other.value.automatic && other.value.until > since);
    const withdrawn = (each: Stored<'limit'>): Stored<'limit'> => ({
      ...each,
      value: { ...each.value, until: since, withdrawn: true },
    });
    this.actions.noteMachines();
    state.putAt('limit', [record, ...replaced.map(withdrawn)]);
    try {
      const said = await this.keeper.reconcile(node, uid);
      const detail = [describeCaps(plan), ...new Set([...notes, ...said])].join('; ');
      return { host, user, outcome: 'applied', detail };
    } catch (error) {
      if (!(error instanceof Refusal))
        return fail('unconfirmed', `it is stored, and is set once the node answers: ${messageOf(error)}`);
      state.putAt('limit', [withdrawn(record), ...replaced]);
      await this.keeper.reconcile(node, uid).catch(() => {});
      return fail('denied', error.message);
    }
  }

  /** Ends the user's limits now: all, or those on some nodes, or one operator's. */
  async lift(
    which: { user: string; hosts?: string[] | undefined; setBy?: string },
    operator: string,
  ): Promise<LimitResult[]> {
    const { state, context } = this.actions;
    const { user, hosts, setBy } = which;
    const now = context.clock.now();
    const nodesCalled = nodesByName(context.fleet);
    const named = new Set(hosts?.flatMap(nodesCalled));
    const found = this.store.limits().filter(({ record: { value }, node }) => {
      const isThere = !hosts || (node ? named.has(node) : hosts.includes(value.host));
      return isThere && namesUser(user, value) && (setBy ?? value.operator) === value.operator;
    });
    const live = found.map(({ record }) => record).filter(({ value }) => value.until > now);
    state.putAt(
      'lifted',
      (setBy === undefined ? live : [])
        .filter(({ value }) => value.automatic)
        .map(({ cluster, key, value: { host, uid, user: name, operator: rule, until } }) => ({
          cluster,
          key,
          value: { host, uid, user: name, operator: rule, by: operator, until },
        })),
    );
    state.putAt(
      'limit',
      live.map((record) => ({ ...record, value: { ...record.value, until: now, liftedBy: operator } })),
    );
    const places = groupBy(
      found,
      ({ record: { value }, node }) => `${node?.host.name ?? value.host} ${value.uid}`,
    );
    return Promise.all(
      [...places.values()].map(async (here): Promise<LimitResult> => {
        const [{ record, node }] = here;
        const subject = { host: node?.host.name ?? record.value.host, user: record.value.user };
        try {
          if (!node && hosts)
            return {
              ...subject,
              ...this.giveUp(
                here.map((each) => each.record),
                operator,
              ),
            };
          if (!node)
            throw new Error('it is no longer in the inventory; name it to drop the limit from the list');
          const said = await this.keeper.reconcile(node, record.value.uid);
          return { ...subject, outcome: 'lifted', detail: said.join('; ') };
        } catch (error) {
          const detail = `it is lifted once the node allows: ${messageOf(error)}`;
          const entry = { ...subject, requestId: record.key, outcome: 'unconfirmed' as const, detail };
          this.actions.recordProtective(operator, 'limit', 'lift', [entry]);
          return { ...subject, outcome: 'unconfirmed', detail };
        }
      }),
    );
  }

  list(user?: string): Limit[] {
    return this.store
      .limits()
      .filter(({ record: { value } }) => user === undefined || namesUser(user, value))
      .map(({ record: { value }, node }) => {
        const { automatic: _, liftedBy: __, withdrawn: ___, silent: ____, ...limit } = value;
        return { ...limit, host: node?.host.name ?? value.host, ...this.stateOf(value, node) };
      })
      .sort(firstToEnd);
  }

  private stateOf(limit: StoredLimit, node: FleetNode | null): Pick<Limit, 'state' | 'detail'> {
    const record = node ? this.store.on('cgroup', node, limit.uid)[0]?.value : undefined;
    const away =
      node?.state === 'live' ? null : `${limit.host} is ${node?.state ?? 'no longer in the inventory'}`;
    const failure = away ?? record?.failure ?? null;
    if (limit.until <= this.actions.context.clock.now()) return { state: 'overdue', detail: failure };
    if (failure === null && record?.holdsJob) return { state: 'suspended', detail: HOLDS_JOB };
    if (failure !== null || !record?.announced.includes(limit.id))
      return { state: 'pending', detail: failure };
    const isSuperseded = RESOURCES.every(
      (resource) => limit[CAP_OF[resource]] === null || record.superseded[resource]?.includes(limit.id),
    );
    return { state: isSuperseded ? 'superseded' : 'active', detail: record.notes.join('; ') || null };
  }

  private alreadySettled({ node, user, operator }: LimitOrder): Omit<LimitResult, 'host' | 'user'> | null {
    const now = this.actions.context.clock.now();
    const isSame = ({ value }: Stored<'limit' | 'lifted'>): boolean =>
      value.operator === operator && value.until > now && namesUser(user, value);
    const standing = this.store.on('limit', node).find(isSame);
    if (standing) return { outcome: 'standing', detail: describeCaps(standing.value) };
    const lifted = this.store.on('lifted', node).find(isSame);
    return lifted ? { outcome: 'spared', detail: `${lifted.value.by} has lifted this limit` } : null;
  }

  /** For a node that has left the inventory, when an operator names it. */
  private giveUp(records: Stored<'limit'>[], operator: string): Omit<LimitResult, 'host' | 'user'> {
    const { state } = this.actions;
    const detail = 'the node is no longer in the inventory, so the limit is dropped; its next boot clears it';
    const outcome = 'unconfirmed';
    const entries = records.map(({ key, value: { host, user } }) => ({ requestId: key, host, user, detail }));
    this.actions.record(operator, 'limit', 'drop-limit', entries);
    const isTheirs = ({ cluster, value: { host, uid } }: Stored<'cgroup'>): boolean =>
      records.some((each) => each.cluster === cluster && each.value.host === host && each.value.uid === uid);
    state.take('cgroup', state.everywhere('cgroup').filter(isTheirs));
    state.take('limit', records);
    return { outcome, detail };
  }
}

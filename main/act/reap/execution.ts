import pLimit, { type LimitFunction } from 'p-limit';
import { parseProcessId } from '../../../shared/process';
import type { ClusterContext } from '../../cluster/context';
import type { FleetNode } from '../../fleet/fleet';
import type { NewAuditEntry, StoredRequest } from '../audit/audit-log';
import { NodeAuditWriter, type AuditWriter } from './audit-writer';
import { NodeRefusal, ReapChannel } from './channel';
import { NodeReap } from './node-reap';
import type { Procedure } from './procedures';
import type { ReapScope } from './reap-scope';
import { ReapTargets, type Choice, type Member } from './reap-targets';
import type { Targets } from './selection';

const SHARED_ANSWER_MS = 2000;
/** sshd allows ten sessions on a connection. As many reaps again may still be closing, and the collector has one. */
const REAPS_PER_NODE = 4;
const turns = new WeakMap<FleetNode['host'], LimitFunction>();

export interface ReapOrder extends Omit<StoredRequest, 'clusterId'> {
  /** Called only if the id is new. */
  targets(): Targets;
  scope: ReapScope;
  takesDescendants: boolean;
  procedure: Procedure;
}

/** Carries an order out on its nodes, each at its own pace. */
export class Execution {
  private lastAnswer: { askedAt: number; answered: Promise<void> } | null = null;

  constructor(
    private readonly context: ClusterContext,
    private readonly order: ReapOrder,
    private readonly auditWriter: AuditWriter,
    private readonly closing: AbortSignal,
  ) {}

  /** Records and gives an outcome for every id, and for each descendant that was met. Never rejects. */
  on(node: FleetNode, choice: Choice): Promise<NewAuditEntry[]> {
    const inTurn = turns.get(node.host) ?? pLimit(REAPS_PER_NODE);
    turns.set(node.host, inTurn);
    return inTurn(() => node.withAllProcesses(() => this.reapOn(node, choice)));
  }

  private async reapOn(node: FleetNode, choice: Choice): Promise<NewAuditEntry[]> {
    const { order, closing } = this;
    const { fleet, clock } = this.context;
    const { snapshot, connection } = node;
    const { ids } = choice;
    // The wait for a turn may have been long.
    const isSameBoot = parseProcessId(ids[0] ?? '')?.bootId === snapshot?.facts.bootId;
    if (!snapshot || !connection || !isSameBoot || !node.shows({ all: true })) {
      const detail = 'nothing was sent: the link dropped';
      return this.auditWriter.record(
        ids.map((id) => this.auditWriter.outcomeOf({ id, view: null, outcome: 'denied', detail })),
      );
    }
    const family = new ReapTargets(fleet, node, snapshot, choice, order.scope, order.takesDescendants);
    let channel: ReapChannel | undefined;
    const noteOn = ({ id, view }: Member): string | null =>
      view?.verdict !== 'rogue' && order.scope.overrides(id) ? 'override' : null;
    const auditWriter = new NodeAuditWriter(this.auditWriter, (line) => channel?.log(line), noteOn);
    try {
      closing.throwIfAborted();
      family.look();
      channel = await ReapChannel.open(connection, family.bootId, { closing });
      const askSchedulers = (shared: boolean): Promise<void> => this.askSchedulers(shared);
      const prepareGate = (): Promise<void> => order.scope.prepare();
      await order.procedure(
        new NodeReap({ node, family, channel, auditWriter, clock, askSchedulers, prepareGate, closing }),
      );
      for (const member of family.members.values()) {
        if (member.selected || member.view)
          auditWriter.settle(member, 'spared', 'the evidence for its verdict has not come yet');
      }
    } catch (error) {
      if (error instanceof NodeRefusal && error.greeting === 'rebooted') {
        for (const member of family.members.values())
          auditWriter.settle(member, 'already-gone', error.message);
      }
      auditWriter.abandon(family.members.values(), closing.aborted ? closing.reason : error);
    }
    await channel?.close();
    auditWriter.flush();
    return auditWriter.outcomes;
  }

  private askSchedulers(shared: boolean): Promise<void> {
    const now = this.context.clock.monotonic();
    if (!shared || !this.lastAnswer || now - this.lastAnswer.askedAt > SHARED_ANSWER_MS) {
      this.lastAnswer = { askedAt: now, answered: this.context.fleet.schedulers.askNow() };
    }
    return this.lastAnswer.answered;
  }
}

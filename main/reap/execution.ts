import pLimit, { type LimitFunction } from 'p-limit';
import { parseProcessId } from '../../shared/process';
import type { FeatureContext } from '../engine/feature';
import type { FleetNode } from '../fleet/fleet';
import type { NewAuditEntry, StoredRequest } from '../store/audit-log';
import { NodeRefusal, ReapChannel } from './channel';
import { Family, type Member } from './family';
import { NodeLedger, type Ledger } from './ledger';
import type { Mandate } from './mandate';
import type { Procedure } from './procedures';
import type { Targets } from './selection';
import { Visit } from './visit';

const SHARED_ANSWER_MS = 2000;
/** sshd allows ten sessions on a connection, and the collector and the schedulers need theirs. */
const VISITS_PER_NODE = 5;
const turns = new WeakMap<FleetNode, LimitFunction>();

export interface Order extends Omit<StoredRequest, 'clusterId'> {
  /** Called only if the id is new. */
  targets(): Targets;
  mandate: Mandate;
  takesDescendants: boolean;
  procedure: Procedure;
}

/** Carries an order out on its nodes, each at its own pace. */
export class Execution {
  private lastAnswer: { askedAt: number; answered: Promise<void> } | null = null;

  constructor(
    private readonly context: FeatureContext,
    private readonly order: Order,
    private readonly ledger: Ledger,
    private readonly closing: AbortSignal,
  ) {}

  /** Records and gives an outcome for every id, and for each descendant that was met. Never rejects. */
  on(node: FleetNode, ids: readonly string[]): Promise<NewAuditEntry[]> {
    const inTurn = turns.get(node) ?? pLimit(VISITS_PER_NODE);
    turns.set(node, inTurn);
    return inTurn(() => this.visit(node, ids));
  }

  private async visit(node: FleetNode, ids: readonly string[]): Promise<NewAuditEntry[]> {
    const { order, closing } = this;
    const { fleet, clock } = this.context;
    const { snapshot, connection } = node;
    // The wait for a turn may have been long.
    const isSameBoot = parseProcessId(ids[0] ?? '')?.bootId === snapshot?.facts.bootId;
    if (!snapshot || !connection || !isSameBoot) {
      const detail = 'nothing was sent: the link dropped';
      return this.ledger.record(
        ids.map((id) => this.ledger.outcomeOf({ id, view: null, outcome: 'denied', detail })),
      );
    }
    const family = new Family(fleet, node, snapshot, ids, order.mandate, order.takesDescendants);
    let channel: ReapChannel | undefined;
    const noteOn = ({ id, view }: Member): string | null =>
      view?.verdict !== 'rogue' && order.mandate.overrides(id) ? 'override' : null;
    const ledger = new NodeLedger(this.ledger, (line) => channel?.log(line), noteOn);
    try {
      closing.throwIfAborted();
      family.look();
      channel = await ReapChannel.open(connection, family.bootId, { closing });
      const askSchedulers = (shared: boolean): Promise<void> => this.askSchedulers(shared);
      const prepareGate = (): Promise<void> => order.mandate.prepare();
      await order.procedure(
        new Visit({ node, family, channel, ledger, clock, askSchedulers, prepareGate, closing }),
      );
      for (const member of family.members.values()) {
        if (member.selected || member.view)
          ledger.settle(member, 'spared', 'the evidence for its verdict has not come yet');
      }
    } catch (error) {
      if (error instanceof NodeRefusal && error.greeting === 'rebooted') {
        for (const member of family.members.values()) ledger.settle(member, 'already-gone', error.message);
      }
      ledger.abandon(family.members.values(), closing.aborted ? closing.reason : error);
    }
    await channel?.close();
    ledger.flush();
    return ledger.outcomes;
  }

  private askSchedulers(shared: boolean): Promise<void> {
    const now = this.context.clock.monotonic();
    if (!shared || !this.lastAnswer || now - this.lastAnswer.askedAt > SHARED_ANSWER_MS) {
      this.lastAnswer = { askedAt: now, answered: this.context.fleet.schedulers.askNow() };
    }
    return this.lastAnswer.answered;
  }
}

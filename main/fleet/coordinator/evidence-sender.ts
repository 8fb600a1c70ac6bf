import { setImmediate as nextTurn } from 'node:timers/promises';
import { groupBy } from '../../../shared/group-by';
import { unawaited } from '../../base/rpc';
import type { ActiveJobs } from '../../schedulers/evidence';
import type { Schedulers } from '../../schedulers/schedulers';
import type { EvidenceUpdate } from '../shard/protocol';
import type { PublishedNode } from './published-node';
import type { ShardLink } from './shard-link';

const NODES_A_TURN = 250;

/** Brings to each shard what the schedulers have said about its nodes. */
export class EvidenceSender {
  private readonly lastSent = new WeakMap<ShardLink, Map<ActiveJobs, number>>();
  private serial = 0;
  private isWanted = false;
  private sending: Promise<void> | null = null;

  constructor(
    private readonly schedulers: () => Schedulers,
    private readonly nodes: () => Iterable<PublishedNode>,
  ) {}

  /** In turns, so that replies go out meanwhile. */
  sendAll(): Promise<void> {
    this.isWanted = true;
    return (this.sending ??= this.sendInTurns());
  }

  /** It reaches the shard before whatever is asked of the shard after this call. */
  send(nodes: readonly PublishedNode[]): void {
    const schedulers = this.schedulers();
    const outdated = nodes.filter((node) => node.sentEvidence !== schedulers.evidenceFor(node.host.name));
    for (const [link, linked] of groupBy(outdated, ({ slot }) => slot.link)) {
      if (link) unawaited(link.remote.setEvidence(this.updateFor(link, linked)));
    }
  }

  private async sendInTurns(): Promise<void> {
    await Promise.resolve();
    while (this.isWanted) {
      this.isWanted = false;
      const nodes = [...this.nodes()];
      for (let start = 0; start < nodes.length; start += NODES_A_TURN) {
        if (start > 0) await nextTurn();
        this.send(nodes.slice(start, start + NODES_A_TURN));
      }
    }
    this.sending = null;
  }

  private updateFor(link: ShardLink, nodes: readonly PublishedNode[]): EvidenceUpdate {
    const schedulers = this.schedulers();
    const before = this.lastSent.get(link);
    const numbers = new Map<ActiveJobs, number>();
    const numberOf = (jobs: ActiveJobs): number => {
      const number = numbers.get(jobs) ?? before?.get(jobs) ?? ++this.serial;
      numbers.set(jobs, number);
      return number;
    };
    const updates = nodes.map((node) => {
      const evidence = schedulers.evidenceFor(node.host.name);
      const serial = ++this.serial;
      node.noteEvidence(serial, evidence);
      return {
        id: node.id,
        serial,
        mode: evidence.mode,
        answers: evidence.answers.map((answer) => ({ ...answer, active: numberOf(answer.active) })),
        drained: schedulers.reportFor(node.host.name)?.drained ?? false,
      };
    });
    this.lastSent.set(link, numbers);
    const activeJobs = new Map(
      [...numbers].map(([jobs, number]) => [number, before?.has(jobs) ? null : jobs]),
    );
    return { activeJobs, nodes: updates };
  }
}

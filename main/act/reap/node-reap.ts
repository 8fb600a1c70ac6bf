import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from '../../../shared/contract/reap';
import { abortable } from '../../base/abortable';
import type { Clock } from '../../base/clock';
import type { FleetNode } from '../../fleet/fleet';
import type { NodeAuditWriter } from './audit-writer';
import type { ReapChannel } from './channel';
import type { Answer } from './protocol';
import type { ReapTargets, Member, SeenTarget } from './reap-targets';

/** How long after its frame a verdict may still be acted on. The node checks this, so a stalled link cannot. */
const EVIDENCE_SECONDS = 30;
const BATCH_SIZE = 500;
const LOOKS_FOR_EVIDENCE = 3;

const UNSENT: Partial<Record<Answer['status'], [Outcome, string]>> = {
  denied: ['denied', 'the node refused; check the sudoers rule'],
  late: ['spared', `the node got the command more than ${EVIDENCE_SECONDS} s after the evidence`],
  reused: [
    'already-gone',
    'its PID changed hands at the last moment; the new process got only STOP and CONT',
  ],
};

export interface NodeReapParts {
  node: FleetNode;
  family: ReapTargets;
  channel: ReapChannel;
  auditWriter: NodeAuditWriter;
  clock: Clock;
  /** With `shared`, an answer that the same request got a moment ago will do. */
  askSchedulers(shared: boolean): Promise<void>;
  prepareGate(): Promise<void>;
  /** Aborted when the engine closes. */
  closing: AbortSignal;
}

/** The steps that one request can take on one node. */
export class NodeReap {
  private judgedAtUptime: number | null = null;

  constructor(readonly parts: NodeReapParts) {}

  /** The open members that may be acted on, by a fresh scheduler answer and a frame that follows it. */
  async judge(): Promise<SeenTarget[]> {
    const { node, family, auditWriter, closing } = this.parts;
    for (let looks = 1; ; looks++) {
      const isFirst = this.judgedAtUptime === null;
      if (!isFirst) {
        // An answer counts only for processes that were seen before it was requested.
        await abortable(node.refresh(), closing);
        if (this.openTargets().length === 0 && !family.mayHaveStrays()) return [];
      }
      await abortable(this.parts.askSchedulers(isFirst), closing);
      await abortable(this.parts.prepareGate(), closing);
      await abortable(node.refresh(), closing);
      closing.throwIfAborted();
      const seenTargets = this.openTargets();
      this.judgedAtUptime = node.snapshot?.uptimeSeconds ?? 0;
      const due = seenTargets.filter(({ decision }) => decision.kind === 'act');
      const givesUp = due.length === 0 && looks === LOOKS_FOR_EVIDENCE;
      for (const { member, decision } of seenTargets) {
        if (decision.kind === 'spare' || (decision.kind === 'wait' && givesUp)) {
          auditWriter.settle(member, 'spared', decision.why);
        }
      }
      if (due.length > 0 || givesUp || seenTargets.every(({ decision }) => decision.kind !== 'wait'))
        return due;
    }
  }

  /** Records the intent, then runs `signal NAME` or `renice NICE`. Gives those that it reached. */
  async send(command: string, due: readonly SeenTarget[]): Promise<Member[]> {
    const members = due.map(({ member }) => member);
    const action = command.replace(/^signal /, '');
    const reached: Member[] = [];
    this.parts.family.noteSignal();
    for (const batch of batchesOf(members)) {
      const answers = await this.askAbout(`${command} ${this.until}`, await this.intend(action, batch));
      reached.push(...this.absorb(action, answers));
    }
    return reached;
  }

  /** Stops rogues, and the children that they fork before they stop, until `release`. */
  async hold(due: readonly SeenTarget[]): Promise<void> {
    const { channel, family, auditWriter } = this.parts;
    const settled = [...family.members.values()].filter((member) => auditWriter.isSpared(member));
    await channel.ask(`skip ${settled.map(({ pid }) => pid).join(' ')}`);
    for (const batch of batchesOf(due.map(({ member }) => member))) {
      const answers = await this.askAbout(`hold ${this.until}`, await this.intend('STOP', batch));
      this.absorb('STOP', answers);
      const children = answers.filter(({ status }) => status === 'child').map(({ key }) => family.adopt(key));
      await auditWriter.intend('STOP', children, 'stopped with its parent until it has been judged');
    }
  }

  /** Gives the state letters of those that outlast the time. */
  async awaitEnd(members: readonly Member[], timeoutMs: number): Promise<Map<Member, string>> {
    const { node, family, auditWriter, clock, closing } = this.parts;
    const deadline = clock.monotonic() + timeoutMs;
    let frame = node.snapshot?.frame;
    let waitingFor = members.filter((member) => auditWriter.isOpen(member));
    for (let pauseMs = 25; ; pauseMs = Math.min(pauseMs * 2, 500)) {
      const alive = new Map<Member, string>();
      for (const batch of batchesOf(waitingFor)) {
        for (const { status, key, state } of await this.askAbout('check', batch)) {
          const member = family.members.get(key);
          if (member && status === 'gone') auditWriter.settleEnded(member);
          else if (member) alive.set(member, state ?? '?');
        }
      }
      waitingFor = [...alive.keys()];
      const leftMs = deadline - clock.monotonic();
      if (alive.size === 0 || leftMs <= 0) return alive;
      node.attend();
      await sleep(Math.min(pauseMs, leftMs), undefined, { signal: closing });
      // Children are best met while their parents live.
      if (node.snapshot && node.snapshot.frame !== frame) family.look();
      frame = node.snapshot?.frame;
    }
  }

  /** Records the intent, and gives the members that nothing has come to protect while it was being written. */
  private async intend(action: string, members: readonly Member[]): Promise<Member[]> {
    const { family, auditWriter, closing } = this.parts;
    await auditWriter.intend(action, members);
    closing.throwIfAborted();
    const intended = new Set(members);
    for (const { member, decision } of family.look()) {
      if (decision.kind === 'spare' && intended.has(member))
        auditWriter.settle(member, 'spared', decision.why);
    }
    return members.filter((member) => auditWriter.isOpen(member));
  }

  private get until(): number {
    return Math.floor(this.judgedAtUptime ?? 0) + EVIDENCE_SECONDS;
  }

  private async askAbout(command: string, members: readonly Member[]): Promise<Answer[]> {
    if (members.length === 0) return [];
    return this.parts.channel.ask(`${command} ${members.map(({ key }) => key).join(' ')}`);
  }

  /** Call only on a frame that was requested after the last command. */
  private openTargets(): SeenTarget[] {
    const { node, family, auditWriter } = this.parts;
    if (!node.shows({ all: true })) throw new Error('the link dropped');
    const seenTargets = family.look();
    const seen = new Set(seenTargets.map(({ member }) => member));
    for (const member of family.members.values()) if (!seen.has(member)) auditWriter.settleEnded(member);
    return seenTargets.filter(({ member }) => auditWriter.isOpen(member));
  }

  private absorb(action: string, answers: readonly Answer[]): Member[] {
    const { family, auditWriter } = this.parts;
    const reached: Member[] = [];
    for (const { status, key } of answers) {
      const member = status === 'child' ? family.adopt(key) : family.members.get(key);
      const unsent = UNSENT[status];
      if (!member) continue;
      if (unsent) auditWriter.settle(member, ...unsent);
      if (status === 'gone') auditWriter.settleEnded(member);
      if (status === 'sent') {
        auditWriter.delivered(action, member);
        reached.push(member);
      }
    }
    return reached;
  }
}

function batchesOf<Item>(items: readonly Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / BATCH_SIZE) }, (_, index) =>
    items.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE),
  );
}

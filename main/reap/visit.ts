import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from '../../shared/contract/reap';
import type { Clock } from '../clock';
import type { FleetNode } from '../fleet/fleet';
import { abortable } from '../transport/abortable';
import type { ReapChannel } from './channel';
import type { Family, Member, Sighting } from './family';
import type { NodeLedger } from './ledger';
import type { Answer } from './protocol';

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

export interface VisitParts {
  node: FleetNode;
  family: Family;
  channel: ReapChannel;
  ledger: NodeLedger;
  clock: Clock;
  /** With `shared`, an answer that the same request got a moment ago will do. */
  askSchedulers(shared: boolean): Promise<void>;
  prepareGate(): Promise<void>;
  /** Aborted when the engine closes. */
  closing: AbortSignal;
}

/** The steps that one request can take on one node. */
export class Visit {
  private judgedAtUptime: number | null = null;

  constructor(readonly parts: VisitParts) {}

  /** The open members that may be acted on, by a fresh scheduler answer and a frame that follows it. */
  async judge(): Promise<Sighting[]> {
    const { node, family, ledger, closing } = this.parts;
    for (let looks = 1; ; looks++) {
      const isFirst = this.judgedAtUptime === null;
      if (!isFirst) {
        // An answer counts only for processes that were seen before it was requested.
        await abortable(node.refresh(), closing);
        if (this.openSightings().length === 0 && !family.mayHaveStrays()) return [];
      }
      await abortable(this.parts.askSchedulers(isFirst), closing);
      await abortable(this.parts.prepareGate(), closing);
      await abortable(node.refresh(), closing);
      closing.throwIfAborted();
      const sightings = this.openSightings();
      this.judgedAtUptime = node.snapshot?.uptimeSeconds ?? 0;
      const due = sightings.filter(({ ruling }) => ruling.kind === 'act');
      const givesUp = due.length === 0 && looks === LOOKS_FOR_EVIDENCE;
      for (const { member, ruling } of sightings) {
        if (ruling.kind === 'spare' || (ruling.kind === 'wait' && givesUp)) {
          ledger.settle(member, 'spared', ruling.why);
        }
      }
      if (due.length > 0 || givesUp || sightings.every(({ ruling }) => ruling.kind !== 'wait')) return due;
    }
  }

  /** Records the intent, then runs `signal NAME` or `renice NICE`. Gives those that it reached. */
  async send(command: string, due: readonly Sighting[]): Promise<Member[]> {
    const members = due.map(({ member }) => member);
    const action = command.replace(/^signal /, '');
    const reached: Member[] = [];
    this.parts.family.noteSignal();
    for (const batch of batchesOf(members)) {
      this.parts.ledger.intend(action, batch);
      const answers = await this.askAbout(`${command} ${this.until}`, batch);
      reached.push(...this.absorb(action, answers));
    }
    return reached;
  }

  /** Stops rogues, and the children that they fork before they stop, until `release`. */
  async hold(due: readonly Sighting[]): Promise<void> {
    const { channel, family, ledger } = this.parts;
    const settled = [...family.members.values()].filter((member) => ledger.isSpared(member));
    await channel.ask(`skip ${settled.map(({ pid }) => pid).join(' ')}`);
    for (const batch of batchesOf(due.map(({ member }) => member))) {
      ledger.intend('STOP', batch);
      const answers = await this.askAbout(`hold ${this.until}`, batch);
      this.absorb('STOP', answers);
      const children = answers.filter(({ status }) => status === 'child').map(({ key }) => family.adopt(key));
      ledger.intend('STOP', children, 'stopped with its parent until it has been judged');
    }
  }

  /** Gives the state letters of those that outlast the time. */
  async awaitEnd(members: readonly Member[], timeoutMs: number): Promise<Map<Member, string>> {
    const { node, family, ledger, clock, closing } = this.parts;
    const deadline = clock.monotonic() + timeoutMs;
    let frame = node.snapshot?.frame;
    let waitingFor = members.filter((member) => ledger.isOpen(member));
    for (let pauseMs = 25; ; pauseMs = Math.min(pauseMs * 2, 500)) {
      const alive = new Map<Member, string>();
      for (const batch of batchesOf(waitingFor)) {
        for (const { status, key, state } of await this.askAbout('check', batch)) {
          const member = family.members.get(key);
          if (member && status === 'gone') ledger.settleEnded(member);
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

  private get until(): number {
    return Math.floor(this.judgedAtUptime ?? 0) + EVIDENCE_SECONDS;
  }

  private askAbout(command: string, members: readonly Member[]): Promise<Answer[]> {
    return this.parts.channel.ask(`${command} ${members.map(({ key }) => key).join(' ')}`);
  }

  /** Call only on a frame that was requested after the last command. */
  private openSightings(): Sighting[] {
    const { family, ledger } = this.parts;
    const sightings = family.look();
    const seen = new Set(sightings.map(({ member }) => member));
    for (const member of family.members.values()) if (!seen.has(member)) ledger.settleEnded(member);
    return sightings.filter(({ member }) => ledger.isOpen(member));
  }

  private absorb(action: string, answers: readonly Answer[]): Member[] {
    const { family, ledger } = this.parts;
    const reached: Member[] = [];
    for (const { status, key } of answers) {
      const member = status === 'child' ? family.adopt(key) : family.members.get(key);
      const unsent = UNSENT[status];
      if (!member) continue;
      if (unsent) ledger.settle(member, ...unsent);
      if (status === 'gone') ledger.settleEnded(member);
      if (status === 'sent') {
        ledger.delivered(action, member);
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

import { groupBy } from '../../../shared/group-by';
import { formatProcessId, parseProcessId, type ProcessView } from '../../../shared/process';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import { keyOf } from '../../node/model/process-keys';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { hasEnded, decisionsOn, type ReapScope, type Decision } from './reap-scope';

export interface Member {
  readonly id: string;
  /** `PID:START` */
  readonly key: string;
  readonly pid: number;
  readonly selected: boolean;
  descendant: boolean;
  /** As last seen; null if no frame has held it. */
  view: ProcessView | null;
}

export interface SeenTarget {
  member: Member;
  view: ProcessView;
  decision: Decision;
}

/** The processes chosen on one node, and what could not be chosen yet. */
export interface Choice {
  ids: readonly string[];
  /** The node's uptime. */
  madeAt: number;
  wasTooNew: (process: Process) => boolean;
}

/** Call on the frame that the ids were chosen from: an orphan may come of age before the reap begins. */
export function choiceOn(fleet: Fleet, node: FleetNode, ids: readonly string[]): Choice {
  const madeAt = node.snapshot?.uptimeSeconds ?? Infinity;
  const youngAfter = madeAt - fleet.policy.minAgeMs / 1000;
  const awaiting = [...node.judgements].filter(([, { reason }]) => reason === 'awaiting-evidence');
  const keys = new Set(awaiting.map(([process]) => keyOf(process)));
  return {
    ids,
    madeAt,
    wasTooNew: (process) => process.startSeconds >= youngAfter || keys.has(keyOf(process)),
  };
}

type Traits = Pick<Process, 'uid' | 'cgroup' | 'session' | 'args'>;

function markOf({ uid, cgroup }: Traits, trait: string | number | null): string {
  return JSON.stringify([uid, cgroup, trait]);
}

/**
 * The selected processes of one boot of one node, and their descendants. It remembers them from frame to frame,
 * since an orphan no longer shows where it came from.
 */
export class ReapTargets {
  readonly members = new Map<string, Member>();
  /** The owners, cgroups, sessions and command lines of the rogues, by which their orphans are known. */
  private readonly marks = new Set<string>();
  /** The processes that inherit those orphans: PID 1, or a subreaper such as `systemd --user`. */
  private readonly adopters = new Set([1]);
  /** The node's uptime after which a newborn may answer a signal. */
  private signalledAfter = Infinity;
  readonly bootId: string;

  constructor(
    private readonly fleet: Fleet,
    private readonly node: FleetNode,
    snapshot: NodeSnapshot,
    private readonly choice: Choice,
    private readonly scope: ReapScope,
    private readonly takesDescendants: boolean,
  ) {
    this.bootId = snapshot.facts.bootId;
    for (const identity of choice.ids.map(parseProcessId)) if (identity) this.admit(keyOf(identity), true);
  }

  /** The current frame is the last before a signal. */
  noteSignal(): void {
    this.signalledAfter = Math.min(this.signalledAfter, this.node.snapshot?.uptimeSeconds ?? Infinity);
  }

  /** For a child that the node reported, which no frame need have shown yet. */
  adopt(key: string): Member {
    const member = this.admit(key, false);
    member.descendant = true;
    return member;
  }

  /** The members that the node's current frame holds, parents before the children found through them. */
  look(): SeenTarget[] {
    const { node } = this;
    const { snapshot } = node;
    if (!snapshot) throw new Error('the link dropped');
    if (snapshot.facts.bootId !== this.bootId) return [];
    const rule = this.decisions();
    const living = [...snapshot.processes.values()].filter((process) => !hasEnded(process));
    const childrenOf = groupBy(living, ({ ppid }) => ppid);

    const seenTargets = new Map<Process, SeenTarget>();
    const visit = (roots: Process[]): void => {
      const queue = [...roots];
      for (const process of queue) {
        const member = this.admit(keyOf(process), false);
        const decision = rule(process, member.descendant);
        member.view = node.view(process);
        seenTargets.set(process, { member, view: member.view, decision });
        // A selected process that is spared, such as sshd, brings nobody with it.
        if (!this.takesDescendants || (decision.kind !== 'act' && !member.descendant)) continue;
        if (decision.kind === 'act' && decision.breedsRogues) this.remember(process, snapshot);
        for (const child of childrenOf.get(process.pid) ?? []) {
          const known = this.members.get(keyOf(child))?.descendant;
          if (known || child.startTicks < process.startTicks) continue;
          this.adopt(keyOf(child));
          queue.push(child);
        }
      }
    };
    visit(living.filter((process) => this.members.has(keyOf(process))));

    const orphans = [...this.adopters]
      .flatMap((pid) => childrenOf.get(pid) ?? [])
      .filter((process) => !this.members.get(keyOf(process))?.descendant && this.isOrphan(process, snapshot));
    for (const orphan of orphans) this.adopt(keyOf(orphan));
    visit(orphans);
    return [...seenTargets.values()];
  }

  /** Whether a newborn may yet turn out to be an orphan of the family, once its command line has been read. */
  mayHaveStrays(): boolean {
    return [...(this.node.snapshot?.processes.values() ?? [])].some(
      (process) =>
        process.startSeconds >= this.signalledAfter &&
        this.marks.has(markOf(process, null)) &&
        !this.members.has(keyOf(process)),
    );
  }

  /**
   * Recent orphans with a rogue's owner and cgroup, and their children, that would go if anything proved their descent.
   * They are not members, so nothing is sent to them.
   */
  unproven(): Member[] {
    const { snapshot } = this.node;
    if (snapshot?.facts.bootId !== this.bootId) return [];
    const alike = [...snapshot.processes.values()].filter(
      (process) =>
        this.choice.wasTooNew(process) &&
        !hasEnded(process) &&
        !this.members.has(keyOf(process)) &&
        this.marks.has(markOf(process, null)),
    );
    const childrenOf = groupBy(alike, ({ ppid }) => ppid);
    const orphans = alike.filter(({ ppid }) => this.adopters.has(ppid));
    // What the owner starts during the reap is other work, unless it is more of the same, or the rogue is seen to fork.
    const before = this.members.size > 1 ? this.signalledAfter : this.choice.madeAt;
    const commands = new Set(
      orphans.flatMap(({ startSeconds, args }) => (startSeconds < before ? args : [])),
    );
    const found = new Set(
      orphans.filter(({ args }) => (args === null ? commands.size > 0 : commands.has(args))),
    );
    for (const { pid } of found) for (const child of childrenOf.get(pid) ?? []) found.add(child);
    const rule = this.decisions();
    return [...found]
      .filter((process) => rule(process, true).kind !== 'spare')
      .map((process) => ({ ...this.newMember(keyOf(process), false), view: this.node.view(process) }));
  }

  private decisions(): ReturnType<typeof decisionsOn> {
    const { node, fleet, scope } = this;
    return decisionsOn(
      node,
      scope,
      () => node.judgeUnder({ ...fleet.policy, minAgeMs: 0 }) ?? node.judgements,
    );
  }

  private newMember(key: string, selected: boolean): Member {
    const [pid = 0, startTicks = 0] = key.split(':').map(Number);
    const id = formatProcessId({ host: this.node.host.name, bootId: this.bootId, pid, startTicks });
    return { id, key, pid, selected, descendant: false, view: null };
  }

  private admit(key: string, selected: boolean): Member {
    const member = this.members.get(key) ?? this.newMember(key, selected);
    this.members.set(key, member);
    return member;
  }

  private remember(process: Process, snapshot: NodeSnapshot): void {
    for (const trait of [null, process.session, process.args]) this.marks.add(markOf(process, trait));
    const parent = snapshot.processes.get(process.ppid);
    if (parent?.name === 'systemd') this.adopters.add(parent.pid);
  }

  /** A process whose parent came and went between two frames. */
  private isOrphan(process: Process, snapshot: NodeSnapshot): boolean {
    if (!this.choice.wasTooNew(process)) return false;
    const member = this.members.get(keyOf(process));
    if (member && this.node.judgements.get(process)?.verdict === 'rogue') return false;
    const isNewborn = process.startSeconds >= this.signalledAfter;
    if (isNewborn && process.args && this.marks.has(markOf(process, process.args))) return true;
    // Under a leader that lives outside the family, such as a login shell, a session holds unrelated work.
    const leader = snapshot.processes.get(process.session);
    const ledByStranger = leader !== undefined && !hasEnded(leader) && !this.members.has(keyOf(leader));
    return !ledByStranger && leader !== process && this.marks.has(markOf(process, process.session));
  }
}

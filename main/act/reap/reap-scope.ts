import type { ProtectionKind } from '../../../shared/contract/rogues';
import { isShortLived, NOTHING_TO_SIGNAL } from '../../../shared/short-lived';
import type { Judgement } from '../../../shared/verdict';
import type { FleetNode } from '../../fleet/fleet';
import type { Process } from '../../node/model/snapshot';
import type { Protection } from '../../rules/gate';

/** How far one request may go. */
export interface ReapScope {
  /** Whether to act on this identity whatever its verdict. */
  overrides(id: string): boolean;
  /** Whether a rogue's descendants go too when their youth alone makes them `unknown`. */
  takesYoung: boolean;
  /** Reads the protections that take time to read. It is awaited before the frame that a signal rests on. */
  prepare(): Promise<void>;
  /** The gate's answers for the node's current frame. It is asked again before every signal. */
  gateOn(node: FleetNode): (process: Process) => Pick<Protection, 'kind' | 'why'> | null;
}

export type Decision =
  /** It `breedsRogues` if a child with its owner and cgroup would be rogue as well. */
  | { kind: 'act'; breedsRogues: boolean }
  /** `wait` spares it until the next scheduler answer. */
  | { kind: 'spare' | 'wait'; why: string; protection?: ProtectionKind };

/** Why nothing can be signalled on a node, or null. */
export function obstacleOn({ host, state, snapshot }: FleetNode): string | null {
  if (state !== 'live' || !snapshot) return `${host.name} is ${state}, so its verdicts cannot be checked`;
  if (snapshot.facts.source === 'ps') {
    return `${host.name} has no /proc, so a reused PID could not be told from the target`;
  }
  if (snapshot.privilege === 'none')
    return `${host.name} is view-only: the login may not run \`sudo -n kill\``;
  return null;
}

/** A zombie's other threads may still run. */
export function hasEnded({ state, threads }: Process): boolean {
  return state === 'Z' && (threads ?? 1) <= 1;
}

function withheld({ verdict, reason, explanation }: Judgement): Decision {
  return { kind: reason === 'awaiting-evidence' ? 'wait' : 'spare', why: `it is ${verdict}: ${explanation}` };
}

/** These reasons rest on the process's own age or load, so they say nothing of its children. */
function isInherited({ verdict, reason }: Judgement): boolean {
  return verdict === 'rogue' && reason !== 'predates-allocation' && reason !== 'over-limit';
}

/** Decides, for the node's current frame, what the scope allows for each process. */
export function decisionsOn(
  node: FleetNode,
  scope: ReapScope,
  judgeAsAdults: () => ReadonlyMap<Process, Judgement>,
): (process: Process, descendant: boolean) => Decision {
  let asAdults: ReadonlyMap<Process, Judgement> | undefined;
  const byVerdict = (process: Process, descendant: boolean): Decision => {
    const judgement = node.judgements.get(process);
    if (!judgement) return { kind: 'wait', why: 'it has no verdict yet' };
    const isOwn = node.snapshot?.ownPids.has(process.pid) ?? true;
    if (judgement.reason === 'protected' || process.pid <= 1 || process.kernelThread || isOwn) {
      return {
        kind: 'spare',
        why: "PID 1, kernel threads and consoles' own connections are never signalled",
      };
    }
    if (isShortLived(process)) return { kind: 'spare', why: NOTHING_TO_SIGNAL };
    if (judgement.verdict === 'rogue') {
      return { kind: 'act', breedsRogues: scope.takesYoung && isInherited(judgement) };
    }
    if (scope.overrides(node.idOf(process))) return { kind: 'act', breedsRogues: false };
    if (judgement.reason !== 'too-young' || !descendant || !scope.takesYoung) return withheld(judgement);

    asAdults ??= judgeAsAdults();
    const asAdult = asAdults.get(process) ?? judgement;
    if (isInherited(asAdult)) return { kind: 'act', breedsRogues: true };
    return withheld(asAdult.verdict === 'rogue' ? judgement : asAdult);
  };
  const gate = scope.gateOn(node);
  return (process, descendant) => {
    const decision = byVerdict(process, descendant);
    const protection = decision.kind === 'spare' ? null : gate(process);
    return protection ? { kind: 'spare', why: protection.why, protection: protection.kind } : decision;
  };
}

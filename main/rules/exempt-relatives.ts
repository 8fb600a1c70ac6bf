import type { Judgement } from '../../shared/verdict';
import type { Policy } from '../config/policy/policy';
import { ancestorsOf, inherited, parentOf } from '../node/model/ancestry';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import { exemptCommandOf } from './exempt-commands';
import type { JudgingResult } from './judging';
import { isShell, programOf } from './programs';

/** What runs under one of these is its user's own doing, and no part of its work. */
const HOSTS_SESSIONS =
  /^(?:sshd(?:-session)?|tmux|screen|SCREEN|systemd|crond?|CROND?|atd|login|mosh-server)$/;
/** Pipes cannot be seen without root, so a pipeline is told by such a program, started beside another at once. */
const PASSES_DATA =
  /^(?:(?:un|g|gun|p?b|bun|l)?zip2?|pigz|xz|lz4|p?zstd|[gbx]?zcat|gpg2?|openssl|ssh|nc|pv|mbuffer|tee|split|dd|cat|tar|cpio|\w+sum)$/;
const PIPELINE_SECONDS = 1;

/** A rogue's descendants are reaped with it even while they are too young to be judged. */
export function mayBeReaped({ verdict, reason }: Judgement): boolean {
  return verdict === 'rogue' || reason === 'too-young';
}

export function hostsSessions(process: Process): boolean {
  if (HOSTS_SESSIONS.test(programOf(process))) return true;
  return isShell(process) && /^\S+(?: -[\w-]+)*$/.test(process.args ?? '');
}

/** Adds a caution to each process whose end could break an exempt one: its children, parents and pipeline. */
export function cautionRelatives(
  policy: Policy,
  { processes }: NodeSnapshot,
  { judgements, sheltered }: JudgingResult,
): void {
  const exemptsCommands = policy.exempt.commands.some(({ children }) => children !== false);
  if (!exemptsCommands && sheltered.size === 0) return;
  const exempt = new Set<Process>();
  const starts = new Map<Process, Process>();
  const byParent = new Map<number, Process[]>();
  for (const [process, { reason }] of judgements) {
    const match = reason === 'policy' ? exemptCommandOf(policy, process) : null;
    const shields = sheltered.has(process) || (match !== null && match.children !== false);
    if (!shields || hostsSessions(process)) continue;
    exempt.add(process);
    const siblings = byParent.get(process.ppid);
    siblings?.push(process);
    if (siblings) continue;
    byParent.set(process.ppid, [process]);
    for (const ancestor of ancestorsOf(processes, process)) starts.set(ancestor, process);
  }

  const named = (process: Process): string => `the exempt ${programOf(process)} (PID ${process.pid})`;
  const exemptAbove = inherited(processes, (process) => (exempt.has(process) ? process : null));
  const cautionFor = (process: Process): string | null => {
    const parent = parentOf(processes, process);
    const above = exemptAbove(parent);
    if (above) return `It was started by ${named(above)}, which may need it`;
    const below = starts.get(process);
    if (below) return `It started ${named(below)}, which its end may break`;
    const beside = byParent
      .get(process.ppid)
      ?.find(
        ({ ppid, session, startSeconds }) =>
          ppid !== 1 &&
          session === process.session &&
          Math.abs(startSeconds - process.startSeconds) <= PIPELINE_SECONDS,
      );
    if (beside && PASSES_DATA.test(programOf(process)))
      return `It may share a pipeline with ${named(beside)}`;
    const isUnread = exemptsCommands && parent?.args === null && parent.uid === process.uid;
    return isUnread ? "Its parent's command line, which may be exempt, has not been read" : null;
  };
  for (const [process, given] of judgements) {
    const caution = mayBeReaped(given) && given.caution === undefined ? cautionFor(process) : null;
    if (caution !== null) judgements.set(process, { ...given, caution });
  }
}

import { formatBytes, formatDuration, formatPercent } from '../../shared/format';
import type { Judgement } from '../../shared/verdict';
import type { Process } from '../node/model/snapshot';
import type { Owner } from './owners';
import { isShell, programOf } from './programs';
import { judgement, type RuleContext } from './rule-context';

/** Ending one of these would end a job elsewhere, or the user's whole session. */
const NEVER_FLAGGED =
  /^(?:s(?:run|alloc|batch|attach|bcast|queue|info|acct|control|cancel)|q(?:sub|rsh|login|stat)|b(?:sub|jobs)|condor_\w+|ducc_\w+|sshd(?:-session)?)$/;

/** A process this much lighter than its owner's heaviest is not to blame. */
const BYSTANDER_SHARE = 0.1;

interface Limit {
  allowed: number;
  usedBy: (process: Process) => number;
  format: (amount: number) => string;
}

function limitsOf({ policy: { loginNodes } }: RuleContext): Limit[] {
  const limits = [
    {
      allowed: loginNodes.cpuPercent,
      usedBy: (process: Process) => process.cpuPercent ?? 0,
      format: (percent: number) => `${formatPercent(percent)} CPU`,
    },
    { allowed: loginNodes.memoryBytes, usedBy: (process: Process) => process.rssBytes, format: formatBytes },
  ];
  return limits.filter((limit): limit is Limit => limit.allowed !== null);
}

/** The fewest processes whose end would bring their owner within a limit. */
function heaviest(processes: readonly Process[], { usedBy }: Limit, excess: number): Process[] {
  const byWeight = processes.toSorted((a, b) => usedBy(b) - usedBy(a) || a.pid - b.pid);
  const floor = byWeight[0] ? usedBy(byWeight[0]) * BYSTANDER_SHARE : 0;
  const flagged: Process[] = [];
  let left = excess;
  for (const process of byWeight) {
    if (left <= 0 || usedBy(process) < floor) break;
    left -= usedBy(process);
    if (!isShell(process) && !NEVER_FLAGGED.test(programOf(process))) flagged.push(process);
  }
  return flagged;
}

interface LoginUse {
  /** For every process but `culprits`. */
  allowed: Judgement;
  culprits: ReadonlyMap<Process, Judgement>;
  overSince: number | null;
}

/** Rule 10, for the processes of one owner that no earlier rule took. */
export function loginUseOf(context: RuleContext, owner: Owner, processes: readonly Process[]): LoginUse {
  const { host, snapshot, policy, input } = context;
  const limits = limitsOf(context);
  // Use changes with every frame.
  if (limits.length > 0) context.validUntil = snapshot.receivedAt;

  const allowed = judgement('exempt', 'login-node', `${host} is a login node`);
  const culprits = new Map<Process, Judgement>();
  const earlier = input.overLimitSince.get(owner.uid) ?? null;
  // A first frame has no rates, so it does not show that an overrun has ended.
  let overSince = processes.every(({ cpuPercent }) => cpuPercent === null) ? earlier : null;

  for (const limit of limits) {
    const used = processes.reduce((sum, process) => sum + limit.usedBy(process), 0);
    if (used <= limit.allowed) continue;
    overSince = earlier ?? snapshot.receivedAt;
    const fact = `${owner.name} uses ${limit.format(used)} on the login node ${host}, over the limit of ${limit.format(limit.allowed)}`;
    const since = `${fact} since ${context.timeOf(overSince)}`;
    const tolerated = formatDuration(policy.loginNodes.forMs / 1000);

    let verdict = judgement('rogue', 'over-limit', since);
    if (context.isBefore(overSince + policy.loginNodes.forMs)) {
      verdict =
        input.lifetime === 'once'
          ? judgement(
              'unknown',
              'unseen-history',
              `${fact}, but no history shows that it has lasted ${tolerated}`,
            )
          : judgement('exempt', 'login-node', `${since}, which is allowed for ${tolerated}`);
    }
    for (const process of heaviest(processes, limit, used - limit.allowed)) culprits.set(process, verdict);
  }
  return { allowed, culprits, overSince };
}

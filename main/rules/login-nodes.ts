import type { Caps } from '../../shared/contract/limits';
import { formatBytes, formatDuration, formatPercent } from '../../shared/format';
import { isShortLived } from '../../shared/short-lived';
import type { Judgement } from '../../shared/verdict';
import { ancestorsOf } from '../node/model/ancestry';
import type { Process } from '../node/model/snapshot';
import { hostsSessions } from './exempt-relatives';
import { allowanceOf, countedMemoryOf, countedOf } from './login-allowance';
import type { Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';

/** A process this much lighter than its owner's heaviest is not to blame. */
const BYSTANDER_SHARE = 0.1;

const ENDS_A_SESSION =
  'It looks like a login shell or a terminal server, and what runs under it would end with it';

interface Limit {
  allowed: number;
  usedBy: (process: Process) => number;
  format: (amount: number) => string;
}

function limitsOf({ snapshot }: RuleContext, allowance: Caps): Limit[] {
  const limits = [
    {
      allowed: allowance.cpuPercent,
      usedBy: (process: Process) => process.cpuPercent ?? 0,
      format: (percent: number) => `${formatPercent(percent)} CPU`,
    },
    {
      allowed: allowance.memoryBytes,
      usedBy: (process: Process) => countedMemoryOf(snapshot, process),
      format: formatBytes,
    },
  ];
  return limits.filter((limit): limit is Limit => limit.allowed !== null);
}

/**
 * Each process with those that it answers for. Where an overrun outlasts the processes that make it, the young ones go
 * with whatever keeps starting them, since none of them will ever be old enough to be judged.
 */
function partiesOf(context: RuleContext, processes: readonly Process[], overSince: number): Process[][] {
  const { policy, snapshot } = context;
  const isYoung = (process: Process): boolean =>
    context.startOf(process) + policy.minAgeMs > snapshot.receivedAt;
  const parties = new Map(processes.map((process) => [process, [process]]));
  const shortLived = processes.find(isShortLived);
  for (const process of processes) {
    if (isShortLived(process) || !isYoung(process) || context.startOf(process) <= overSince + policy.minAgeMs)
      continue;
    const elder = ancestorsOf(snapshot.processes, process).find((ancestor) => !isYoung(ancestor));
    const party = parties.get(
      elder && parties.has(elder) && !hostsSessions(elder) ? elder : (shortLived ?? process),
    );
    if (!party || party[0] === process) continue;
    party.push(process);
    parties.delete(process);
  }
  return [...parties.values()];
}

/** The fewest parties whose end would bring their owner within a limit. */
function heaviest(parties: readonly Process[][], { usedBy }: Limit, excess: number): Process[] {
  const byWeight = parties
    .map((members) => ({ members, used: members.reduce((sum, member) => sum + usedBy(member), 0) }))
    .sort((a, b) => b.used - a.used || (a.members[0]?.pid ?? 0) - (b.members[0]?.pid ?? 0));
  const floor = (byWeight[0]?.used ?? 0) * BYSTANDER_SHARE;
  const flagged: Process[] = [];
  let left = excess;
  for (const { members, used } of byWeight) {
    if (left <= 0 || used < floor) break;
    left -= used;
    for (const member of members) flagged.push(member);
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
export function loginUseOf(context: RuleContext, owner: Owner, all: readonly Process[]): LoginUse {
  const { host, snapshot, policy, input } = context;
  const limits = limitsOf(
    context,
    allowanceOf(policy, snapshot, (hosts) => context.isAmong(hosts), owner, all),
  );
  const processes = countedOf(policy, all);
  // Use changes with every frame.
  if (limits.length + policy.loginNodes.overrides.length > 0) context.validUntil = snapshot.receivedAt;

  const allowed = judgement('exempt', 'login-node', `${host} is a login node`);
  const culprits = new Map<Process, Judgement>();
  const earlier = input.overLimitSince.get(owner.uid) ?? null;
  // A first frame has no rates, so it does not show that an overrun has ended.
  let overSince = all.every(({ cpuPercent }) => cpuPercent === null) ? earlier : null;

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
    const parents = new Set(all.map(({ ppid }) => ppid));
    for (const process of heaviest(partiesOf(context, processes, overSince), limit, used - limit.allowed)) {
      const endsSession = verdict.verdict === 'rogue' && parents.has(process.pid) && hostsSessions(process);
      culprits.set(process, endsSession ? { ...verdict, caution: ENDS_A_SESSION } : verdict);
    }
  }
  return { allowed, culprits, overSince };
}

/** For a user's process in a service that may be the site's own, whatever account it runs under. */
export function inService(
  service: Judgement,
  overrun: Judgement | undefined,
  { cgroup }: Process,
): Judgement {
  if (overrun === undefined || overrun.verdict === 'exempt') return service;
  const advice = `if it runs users' work, add ${cgroup} to cgroups.users, and if not, to cgroups.services`;
  return judgement(
    'unknown',
    'over-limit',
    `${overrun.explanation}; but this process is in a service: ${advice}`,
  );
}

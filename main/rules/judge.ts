import { formatDuration } from '../../shared/format';
import { isShortLived } from '../../shared/short-lived';
import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import { inherited, parentOf } from '../node/model/ancestry';
import type { Process } from '../node/model/snapshot';
import { Cgroups } from './cgroups';
import { cautionContainerHelpers } from './container-helpers';
import { Containers } from './containers';
import { Doubts, NO_OWNER } from './doubts';
import { ExemptQueries } from './exempt-queries';
import { exemptionsIn } from './exemptions';
import { withGpuFlag } from './gpu-grants';
import { GridEngineJobs } from './grid-engine';
import { cautionJobClients } from './job-clients';
import { Jobs } from './jobs';
import type { JudgingInput, JudgingResult } from './judging';
import { Launchers } from './launchers';
import { lineagesIn, listedProcesses } from './lineage';
import { inService, loginUseOf } from './login-nodes';
import { NamelessIds } from './nameless';
import { OwnerDoubts } from './owner-doubts';
import type { Owner } from './owners';
import { judgeAllowingForSlips, type NodeJudgingInput } from './policy-slips';
import { RuleContext, judgement } from './rule-context';
import { shortLivedVerdict } from './short-lived';
import { mayBeDynamicUser, protectionOf, servesUsers, systemAccountsIn } from './system';
import { tenancyOf } from './tenancy';
import { cautionUserUnits } from './user-units';

/** A process that no rule has cleared. It is rogue only if it is old enough and nothing is in doubt. */
interface Suspect {
  rogueVerdict: Judgement;
  /** The verdict if an ancestor is rogue. */
  underRogue?: Judgement;
  /** A rule might clear the process, once more is known about it. */
  mayBeCleared: Judgement | null;
  /** The schedulers' answers do not support a rogue verdict. */
  unsupported?: Judgement | null;
}

/** A process whose verdict rests on the sum of its owner's use. */
interface LoginUser {
  owner: Owner;
  mayBeCleared: Judgement | null;
  /** Its verdict as part of a service, which an overrun can only turn `unknown`. */
  service?: Judgement;
}

type Result = Judgement | Suspect | LoginUser;

interface Rules {
  apply: (process: Process) => Result;
  jobs: Jobs;
  ownerDoubts: OwnerDoubts;
}

/** The rules in their order; the first that applies decides. */
function rulesOf(context: RuleContext): Rules {
  const nameless = new NamelessIds(context);
  const doubts = new Doubts(context, nameless);
  const exemptionOf = exemptionsIn(context);
  const systemAccountOf = systemAccountsIn(context);
  const isSystemAccount = (owner: Owner): boolean => systemAccountOf(owner) !== null;
  const launchers = new Launchers(context, isSystemAccount);
  const jobs = new Jobs(context, doubts, launchers);
  const ownerDoubts = new OwnerDoubts(context, jobs, launchers, isSystemAccount);
  const containers = new Containers(context, jobs, isSystemAccount);
  const cgroups = new Cgroups(context.snapshot, context.policy);
  const listed = listedProcesses(context);
  const lineageOf = lineagesIn(context, jobs, listed, launchers, nameless);
  const grid = context.evidence.answers.find(({ kind }) => kind === 'gridengine');
  const gridJobs = grid && new GridEngineJobs(context, grid, doubts, jobs, launchers, isSystemAccount);
  const tenancyOfOwner = memoised((owner: Owner) => tenancyOf(context, owner));
  const isLoginNode = context.isAmong(context.policy.loginNodes.hosts);
  const doubtAbout = (process: Process, owner: Owner): Judgement | null =>
    cgroups.doubtAbout(process, owner) ?? doubts.aboutProcess(process, owner) ?? nameless.serviceUser(owner);

  const apply: Rules['apply'] = (process) => {
    const protection = protectionOf(context.snapshot, process);
    if (protection) return protection;

    const owner = context.ownerOf(process);
    const exemption = exemptionOf(process, owner);
    if (exemption) return exemption;

    const place = containers.placementOf(process, owner);
    const inJob = place?.rule === 'in-job' ? place.judgement : listed.get(process);
    const cleared = inJob ?? cgroups.serviceOf(process);
    if (cleared) return cleared;
    if (owner === null) return { rogueVerdict: NO_OWNER, mayBeCleared: NO_OWNER };

    if (place?.rule === 'ended-job' && owner.uid !== 0) {
      const unsupported = doubts.aboutAnswer(place.answer, process.firstSeenAt);
      return {
        rogueVerdict: place.judgement,
        mayBeCleared: doubts.aboutProcess(process, owner),
        unsupported,
      };
    }
    if (place?.rule === 'undecided-job' && owner.uid !== 0) {
      const lineage = lineageOf(process);
      if (lineage?.verdict === 'managed') return lineage;
      ownerDoubts.note(owner, place.judgement);
      return { rogueVerdict: place.judgement, mayBeCleared: place.judgement };
    }

    if (place?.rule === 'unowned') {
      if (place.judgement.verdict !== 'rogue') return place.judgement;
      return { rogueVerdict: place.judgement, mayBeCleared: doubts.aboutProcess(process, owner) };
    }

    const system = systemAccountOf(owner);
    if (system) return system;
    if (place?.rule === 'service' && !cgroups.isForUsers(process) && !(isLoginNode && servesUsers(process))) {
      const counts = isLoginNode && !mayBeDynamicUser(owner) && !tenancyOfOwner(owner).held;
      return counts ? { owner, mayBeCleared: null, service: place.judgement } : place.judgement;
    }

    const lineage = gridJobs?.lineageOf(process, owner) ?? lineageOf(process);
    if (lineage?.verdict === 'managed') return lineage;
    ownerDoubts.note(owner, lineage);

    const tenancy = tenancyOfOwner(owner);
    // A real group may lie in Grid Engine's range, so its mark does not outweigh the policy.
    const isAllowed = isLoginNode || (tenancy.held && tenancy.early === null);
    const leftover = isAllowed || lineage ? null : gridJobs?.leftoverOf(process, owner);
    if (leftover) {
      const unsupported = doubts.aboutSchedulers(process);
      return { rogueVerdict: leftover, mayBeCleared: doubtAbout(process, owner), unsupported };
    }
    if (tenancy.held) {
      const { early, reserved } = tenancy;
      // Nobody needs an allocation to be on a login node, so nothing there can be too early for one.
      if (isLoginNode || early === null || context.startOf(process) >= early.before) return reserved;
      const mayBeCleared = doubtAbout(process, owner) ?? lineage;
      return { rogueVerdict: early.judgement, mayBeCleared, unsupported: doubts.aboutSchedulers(process) };
    }

    const mayBeCleared = doubtAbout(process, owner) ?? lineage;
    if (isLoginNode) return { owner, mayBeCleared };

    const { unallocated, underRogue } = tenancy;
    return {
      rogueVerdict: unallocated,
      underRogue,
      mayBeCleared,
      unsupported: doubts.aboutSchedulers(process),
    };
  };
  return { apply, jobs, ownerDoubts };
}

function settle(
  context: RuleContext,
  suspects: ReadonlyMap<Process, Suspect>,
  judgements: Map<Process, Judgement>,
): void {
  const { policy, snapshot } = context;
  const minAge = formatDuration(policy.minAgeMs / 1000);
  const tooYoung = judgement('unknown', 'too-young', `It is not judged until it is ${minAge} old`);
  for (const [process, { rogueVerdict, mayBeCleared, unsupported }] of suspects) {
    const asAdult = mayBeCleared ?? unsupported ?? rogueVerdict;
    if (isShortLived(process)) {
      judgements.set(process, shortLivedVerdict(context, process, asAdult));
      continue;
    }
    const isYoung = policy.minAgeMs > 0 && context.isBefore(context.startOf(process) + policy.minAgeMs);
    judgements.set(process, isYoung ? tooYoung : asAdult);
  }

  const rogueIn = inherited(snapshot.processes, (process) =>
    judgements.get(process)?.verdict === 'rogue' ? process : null,
  );
  for (const [process, { rogueVerdict, underRogue, mayBeCleared }] of suspects) {
    if (rogueIn(parentOf(snapshot.processes, process)) === null) continue;
    const given = judgements.get(process);
    if (given === rogueVerdict && underRogue) judgements.set(process, underRogue);
    // A rogue's descendants are reaped with it if they are merely too young, so youth must hide no other doubt.
    else if (given === tooYoung && mayBeCleared) judgements.set(process, mayBeCleared);
    else if (given === tooYoung && rogueVerdict.verdict !== 'rogue') judgements.set(process, rogueVerdict);
  }
}

/** What only looks like another console earns nothing by it, but the admin should know why it may be here. */
function explainImitations(context: RuleContext, judgements: Map<Process, Judgement>): void {
  const { otherConsoles, processes } = context.snapshot;
  for (const [pid, standing] of otherConsoles ?? []) {
    const process = processes.get(pid);
    const given = process && judgements.get(process);
    if (standing !== 'unconfirmed' || !process || given?.verdict !== 'rogue') continue;
    const advice = `if it is one, add ${context.ownerOf(process)?.name} to exempt.users`;
    const explanation = `${given.explanation}; it looks like another Rackwarden console, but anyone can imitate one: ${advice}`;
    judgements.set(process, { ...given, explanation });
  }
}

/** A controller that is a compute node too is where users of a small cluster log in. */
function looksLikeLoginNode(context: RuleContext, daemons: readonly Process[]): boolean {
  const { loginNodes, computeNodes } = context.policy;
  if (daemons.length < 2 || context.isAmong(loginNodes.hosts) || context.isAmong(computeNodes)) return false;
  return new Set(daemons.map(({ name }) => name)).size === 2;
}

const OVER_LIMIT = judgement('rogue', 'over-limit', '');

/** Only what a rule could act on is tried, so that jobs and services keep their verdicts. */
function withExemptQueries(queries: ExemptQueries, process: Process, result: Result): Result {
  if ('verdict' in result) {
    const given = result.flags.length > 0 ? queries.about(process, result) : null;
    return given?.verdict === 'exempt' ? given : given ? { ...result, flags: [] } : result;
  }
  const given = queries.about(process, 'rogueVerdict' in result ? result.rogueVerdict : OVER_LIMIT);
  if (given?.verdict === 'exempt') return given;
  return given ? { ...result, mayBeCleared: result.mayBeCleared ?? given } : result;
}

function judgeAsWritten(input: JudgingInput): JudgingResult {
  const context = new RuleContext(input);
  const { apply, jobs, ownerDoubts } = rulesOf(context);
  const queries = new ExemptQueries(context);

  const judgements = new Map<Process, Judgement>();
  const suspects = new Map<Process, Suspect>();
  const loginUsers = new Map<Owner, Map<Process, LoginUser>>();
  const slurmDaemons: Process[] = [];
  const gpuUsers: Process[] = [];
  for (const process of input.snapshot.processes.values()) {
    const result = withExemptQueries(queries, process, apply(process));
    if (process.gpus.length > 0) gpuUsers.push(process);
    if ('verdict' in result) {
      judgements.set(process, result);
      const isSlurmDaemon = process.name === 'slurmctld' || process.name === 'slurmd';
      if (isSlurmDaemon && (result.verdict === 'system' || result.reason === 'policy'))
        slurmDaemons.push(process);
    } else if ('rogueVerdict' in result) {
      suspects.set(process, result);
    } else {
      const processes = loginUsers.get(result.owner) ?? new Map<Process, LoginUser>();
      loginUsers.set(result.owner, processes.set(process, result));
    }
  }

  const overLimitSince = new Map<number, number>();
  for (const [owner, processes] of loginUsers) {
    const { allowed, culprits, overSince } = loginUseOf(context, owner, [...processes.keys()]);
    if (overSince !== null) overLimitSince.set(owner.uid, overSince);
    for (const [process, { mayBeCleared, service }] of processes) {
      const rogueVerdict = culprits.get(process) ?? allowed;
      if (service) judgements.set(process, inService(service, culprits.get(process), process));
      else if (rogueVerdict.verdict === 'exempt') judgements.set(process, rogueVerdict);
      else suspects.set(process, { rogueVerdict, mayBeCleared });
    }
  }

  for (const [process, suspect] of suspects) {
    if (suspect.mayBeCleared || suspect.rogueVerdict.reason === 'container') continue;
    const owner = context.ownerOf(process);
    suspect.mayBeCleared = owner && ownerDoubts.about(owner);
  }
  settle(context, suspects, judgements);
  cautionJobClients(context, suspects.keys(), judgements);
  cautionContainerHelpers(suspects.keys(), judgements);
  cautionUserUnits(input.snapshot, suspects.keys(), judgements);
  explainImitations(context, judgements);
  for (const process of gpuUsers) {
    const given = judgements.get(process);
    if (given) judgements.set(process, withGpuFlag(context, process, given));
  }
  return {
    judgements,
    overLimitSince,
    jobEnds: jobs.ends,
    missedSince: queries.missedSince,
    sheltered: queries.sheltered,
    suggestedLoginNode: looksLikeLoginNode(context, slurmDaemons),
    validUntil: context.validUntil,
  };
}

/** Gives every process of one frame its verdict. Pure: the same input gives the same result. */
export function judge(input: NodeJudgingInput): JudgingResult {
  return judgeAllowingForSlips(input, judgeAsWritten);
}

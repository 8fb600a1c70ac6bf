import type { Origin } from '../../../shared/contract/rogues';
import type { Host } from '../../../shared/host';
import { emptyCounts, type Judgement } from '../../../shared/verdict';
import type { Clock } from '../../base/clock';
import type { Policy } from '../../config/policy/policy';
import type { NodeModel } from '../../node/model/node-model';
import { isTracked } from '../../node/model/process-columns';
import type { Process } from '../../node/model/snapshot';
import { exemptCommandOf } from '../../rules/exempt-commands';
import { judge } from '../../rules/judge';
import type { JudgingResult } from '../../rules/judging';
import type { SchedulerEvidence } from '../../schedulers/evidence';
import { StandingJudgements } from './standing-judgements';

export interface VerdictDependencies {
  readonly clock: Clock;
  readonly policy: Policy;
  readonly policySerial: number;
  readonly lifetime: 'once' | 'standing';
  isKnownHost(name: string): boolean;
}

/** With the number by which the coordinator knows it. */
export interface NumberedEvidence extends SchedulerEvidence {
  serial: number;
}

export const NO_EVIDENCE: NumberedEvidence = { serial: 0, mode: 'searching', answers: [] };

/** What the coordinator says about a node. */
export interface NodeCircumstances {
  readonly host: Host;
  readonly otherNames: readonly string[];
  readonly evidence: NumberedEvidence;
  originOf?(process: Process): Origin | null;
}

const HELD: Judgement = {
  verdict: 'unknown',
  reason: 'awaiting-evidence',
  explanation: 'Its owner and cgroup are being read again before a verdict.',
  job: null,
  flags: [],
};

/** The verdicts on one link's processes. The rules run only when something that they rest on has changed. */
export class NodeVerdicts {
  readonly judgements: ReadonlyMap<Process, Judgement>;
  rogues: Process[] = [];
  /** Rogue by the rules, but on an owner and a cgroup that this frame did not read. */
  held: Process[] = [];
  exemptByCommand: Process[] = [];
  outsideJobs: Process[] = [];
  counts = emptyCounts();
  undecided = 0;
  suggestedLoginNode = false;
  /** What the schedulers had said when the current frame was requested. */
  evidence = NO_EVIDENCE;
  /** Of the policy that the verdicts rest on. */
  policySerial = 0;

  carried: Pick<JudgingResult, 'overLimitSince' | 'jobEnds' | 'missedSince'> = {
    overLimitSince: new Map(),
    jobEnds: new Map(),
    missedSince: new Map(),
  };

  private basis: {
    revision: number;
    evidence: SchedulerEvidence;
    policy: Policy;
    node: Omit<NodeCircumstances, 'evidence'>;
    validUntil: number;
  } | null = null;

  constructor(
    private readonly node: NodeCircumstances,
    private readonly model: NodeModel,
    private readonly dependencies: VerdictDependencies,
  ) {
    this.judgements = new StandingJudgements(model.processes);
  }

  under(policy: Policy): JudgingResult {
    const { node, model, evidence, carried, dependencies } = this;
    model.derive();
    return judge({
      host: node.host.name,
      otherNames: node.otherNames,
      hostGroups: node.host.groups,
      isKnownHost: (name) => dependencies.isKnownHost(name),
      originOf: (process) => node.originOf?.(process) ?? null,
      snapshot: model,
      evidence,
      policy,
      lifetime: dependencies.lifetime,
      now: dependencies.clock.now(),
      ...carried,
    });
  }

  /** Makes the next update run the rules, whatever has changed. */
  expire(): void {
    this.basis = null;
  }

  update(): void {
    const { policy, policySerial } = this.dependencies;
    const { basis, model, evidence } = this;
    const { revision } = model.table;
    const { host, otherNames } = this.node;
    const isCurrent =
      basis?.revision === revision &&
      basis.evidence === evidence &&
      basis.policy === policy &&
      basis.node.host === host &&
      basis.node.otherNames === otherNames &&
      model.receivedAt < basis.validUntil;
    if (isCurrent && this.held.length === 0) return;

    const { judgements, overLimitSince, jobEnds, missedSince, suggestedLoginNode, validUntil } =
      this.under(policy);
    this.basis = { revision, evidence, policy, node: { host, otherNames }, validUntil };
    this.carried = { overLimitSince, jobEnds, missedSince };
    this.policySerial = policySerial;
    this.suggestedLoginNode = suggestedLoginNode;
    this.tally(judgements);
  }

  private tally(judgements: Map<Process, Judgement>): void {
    this.counts = emptyCounts();
    this.rogues = [];
    this.held = [];
    this.outsideJobs = [];
    this.exemptByCommand = [];
    this.undecided = 0;
    judgements.forEach((judgement, process) => {
      if (judgement.verdict === 'rogue') {
        const isConfirmed =
          process.inspectedIn === this.model.frame || this.judgements.get(process)?.verdict === 'rogue';
        (isConfirmed ? this.rogues : this.held).push(process);
        if (!isConfirmed) judgement = HELD;
      }
      if (judgement.reason === 'policy' && exemptCommandOf(this.dependencies.policy, process))
        this.exemptByCommand.push(process);
      if (judgement.flags.includes('outside-job-limits')) this.outsideJobs.push(process);
      if (isTracked(process)) process.judgement = judgement;
      this.counts[judgement.verdict]++;
      if (judgement.verdict === 'unknown' && judgement.reason !== 'too-young') this.undecided++;
    });
  }
}

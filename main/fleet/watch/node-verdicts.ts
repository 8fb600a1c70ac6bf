import { emptyCounts, type Judgement } from '../../../shared/verdict';
import type { Clock } from '../../base/clock';
import type { Policy } from '../../config/policy/policy';
import type { NodeModel } from '../../node/model/node-model';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { judge } from '../../rules/judge';
import type { JudgingResult } from '../../rules/judging';
import type { SchedulerEvidence } from '../../schedulers/evidence';
import type { LoginOverruns } from '../login-overruns';

export interface VerdictDependencies {
  readonly clock: Clock;
  readonly policy: Policy;
  readonly lifetime: 'once' | 'standing';
  readonly overruns: LoginOverruns;
  otherNamesOf(host: string, snapshot: NodeSnapshot | null): string[];
  isKnownHost(name: string): boolean;
  groupsOf(host: string): readonly string[];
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
  judgements: ReadonlyMap<Process, Judgement> = new Map();
  rogues: Process[] = [];
  /** Rogue by the rules, but on an owner and a cgroup that this frame did not read. */
  held: Process[] = [];
  counts = emptyCounts();
  undecided = 0;
  suggestedLoginNode = false;
  /** What the schedulers had said when the current frame was requested. */
  evidence: SchedulerEvidence = { mode: 'searching', answers: [] };

  private carried: Pick<JudgingResult, 'overLimitSince' | 'jobEnds'>;
  private basis: {
    revision: number;
    evidence: SchedulerEvidence;
    policy: Policy;
    names: string;
    validUntil: number;
  } | null = null;

  constructor(
    private readonly host: string,
    private readonly model: NodeModel,
    private readonly dependencies: VerdictDependencies,
  ) {
    const hasLoginNodes = dependencies.policy.loginNodes.hosts.size > 0;
    this.carried = {
      overLimitSince: new Map(hasLoginNodes ? dependencies.overruns.recall(host) : []),
      jobEnds: new Map(),
    };
  }

  under(policy: Policy): JudgingResult {
    const { host, model, evidence, carried } = this;
    const { clock, lifetime } = this.dependencies;
    model.derive();
    const otherNames = this.dependencies.otherNamesOf(host, model);
    return judge({
      host,
      otherNames,
      hostGroups: this.dependencies.groupsOf(host),
      isKnownHost: (name) => this.dependencies.isKnownHost(name),
      snapshot: model,
      evidence,
      policy,
      lifetime,
      now: clock.now(),
      ...carried,
    });
  }

  /** Makes the next update run the rules, whatever has changed. */
  expire(): void {
    this.basis = null;
  }

  update(): void {
    const { policy, lifetime, overruns } = this.dependencies;
    const { basis, model, evidence } = this;
    const { revision } = model.table;
    const names = this.dependencies.otherNamesOf(this.host, model).join(' ');
    const isCurrent =
      basis?.revision === revision &&
      basis.evidence === evidence &&
      basis.policy === policy &&
      basis.names === names &&
      model.receivedAt < basis.validUntil;
    if (isCurrent && this.held.length === 0) return;

    const { judgements, overLimitSince, jobEnds, suggestedLoginNode, validUntil } = this.under(policy);
    this.basis = { revision, evidence, policy, names, validUntil };
    this.carried = { overLimitSince, jobEnds };
    if (lifetime === 'standing') overruns.record(this.host, overLimitSince);
    this.suggestedLoginNode = suggestedLoginNode;
    this.tally(judgements);
    this.judgements = judgements;
  }

  private tally(judgements: Map<Process, Judgement>): void {
    this.counts = emptyCounts();
    this.rogues = [];
    this.held = [];
    this.undecided = 0;
    judgements.forEach((judgement, process) => {
      if (judgement.verdict === 'rogue') {
        const isConfirmed =
          process.inspectedIn === this.model.frame || this.judgements.get(process)?.verdict === 'rogue';
        (isConfirmed ? this.rogues : this.held).push(process);
        if (!isConfirmed) judgements.set(process, (judgement = HELD));
      }
      this.counts[judgement.verdict]++;
      if (judgement.verdict === 'unknown' && judgement.reason !== 'too-young') this.undecided++;
    });
  }
}

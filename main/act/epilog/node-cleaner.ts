import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EnforcementMode } from '../../../shared/contract/enforcement';
import type { ReapResult } from '../../../shared/contract/reap';
import { plural } from '../../../shared/format';
import type { ProcessView } from '../../../shared/process';
import type { FleetNode } from '../../fleet/fleet';
import type { Process } from '../../node/model/snapshot';
import type { GateRequest, Protection } from '../../rules/gate';
import type { Allocation } from '../../schedulers/evidence';
import type { Enforcer } from '../enforce/enforcer';
import { subjectOf } from '../reap/audit-entries';
import { planOf } from '../reap/plan';
import { procedureFor } from '../reap/procedures';
import { obstacleOn, type ReapScope } from '../reap/reap-scope';
import { resultOf } from '../reap/selection';
import { endedJob } from './ended-job';
import { leftoversOn, originIn, stepsOn } from './job-processes';
import { atJobEndIn } from './node-at-job-end';

/** Beyond KillWait. Slurm itself drains a node whose step outlasts its KILL. */
const STEP_PATIENCE_MS = 30_000;
const ASKS_FOR_EVIDENCE = 2;
/** That the same command was reaped before says nothing: each job starts its own. */
const AN_EPILOG: GateRequest = { by: 'rule', overruled: new Set(['respawn']) };

/** Ends what one ended job left on one node. */
export class NodeCleaner {
  private readonly node: FleetNode;
  private readonly mode: EnforcementMode;

  constructor(
    private readonly enforcer: Enforcer,
    node: FleetNode,
    private readonly job: Allocation,
    private readonly operator: string,
  ) {
    this.node = atJobEndIn(enforcer.actions.context.fleet)(node);
    this.mode = epilogModeOf(enforcer);
  }

  /** Rejects if the node cannot be judged. */
  run(): Promise<ReapResult[]> {
    return this.node.withAllProcesses(async () => {
      const { node, job, operator } = this;
      const { actions } = this.enforcer;
      const { fleet } = actions.context;
      if ((await this.awaitVerdicts()).length === 0) return [];
      const scope = this.scope();
      await scope.prepare();
      const leftovers = leftoversOn(node, job);
      const targets = { idsByNode: new Map([[node, leftovers.map((each) => node.idOf(each))]]), refused: [] };
      const plan = planOf(fleet, targets, scope, true);
      const stays = (outcome: 'spared' | 'denied', detail: string): ReapResult[] => [
        ...plan.targets.map((view) => resultOf({ id: view.id, view, outcome, detail })),
        ...plan.skipped,
      ];
      if (this.mode === 'shadow') {
        this.recordShadow(plan.targets.map(({ descendant: _, ...view }) => view));
        return stays('spared', 'in shadow mode; else it would have been reaped');
      }
      if (plan.targets.length === 0 && !this.awaitEvidence(leftovers)) return plan.skipped;
      const obstacle = obstacleOn(node);
      if (obstacle !== null) return stays('denied', obstacle);
      const action = { kind: 'terminate', graceSeconds: fleet.policy.enforcement.grace / 1000 } as const;
      const report = await actions.run({
        id: randomUUID(),
        operator,
        action: action.kind,
        deadline: null,
        targets: () => targets,
        scope,
        takesDescendants: true,
        procedure: procedureFor(action, (id) => actions.hadTerm(id)),
      });
      // An orphan that was born during the reap may have escaped it.
      await node.refresh();
      const reported = new Set(report.results.map(({ id }) => id));
      const detail = 'it appeared during the reap';
      const late = leftoversOn(node, job)
        .map((process) => node.view(process))
        .filter(({ id }) => !reported.has(id))
        .map((view) => resultOf({ id: view.id, view, outcome: 'spared', detail }));
      return [...report.results, ...late];
    });
  }

  private awaitEvidence(processes: readonly Process[]): boolean {
    return processes.some((process) => this.node.judgements.get(process)?.reason === 'awaiting-evidence');
  }

  /** Slurm has its turn first: a job may be saving its state between TERM and KILL. */
  private async awaitVerdicts(): Promise<Process[]> {
    const { node, job } = this;
    const { context, reaper } = this.enforcer.actions;
    const givesUpAt = context.clock.monotonic() + (job.windDownMs ?? 0) + STEP_PATIENCE_MS;
    for (let asks = 0, pauseMs = 50; ;) {
      await lookAt(node);
      if (stepsOn(node)(job)) {
        if (context.clock.monotonic() > givesUpAt) throw new Error("the job's slurmstepd has not ended");
        await sleep((pauseMs = Math.min(pauseMs * 2, 1000)), undefined, { signal: reaper.closed });
        continue;
      }
      const leftovers = leftoversOn(node, job);
      if (!this.awaitEvidence(leftovers) || ++asks > ASKS_FOR_EVIDENCE) return leftovers;
      await context.fleet.schedulers.askNow();
    }
  }

  private scope(): ReapScope {
    const { node, job } = this;
    const terms = { overrides: () => false, takesYoung: true };
    const scope = this.enforcer.protections.scopeFor(AN_EPILOG, terms, () => this.halts());
    return {
      ...scope,
      gateOn: () => {
        const [gate, isFromJob] = [scope.gateOn(node), originIn(node, job)];
        const untied = { kind: 'caution', why: `nothing ties it to job ${job.id}` } as const;
        return (process) => gate(process) ?? (isFromJob(process) ? null : untied);
      },
    };
  }

  /** Asked before every signal. */
  private halts(): Protection[] {
    const { actions, breaker } = this.enforcer;
    const halt = (why: string): Protection[] => [{ kind: 'halted', key: 'halted', why }];
    const listed = endedJob(actions.context.fleet, this.job.id);
    if (typeof listed === 'string') return halt(listed);
    if (stepsOn(this.node)(this.job)) return halt("the job's slurmstepd may be alive");
    const mode = epilogModeOf(this.enforcer);
    if (mode === 'off' || mode !== this.mode) return halt(`the epilog's mode is now ${mode}`);
    // Without rules in force it never trips, and so could not be reset.
    const isHalted = breaker.current() !== null || (actions.mode === 'enforce' && breaker.halted);
    return isHalted ? halt('the circuit breaker has halted automatic action') : [];
  }

  private recordShadow(planned: ProcessView[]): void {
    const { actions } = this.enforcer;
    const { operator } = this;
    const processes = planned.filter(
      ({ id }) => !actions.pastOf(id).some((entry) => entry.operator === operator),
    );
    if (processes.length === 0) return;
    const subjects = processes.map((view) => subjectOf(view.id, view));
    actions.record(operator, 'shadow', 'reap', subjects);
    const message = `The epilog would reap ${plural(processes.length, 'process')} of job ${this.job.id} on ${this.node.host.name}`;
    actions.announce({ event: 'shadow', message, action: 'reap', rule: 'epilog', processes });
  }
}

/** Takes a new frame. Call while the node shows all processes. Rejects unless those are all there are. */
export async function lookAt(node: FleetNode): Promise<void> {
  if (node.state !== 'live') throw new Error(`it is ${node.state}`);
  await node.refresh();
  if (!node.shows({ all: true })) throw new Error('the link dropped');
  if (node.snapshot?.facts.partlyVisible) throw new Error('only some of its processes are visible');
}

/** Switching enforcement off stops the epilog too, whatever its own mode. */
export function epilogModeOf({ actions }: Enforcer): EnforcementMode {
  const { fleet, policies } = actions.context;
  const { epilog, enforcement } = fleet.policy;
  if (policies.ownFile === null || enforcement.writtenMode === 'off') return 'off';
  return (
    epilog.mode ?? enforcement.writtenMode ?? (enforcement.mode === 'off' ? 'enforce' : enforcement.mode)
  );
}

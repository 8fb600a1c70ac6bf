import type { Judgement } from '../../../shared/verdict';
import { cached, oncePerObject } from '../../base/memoise';
import type { Policy } from '../../config/policy/policy';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import type { Process } from '../../node/model/snapshot';
import type { SchedulerEvidence } from '../../schedulers/evidence';
import { type JobNames, stepsOn } from './job-processes';

/** A Slurm job that has ended and has no step on the node loses its time to clear up. All else keeps the grace. */
function withoutFinishedJobs(
  evidence: SchedulerEvidence,
  hasStep: (job: JobNames) => boolean,
  graceMs: number,
): SchedulerEvidence {
  const answers = evidence.answers.map((answer) => ({
    ...answer,
    allocations: answer.allocations.map((held) => {
      const isOver = answer.kind === 'slurm' && held.kind === 'job' && !held.unlisted && !hasStep(held);
      return { ...held, windDownMs: isOver ? 0 : (held.windDownMs ?? 0) + graceMs };
    }),
  }));
  return { ...evidence, answers };
}

function verdictsOf(node: FleetNode, policy: Policy): ReadonlyMap<Process, Judgement> | null {
  // A job's step shows only among all processes.
  if (!node.shows({ all: true })) return null;
  const graceMs = policy.jobEndGraceMs;
  const reservations = policy.reservations.map((each) => ({
    ...each,
    until: each.until === null ? null : each.until + graceMs,
  }));
  return node.judgeUnder({ ...policy, minAgeMs: 0, jobEndGraceMs: 0, reservations }, (evidence) =>
    withoutFinishedJobs(evidence, stepsOn(node), graceMs),
  );
}

/**
 * The node, with the verdicts that the usual rules give once `minAge` and finished jobs' grace are left out. A reap,
 * its protections and its audit entries then need no rules of their own. Jobs that end together share it.
 */
export const atJobEndIn = oncePerObject((fleet: Fleet) =>
  oncePerObject((node: FleetNode) => viewOf(fleet, node)),
);

function viewOf(fleet: Fleet, node: FleetNode): FleetNode {
  const judged = cached(
    () => [node.judgements, fleet.policy],
    () => {
      const judgements = verdictsOf(node, fleet.policy) ?? node.judgements;
      const rogues = [...judgements].flatMap(([process, { verdict }]) =>
        verdict === 'rogue' ? [process] : [],
      );
      return { judgements, rogues };
    },
  );
  const own: Pick<FleetNode, 'judgements' | 'rogues' | 'view' | 'judgeUnder'> = {
    get judgements() {
      return judged().judgements;
    },
    get rogues() {
      return judged().rogues;
    },
    view: (process) => ({ ...node.view(process), ...judged().judgements.get(process) }),
    judgeUnder: (policy) => verdictsOf(node, policy),
  };
  return new Proxy(node, {
    get(_, key): unknown {
      const value: unknown = Reflect.get(Object.hasOwn(own, key) ? own : node, key);
      return typeof value === 'function' ? value.bind(node) : value;
    },
  });
}

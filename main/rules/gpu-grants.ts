import type { Judgement } from '../../shared/verdict';
import type { Process } from '../node/model/snapshot';
import type { RuleContext } from './rule-context';
import { isHeldBy } from './tenancy';

/** Marks a user's process on a GPU that was granted to someone else's job. The verdict stays. */
export function withGpuFlag(context: RuleContext, process: Process, given: Judgement): Judgement {
  const owner = context.ownerOf(process);
  if (owner === null || owner.uid === 0 || given.verdict === 'system') return given;
  const live = context.evidence.answers
    .flatMap(({ allocations }) => allocations)
    .filter(({ kind, endedAt }) => kind === 'job' && endedAt === null);
  const own = live.filter((job) => isHeldBy(job, owner) || job.id === given.job);

  for (const { index } of process.gpus) {
    if (own.some(({ gpuIndexes }) => gpuIndexes?.includes(index))) continue;
    const other = live.find(({ gpuIndexes }) => gpuIndexes?.includes(index));
    if (!other) continue;
    return {
      ...given,
      explanation: `${given.explanation}; it uses GPU ${index}, which was granted to ${other.user}'s job ${other.id}`,
      flags: [...given.flags, 'foreign-gpu'],
    };
  }
  return given;
}

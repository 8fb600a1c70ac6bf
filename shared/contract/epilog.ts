import { z } from 'zod';
import type { ReapResult } from './reap';
import { route } from './route';

const epilogSchema = z.strictObject({
  job: z.string().regex(/^[\w+]{1,100}$/, 'expected a Slurm job id such as 4242, 42_7 or 42+1'),
  // A host list in Slurm's names. squeue stops naming each node of a completing job as slurmd finishes there.
  nodes: z.string().min(1).max(1_000_000).optional(),
  // The owner's. With `nodes`, it lets nodes on which the owner has nothing pass without a question to Slurm.
  uid: z.int().min(0).optional(),
  // When to answer at the latest. The work goes on after that.
  seconds: z.number().min(0).max(3600).default(60),
});
export type EpilogRequest = z.output<typeof epilogSchema>;

export interface EpilogReport {
  job: string;
  /** `clean` only if every node was seen, and nothing of the job is there any more. */
  status: 'clean' | 'remains' | 'incomplete';
  results: ReapResult[];
  drained: string[];
  /** What was not looked at or not done, in words. */
  gaps: string[];
}

export const epilogRoutes = {
  'epilog.run': route('action', epilogSchema).returns<EpilogReport>(),
};

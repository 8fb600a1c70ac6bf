import type { AnsweredJob, Share } from '../adapter';
import { readList, readNodeList } from './fields';

const MAX_GPU_INDEX = 1023;

function readIndexes(gres: string): number[] {
  const ranges = [...gres.matchAll(/(?:^|,)gpu[^(,]*\(IDX:([\d,-]+)\)/g)].flatMap(([, list]) =>
    readList(list),
  );
  return ranges.flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: Math.min(last, MAX_GPU_INDEX) - first + 1 }, (_, offset) => first + offset);
  });
}

/** Null unless the line names each of the job's nodes once, as Slurm's own part of it does. */
function readShares(line: string, job: AnsweredJob): Map<string, Share> | null {
  const shares = new Map<string, Share>();
  const parts = [...line.matchAll(/ Nodes=(\S+) CPU_IDs=\S* Mem=\d+ GRES=(\S*)/g)];
  if (parts.length > job.nodes.length) return null;
  for (const [, nodes, gres = ''] of parts) {
    for (const node of readNodeList(nodes)) {
      if (shares.has(node)) return null;
      shares.set(node, { gpuIndexes: readIndexes(gres) });
    }
  }
  return shares.size === job.nodes.length && job.nodes.every((node) => shares.has(node)) ? shares : null;
}

/**
 * Adds the GPUs that `scontrol --details --oneliner show job` gives each live job. It prints users' text as it
 * is, so a line counts only if it and the next are each the one line of a job that squeue listed.
 */
export function addGpuShares(text: string, jobs: readonly AnsweredJob[]): void {
  const byRawId = new Map(jobs.flatMap((job) => [job.id, ...job.aliases].map((id) => [id, job])));
  const lines = text.trimEnd().split('\n');
  const owners = lines.map((line) => byRawId.get(/^JobId=(\d+) /.exec(line)?.[1] ?? ''));
  const counts = new Map<AnsweredJob | undefined, number>();
  for (const job of owners) counts.set(job, (counts.get(job) ?? 0) + 1);
  const isSound = (index: number): boolean =>
    index === lines.length || (owners[index] !== undefined && counts.get(owners[index]) === 1);

  for (const [index, job] of owners.entries()) {
    if (job?.phase !== 'live' || !isSound(index) || !isSound(index + 1)) continue;
    let shares: Map<string, Share> | null;
    try {
      shares = readShares(lines[index] ?? '', job);
    } catch {
      // A node list that does not parse is a user's text, which must not fail the whole answer.
      continue;
    }
    if (shares === null) continue;
    job.shares = shares;
    job.allocated.gpus ??= [...shares.values()].reduce(
      (sum, share) => sum + (share.gpuIndexes?.length ?? 0),
      0,
    );
  }
}

import type { EpilogRequest } from '../../../shared/contract/epilog';
import { expandHostList, foldHostList } from '../../../shared/hosts/hostlist';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import type { Allocation } from '../../schedulers/evidence';
import type { ListedJob } from '../../schedulers/schedulers';

export interface JobNodes {
  nodes: FleetNode[];
  gaps: string[];
}

/** The job, if Slurm's last answer is whole and says that it has ended. Else why nothing may be reaped for it. */
export function endedJob({ schedulers }: Fleet, name: string): ListedJob | string {
  const status = schedulers.views().find((view) => view.status.kind === 'slurm')?.status;
  if (!status) return 'the service has found no Slurm on this cluster';
  if (status.state !== 'complete') return status.cause ?? 'Slurm gives no whole answer';
  const listed = schedulers.findJob('slurm', name);
  if (!listed) return `Slurm lists no job ${name}`;
  return listed.job.phase === 'ended' ? listed : `job ${listed.job.id} is ${listed.job.state}`;
}

/** By Slurm's names for them. */
export function nodesCalled(fleet: Fleet, names: readonly string[]): JobNodes {
  const nodesOf = (name: string): FleetNode[] =>
    fleet.schedulers
      .hostsOf({ scheduler: 'slurm', nodes: [name] })
      .flatMap((host) => fleet.nodes.get(host) ?? []);
  const unwatched = names.filter((name) => nodesOf(name).length === 0);
  return {
    nodes: [...new Set(names.flatMap(nodesOf))],
    gaps: unwatched.length > 0 ? [`the service knows no Slurm node ${foldHostList(new Set(unwatched))}`] : [],
  };
}

function rememberedOn({ schedulers }: Fleet, { host }: FleetNode, id: string): Allocation | undefined {
  const answer = schedulers.evidenceFor(host.name).answers.find(({ kind }) => kind === 'slurm');
  return answer?.allocations.find((held) => held.kind === 'job' && held.id === id);
}

/** The caller's list counts only while squeue's own is cut short, and only says where to look. */
export function nodesOfJob(fleet: Fleet, { job }: ListedJob, request: EpilogRequest): JobNodes {
  if (job.state !== 'COMPLETING' && job.nodes.length > 0) return nodesCalled(fleet, job.nodes);
  if (request.nodes !== undefined)
    return nodesCalled(fleet, [...job.nodes, ...expandHostList(request.nodes)]);
  const { nodes, gaps } = nodesCalled(fleet, job.nodes);
  const remembered = [...fleet.nodes.values()].filter((node) => rememberedOn(fleet, node, job.id));
  return {
    nodes: [...new Set([...nodes, ...remembered])],
    gaps: [...gaps, `squeue may not name every node of job ${job.id}, which is ${job.state}; give --nodes`],
  };
}

/** A requeued job is listed without its start, which an earlier answer may have given. */
export function allocationOn(fleet: Fleet, node: FleetNode, { allocation }: ListedJob): Allocation {
  const starts = [allocation, rememberedOn(fleet, node, allocation.id)].flatMap(
    (held) => held?.startedAt ?? [],
  );
  return { ...allocation, startedAt: starts.length > 0 ? Math.min(...starts) : null };
}

import pLimit from 'p-limit';
import pTimeout from 'p-timeout';
import type { EpilogReport, EpilogRequest } from '../../../shared/contract/epilog';
import type { ReapResult } from '../../../shared/contract/reap';
import { messageOf } from '../../../shared/errors';
import { expandHostList, foldHostList } from '../../../shared/hosts/hostlist';
import type { FleetNode } from '../../fleet/fleet';
import type { ListedJob } from '../../schedulers/schedulers';
import type { Enforcer } from '../enforce/enforcer';
import { Requests } from '../enforce/requests';
import { allocationOn, endedJob, nodesCalled, nodesOfJob } from './ended-job';
import { mayHoldLeftovers } from './job-processes';
import { epilogModeOf, lookAt, NodeCleaner } from './node-cleaner';

/** Each holds a copy of all of a node's processes. */
const NODES_AT_ONCE = 128;
const NO_WAIT =
  'Slurm starts the next job before the epilog has cleaned a node; set CompleteWait in slurm.conf';

interface Progress extends Pick<EpilogReport, 'results' | 'drained' | 'gaps'> {
  /** What is not done yet. */
  pending: Set<string>;
}

function reportOf(job: string, { results, drained, gaps, pending }: Progress, isDone: boolean): EpilogReport {
  const where = pending.size > 0 ? ` on ${foldHostList(pending)}` : '';
  const all = isDone ? gaps : [...gaps, `the time ran out; the service goes on with it${where}`];
  const remains = results.some(({ outcome }) => outcome !== 'gone' && outcome !== 'already-gone');
  const status = remains ? 'remains' : all.length > 0 ? 'incomplete' : 'clean';
  return { job, status, results: [...results], drained: [...drained], gaps: [...all] };
}

/** Cleans the nodes of jobs that have ended. A request only says where to look; Slurm and the nodes say the rest. */
export class Epilogs {
  private readonly underWay = new Map<string, { progress: Progress; done: Promise<void> }>();
  private readonly requests: Requests;
  /** Monotonic, by host. */
  private readonly drainedAt = new Map<string, number>();

  constructor(private readonly enforcer: Enforcer) {
    const { actions, protections, warnings, pauses } = enforcer;
    this.requests = new Requests(actions, protections, warnings, pauses);
  }

  /** A request that repeats one under way waits for that. */
  async run(request: EpilogRequest, caller: string): Promise<EpilogReport> {
    const { job, nodes, uid, seconds } = request;
    const named = nodes === undefined ? [] : expandHostList(nodes);
    const key = JSON.stringify([job, nodes, uid]);
    let work = this.underWay.get(key);
    if (!work) {
      const progress: Progress = { results: [], drained: [], gaps: [], pending: new Set() };
      const done = this.clean(request, named, caller, progress)
        .catch((error: unknown) => void progress.gaps.push(messageOf(error)))
        .finally(() => this.underWay.delete(key));
      this.underWay.set(key, (work = { progress, done }));
    }
    const isDone = await pTimeout(
      work.done.then(() => true),
      { milliseconds: Math.max(1, seconds * 1000), fallback: () => false },
    );
    return reportOf(job, work.progress, isDone);
  }

  private async clean(
    request: EpilogRequest,
    named: string[],
    caller: string,
    progress: Progress,
  ): Promise<void> {
    const { context } = this.enforcer.actions;
    const { fleet } = context;
    if (epilogModeOf(this.enforcer) === 'off') throw new Error("the epilog is off in the service's policy");
    if (await this.isPlainlyClean(request, named)) return;

    await fleet.schedulers.askNow();
    const listed = endedJob(fleet, request.job);
    if (typeof listed === 'string') throw new Error(`nothing was reaped: ${listed}`);
    const { nodes, gaps } = nodesOfJob(fleet, listed, request);
    progress.gaps.push(...gaps);
    for (const { host } of nodes) progress.pending.add(host.name);
    const operator = `epilog:${listed.job.id} by ${caller}`;
    await pLimit(NODES_AT_ONCE).map(nodes, (node) => this.cleanNode(node, listed, operator, progress));
    if (listed.waitsForEpilog || progress.results.length > 0)
      context.notify('epilog', listed.waitsForEpilog ? null : NO_WAIT);
  }

  /** Most jobs leave nothing, and Slurm is then spared a question. A wrong hint can only cost a reap. */
  private async isPlainlyClean({ job, uid }: EpilogRequest, named: string[]): Promise<boolean> {
    const { fleet } = this.enforcer.actions.context;
    const { nodes, gaps } = nodesCalled(fleet, named);
    if (uid === undefined || nodes.length === 0 || gaps.length > 0) return false;
    const names = fleet.schedulers.findJob('slurm', job)?.allocation ?? { id: job, aliases: [] };
    const clean = await pLimit(NODES_AT_ONCE).map(nodes, (node) =>
      node
        .withAllProcesses(() => lookAt(node).then(() => !mayHoldLeftovers(node, names, uid)))
        .catch(() => false),
    );
    return clean.every(Boolean);
  }

  private async cleanNode(
    node: FleetNode,
    listed: ListedJob,
    operator: string,
    progress: Progress,
  ): Promise<void> {
    const { name } = node.host;
    try {
      const job = allocationOn(this.enforcer.actions.context.fleet, node, listed);
      const results = await new NodeCleaner(this.enforcer, node, job, operator).run();
      progress.results.push(...results);
      const survivor = results.find(({ outcome }) => outcome === 'survived');
      if (survivor && (await this.drain(survivor, job.id, operator))) progress.drained.push(name);
    } catch (error) {
      progress.gaps.push(`${name}: ${messageOf(error)}`);
    }
    progress.pending.delete(name);
  }

  /** Dead storage leaves survivors everywhere, so the breaker's limit on nodes bounds the drains too. */
  private async drain({ host, pid }: ReapResult, job: string, operator: string): Promise<boolean> {
    const { fleet, clock } = this.enforcer.actions.context;
    const { epilog, enforcement } = fleet.policy;
    // An earlier reason is someone's note, and is kept.
    if (
      !epilog.drain ||
      epilogModeOf(this.enforcer) !== 'enforce' ||
      fleet.schedulers.reportFor(host)?.drained
    )
      return false;
    const now = clock.monotonic();
    for (const [name, at] of this.drainedAt)
      if (name === host || at < now - enforcement.breaker.within) this.drainedAt.delete(name);
    if (this.drainedAt.size >= enforcement.breaker.nodes)
      throw new Error('not drained, since as many nodes as enforcement.breaker allows have just been');
    this.drainedAt.set(host, now);
    const reason = `Rackwarden: PID ${pid} of job ${job} survived KILL`;
    const [result] = await this.requests.setDrained([host], reason, operator);
    if (result?.error) throw new Error(`not drained: ${result.error}`);
    return true;
  }
}

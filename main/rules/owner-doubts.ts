import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import type { Jobs } from './jobs';
import type { Launchers } from './launchers';
import type { Owner } from './owners';
import { isNodeManager } from './programs';
import { judgement, type RuleContext } from './rule-context';
import { isHeldBy } from './tenancy';

function mayHaveJob({ name }: Owner, job: string | null): Judgement {
  const which = job === null ? 'a job' : `job ${job}`;
  const explanation = `${name} may still have ${which} here: the scheduler does not list it, but its launcher is alive`;
  return judgement('unknown', 'scheduler-unavailable', explanation, job);
}

/** Doubts that one process raises about all the others of its owner. Ask only once every process was noted. */
export class OwnerDoubts {
  private readonly launched = new Map<Owner, string | null>();
  private nodeManagers: Owner[] | undefined;

  constructor(
    private readonly context: RuleContext,
    private readonly jobs: Jobs,
    private readonly launchers: Launchers,
    private readonly isSystemAccount: (owner: Owner) => boolean,
  ) {}

  note(owner: Owner, doubt: Judgement | null): void {
    if (doubt && this.jobs.launched.has(doubt)) this.launched.set(owner, doubt.job);
  }

  readonly about = memoised((owner: Owner): Judgement | null => {
    // Such an account runs everybody's jobs, so one of them says nothing about another.
    if (this.isSystemAccount(owner)) return null;
    const job = this.launched.has(owner) ? this.launched.get(owner) : this.droppedJobOf(owner);
    return job === undefined ? this.mayRunYarn(owner) : mayHaveJob(owner, job);
  });

  /** One that was listed before, and has a launcher here but perhaps no process of its owner's. */
  private droppedJobOf(owner: Owner): string | undefined {
    for (const { containerKind, allocations } of this.context.evidence.answers) {
      if (containerKind === null) continue;
      for (const allocation of allocations) {
        if (!allocation.unlisted || !isHeldBy(allocation, owner)) continue;
        const isLaunched = (name: string): boolean =>
          !!this.launchers.of(containerKind, name) &&
          this.jobs.listingOf(containerKind, name)?.allocation === allocation;
        if ([allocation.id, ...allocation.aliases].some(isLaunched)) return allocation.id;
      }
    }
    return undefined;
  }

  /** YARN knows the node, so some NodeManager here is the real one. */
  private mayRunYarn(owner: Owner): Judgement | null {
    const { evidence, snapshot, ownerOf } = this.context;
    if (!evidence.answers.some(({ kind }) => kind === 'yarn')) return null;
    this.nodeManagers ??= [...snapshot.processes.values()]
      .filter((process) => isNodeManager(process) && !process.container?.job)
      .flatMap((process) => ownerOf(process) ?? []);
    if (!this.nodeManagers.includes(owner) || this.nodeManagers.some(this.isSystemAccount)) return null;
    const explanation = `${owner.name} runs this node's NodeManager; if that is Hadoop's account, add it to serviceUsers`;
    return judgement('unknown', 'scheduler-unavailable', explanation);
  }
}

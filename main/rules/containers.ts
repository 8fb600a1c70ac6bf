import {
  JOB_CONTAINER_KINDS,
  type ContainerIdentity,
  type ContainerKind,
  type JobContainerKind,
} from '../../shared/container';
import type { Judgement } from '../../shared/verdict';
import { isClaimedByCommand } from '../node/containers/identify';
import type { Process } from '../node/model/snapshot';
import type { NodeAllocations } from '../schedulers/evidence';
import type { Jobs } from './jobs';
import type { Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';
import { serviceOf } from './system';
import { isHeldBy } from './tenancy';

/** What a container says about the processes in it. */
export type Placement =
  | { rule: 'in-job' | 'undecided-job' | 'unowned' | 'service'; judgement: Judgement }
  | { rule: 'ended-job'; judgement: Judgement; answer: NodeAllocations };

const RUNTIME_KINDS: ReadonlySet<ContainerKind> = new Set(['docker', 'podman', 'containerd', 'lxc']);

function isJobKind(kind: ContainerKind): kind is JobContainerKind {
  return JOB_CONTAINER_KINDS.some((jobKind) => jobKind === kind);
}

function starterPhrase({ starter }: ContainerIdentity): string {
  if (!starter) return 'whose starter cannot be known';
  return starter.claimed
    ? `whose label names ${starter.user}, as anyone's could`
    : `which was started as root from a login of ${starter.user}`;
}

/** Rules 3, 4 and 5, and the services of rule 6. */
export class Containers {
  private readonly placements = new Map<string, Placement | null>();
  private membersByJob: Map<string, Process[]> | undefined;

  constructor(
    private readonly context: RuleContext,
    private readonly jobs: Jobs,
    private readonly isSystemAccount: (owner: Owner) => boolean,
  ) {
    // Where the node itself is a container or a pod, being in that one says nothing.
    const whole = context.snapshot.processes.get(1)?.container;
    if (whole) this.placements.set(whole.id, null);
  }

  placementOf({ container }: Process, owner: Owner | null): Placement | null {
    if (container === null || container.ownerUid !== null) return null;
    if (container.kind === 'yarn' && isClaimedByCommand(container) && !this.mayClaim(container, owner))
      return null;
    let placement = this.placements.get(container.id);
    if (placement === undefined) this.placements.set(container.id, (placement = this.place(container)));
    return placement;
  }

  private mayClaim({ job }: ContainerIdentity, owner: Owner | null): boolean {
    if (owner === null || job === null) return false;
    if (this.isSystemAccount(owner)) return true;
    const listing = this.jobs.listingOf('yarn', job);
    return listing !== null && isHeldBy(listing.allocation, owner);
  }

  private place(container: ContainerIdentity): Placement | null {
    const { kind, name, job } = container;
    if (isJobKind(kind) && job !== null) return this.placeInJob(kind, job);
    if (kind === 'kubernetes') {
      return {
        rule: 'in-job',
        judgement: judgement('managed', 'in-job', `It runs in the Kubernetes ${name}`),
      };
    }
    if (RUNTIME_KINDS.has(kind)) {
      const verdict = this.context.policy.containers;
      const explanation = `It runs in ${name}, ${starterPhrase(container)}, and the policy has "containers: ${verdict}"`;
      return { rule: 'unowned', judgement: judgement(verdict, 'container', explanation) };
    }
    const service = serviceOf(container);
    return service && { rule: 'service', judgement: service };
  }

  private placeInJob(kind: JobContainerKind, job: string): Placement {
    const standing = this.jobs.standingOf(kind, job, () => this.membersOf(job));
    if (standing.state === 'undecided') return { rule: 'undecided-job', judgement: standing.doubt };
    if (standing.state === 'current') {
      return {
        rule: 'in-job',
        judgement: judgement('managed', 'in-job', `It runs in ${standing.phrase}`, standing.job),
      };
    }
    return {
      rule: 'ended-job',
      judgement: judgement('rogue', 'job-ended', `It was left behind by ${standing.phrase}`, standing.job),
      answer: standing.answer,
    };
  }

  private membersOf(job: string): readonly Process[] {
    if (!this.membersByJob) {
      this.membersByJob = new Map();
      for (const process of this.context.snapshot.processes.values()) {
        const id = process.container?.job;
        if (!id) continue;
        const members = this.membersByJob.get(id);
        if (members) members.push(process);
        else this.membersByJob.set(id, [process]);
      }
    }
    return this.membersByJob.get(job) ?? [];
  }
}

import { isDeepStrictEqual } from 'node:util';
import type { SavedCluster } from '../../../shared/contract/session';
import { messageOf } from '../../../shared/errors';
import type { Member } from './member';
import { type MemberDependencies, prepareMember, unopenedMember } from './open-member';

/** Keeps every cluster of the site file open, as far as it can be. */
export class SiteMembers {
  members: Member[] = [];
  private readonly causes = new Map<Member, string>();

  constructor(
    private readonly dependencies: MemberDependencies,
    private readonly intervalSeconds: number | undefined,
  ) {}

  get hasUnopened(): boolean {
    return this.causes.size > 0;
  }

  /** Opens the clusters that are new or failed before, and closes those that have gone. */
  async follow(): Promise<void> {
    const named = this.dependencies.clusters().named.filter(({ site }) => site);
    const before = this.members;
    const isKept = (member: Member): boolean => named.some((cluster) => isStill(member, cluster));
    this.members = before.filter(isKept);
    await Promise.all(before.filter((member) => !isKept(member)).map((member) => this.close(member)));
    const members: Member[] = [];
    for (const cluster of named) {
      const known = this.members.find(({ saved }) => saved.id === cluster.id);
      members.push(known && !this.causes.has(known) ? known : await this.open(cluster, known));
    }
    this.members = members;
  }

  private close(member: Member): Promise<void> {
    this.causes.delete(member);
    return member.close();
  }

  private async open(cluster: SavedCluster, failed: Member | undefined): Promise<Member> {
    const { dependencies } = this;
    const earlier = failed && this.causes.get(failed);
    if (failed) this.causes.delete(failed);
    const intervalSeconds = cluster.spec.targets.kind === 'service' ? undefined : this.intervalSeconds;
    try {
      const start = await prepareMember({ cluster: cluster.id, intervalSeconds }, dependencies);
      return await start();
    } catch (error) {
      const member = unopenedMember(cluster, messageOf(error), dependencies);
      this.causes.set(member, messageOf(error));
      if (earlier !== messageOf(error))
        for (const notice of member.describe().notices) dependencies.onNotice(notice, cluster);
      return member;
    }
  }
}

/** A cluster that is watched here takes most edits in by itself, and keeps its links. */
function isStill({ saved }: Member, { id, name, spec }: SavedCluster): boolean {
  const isService = [saved.spec, spec].some(({ targets }) => targets.kind === 'service');
  return saved.id === id && saved.name === name && (!isService || isDeepStrictEqual(saved.spec, spec));
}

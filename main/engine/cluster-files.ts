import { isDeepStrictEqual } from 'node:util';
import type { ClusterSpec } from '../../shared/contract/session';
import { stampOf } from '../base/files/file-stamp';
import { type FollowedFile, followFile } from '../base/files/followed-file';
import { until } from '../base/waiting';
import type { ClusterContext, FurtherPolicy, Policies } from '../cluster/context';
import { type Inventory, parseHosts, readInventory } from '../config/inventory/inventory';
import { loadPolicy } from '../config/policy/load-policy';
import type { Policy } from '../config/policy/policy';
import type { ShardedFleet } from '../fleet/coordinator/sharded-fleet';
import type { FleetNode } from '../fleet/fleet';
import type { PolicyChoice } from './policy-choice';

type Hosts = Pick<Inventory, 'hosts' | 'files' | 'notes'>;

/** Longer than it takes to notice an edit and see the file come to rest. */
const EDIT_PATIENCE_MS = 3000;

export function readChosenPolicy(choice: PolicyChoice): Promise<Policy> {
  return loadPolicy(choice.file, { optional: !choice.borrowed && choice.namedFile === undefined });
}

/** Keeps a fleet at the present content of its policy and inventory, whichever files those are. */
export class ClusterFiles implements Policies {
  private readonly policy: FollowedFile;
  private readonly inventory: FollowedFile;
  private policyStamp: string;
  private loading = Promise.resolve();

  constructor(
    private spec: ClusterSpec,
    private readonly fleet: ShardedFleet,
    private readonly choice: PolicyChoice,
    first: { hosts: Hosts; readAt: number; policyStamp: string },
    private readonly notify: ClusterContext['notify'],
  ) {
    const reportFor = (kind: string) => (problem: string | null) =>
      notify(kind, problem && `The last good ${kind} stays in use. ${problem}`);
    const passOnNotes = ({ notes }: Hosts): void => notify('inventory-notes', notes.join('. ') || null);
    passOnNotes(first.hosts);
    this.policyStamp = first.policyStamp;
    this.policy = followFile(fleet.policy, first.readAt, {
      load: () => {
        const stamp = stampOf(choice.file);
        return readChosenPolicy(choice).finally(() => (this.policyStamp = stamp));
      },
      apply: (next) => fleet.setPolicy(next),
      report: reportFor('policy'),
    });
    this.inventory = followFile<Hosts>(first.hosts, first.readAt, {
      load: async () => {
        const { targets } = this.spec;
        if (targets.kind === 'inventory') return readInventory(targets.file);
        return targets.kind === 'hosts'
          ? { hosts: parseHosts(targets.list), files: [], notes: [] }
          : first.hosts;
      },
      apply: (inventory) => {
        fleet.setHosts(inventory.hosts);
        passOnNotes(inventory);
      },
      report: reportFor('inventory'),
    });
    this.sayWhosePolicy();
  }

  get ownFile(): string | null {
    return this.choice.ownFile;
  }

  furtherOn(node: FleetNode): FurtherPolicy[] {
    return this.choice.furtherOn(node, this.fleet.policy);
  }

  async review(): Promise<void> {
    if (await this.choice.review(this.fleet)) this.loading = this.policy.reload();
    this.sayWhosePolicy();
    await this.loading;
  }

  async awaitEdit(): Promise<void> {
    await until(() => stampOf(this.choice.file) === this.policyStamp, EDIT_PATIENCE_MS);
  }

  reloadPolicy(): Promise<void> {
    return (this.loading = this.policy.reload());
  }

  /** For an edit of the site file. False if some of it takes a restart. */
  adopt(next: ClusterSpec): boolean {
    const { spec } = this;
    if (next.policyFile !== this.choice.namedFile) {
      this.choice.name(next.policyFile);
      void this.reloadPolicy();
    }
    const linksOf = (each: ClusterSpec): unknown => [
      each.sshConfig,
      each.transport,
      each.topologyFile,
      each.intervalSeconds,
    ];
    if (!isDeepStrictEqual(linksOf(spec), linksOf(next))) return false;
    if (isDeepStrictEqual(spec.targets, next.targets)) return true;
    if ([spec, next].some(({ targets }) => targets.kind !== 'inventory' && targets.kind !== 'hosts'))
      return false;
    this.spec = next;
    void this.inventory.reload();
    return true;
  }

  async stop(): Promise<void> {
    await Promise.all([this.policy.stop(), this.inventory.stop()]);
  }

  private sayWhosePolicy(): void {
    const { borrowed } = this.choice;
    const rules = this.fleet.lifetime === 'standing' ? '; its rules are not applied here' : '';
    this.notify(
      'policy-source',
      borrowed && `Using the policy of ${borrowed.holder}, ${borrowed.file}${rules}`,
    );
  }
}

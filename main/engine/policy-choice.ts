import { existsSync } from 'node:fs';
import { groupBy } from '../../shared/group-by';
import type { FurtherPolicy } from '../cluster/context';
import { parsePolicy } from '../config/policy/load-policy';
import type { Policy } from '../config/policy/policy';
import { realPath } from '../config/site/cluster-identity';
import type { Fleet, FleetNode } from '../fleet/fleet';
import type { StandingPolicies, StandingPolicy } from './standing-policies';

const NO_POLICY = parsePolicy('', 'policy.yaml');

/** Which policy an open cluster judges by: its own if it has one, and else the standing one of its machines. */
export class PolicyChoice {
  borrowed: StandingPolicy | null = null;

  constructor(
    private readonly standing: StandingPolicies,
    /** Given, or named in the site file or the saved cluster. */
    public namedFile: string | undefined,
    private readonly defaultFile: string,
  ) {}

  get file(): string {
    return this.borrowed?.file ?? this.namedFile ?? this.defaultFile;
  }

  get ownFile(): string | null {
    return this.namedFile ?? (existsSync(this.defaultFile) ? this.defaultFile : null);
  }

  name(file: string | undefined): void {
    this.namedFile = file;
    if (file !== undefined) this.borrowed = null;
  }

  /** Reads the standing policies again, and takes the one that covers most nodes. True if the file has changed. */
  async review(fleet: Fleet | null): Promise<boolean> {
    await this.standing.refresh();
    const before = this.file;
    this.borrowed = this.ownFile === null ? this.widest(fleet) : null;
    return this.file !== before;
  }

  furtherOn(node: FleetNode, inUse: Policy): FurtherPolicy[] {
    const standing = this.standing.on(node);
    if (standing.length === 0 && !this.borrowed) return [];
    const hasOwn = this.ownFile !== null;
    const fileInUse = realPath(inUse.files[0] ?? '');
    // Two clusters that each have a policy may well have the same node names.
    const binding = standing.filter(
      ({ source, coverage }) => !hasOwn || (source !== 'earlier' && coverage !== 'same-name'),
    );
    const further = [...groupBy(binding, ({ file }) => file)].flatMap(([file, holders]): FurtherPolicy[] => {
      const logins = holders.flatMap(({ exemptLogins = [] }) => exemptLogins);
      const label = `the policy of ${holders[0].holder} (${file})`;
      const policy = file === fileInUse ? null : this.standing.contentOf(holders[0]);
      return policy === null && logins.length === 0 ? [] : [{ label, file, policy, logins }];
    });
    // A policy that was made for other nodes, with `scheduler: none` for one, could call all work here rogue.
    if (this.borrowed && !standing.some(({ coverage }) => coverage === 'covers'))
      further.push({
        label: 'the default policy, as no other covers its node,',
        file: null,
        policy: NO_POLICY,
        logins: [],
      });
    return further;
  }

  private widest(fleet: Fleet | null): StandingPolicy | null {
    if (this.standing.isEmpty) return null;
    const nodes = [...(fleet?.nodes.values() ?? [])].filter(({ state }) => state !== 'connecting');
    const best = [null, ...nodes].flatMap(
      (node) => this.standing.on(node).find(({ coverage }) => coverage === 'covers') ?? [],
    );
    const [most] = [...groupBy(best, ({ file }) => file).values()].sort((a, b) => b.length - a.length);
    return most?.[0] ?? null;
  }
}

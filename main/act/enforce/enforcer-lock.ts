import { join } from 'node:path';
import type { EnforcementStatus } from '../../../shared/contract/enforcement';
import { formatCount, plural } from '../../../shared/format';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { type Lock, tryLock } from '../../base/sqlite/lock';
import type { Service } from '../../cluster/machines/services';
import type { FleetNode } from '../../fleet/fleet';
import { exemptLoginsOf } from '../../fleet/fleet-summary';
import type { Actions } from './actions';

type Claim = Pick<Service, 'id' | 'mode' | 'since'>;

/** One with rules goes before one without, and then the one that started first. */
function byClaim(a: Claim, b: Claim): number {
  return Number(a.mode === 'off') - Number(b.mode === 'off') || a.since - b.since || a.id.localeCompare(b.id);
}

/**
 * Which engine of a data folder acts by itself on each machine. Of one cluster's engines it is the holder of the
 * lock; where clusters share a machine, it is the holder with the best claim.
 */
export class EnforcerLock {
  /** Whether this engine is the enforcer of any of its nodes. */
  isEnforcer = false;
  private lock: Lock | null = null;
  private rivals: Service[] = [];
  private readonly since: number;

  constructor(private readonly actions: Actions) {
    this.since = actions.context.clock.now();
  }

  /** For a standing engine, once a second: takes or yields the lock, and tells the other consoles its state. */
  review(waitingFor: string | null): void {
    const { home, cluster, fleet, services, policies, readOnly } = this.actions.context;
    const { mode } = this.actions;
    const others = cluster.simulated ? [] : services.others();
    const hasRules = (other: Service): boolean =>
      other.cluster === cluster.id && !other.readOnly && other.mode !== 'off';
    if (readOnly || (mode === 'off' && others.some(hasRules))) this.release();
    else this.lock ??= tryLock(join(home, 'locks', `enforcer-${cluster.id}.lock`));
    const own = { id: services.ownId, mode, since: this.since };
    this.rivals = others.filter(
      (other) => other.enforcer && other.cluster !== cluster.id && byClaim(other, own) < 0,
    );
    const nodes = [...fleet.nodes.values()];
    const yielded = this.rivals.length === 0 ? 0 : nodes.filter((node) => this.rivalOn(node)).length;
    this.isEnforcer =
      this.lock !== null &&
      (yielded === 0 || nodes.some((node) => node.state === 'live' && !this.rivalOn(node)));
    const where = this.isEnforcer ? ` on ${formatCount(yielded)} of ${plural(nodes.length, 'node')}` : '';
    const standby = `Another Rackwarden on this data folder enforces the policy${where}; this one takes over if it ends`;
    this.actions.context.notify(
      'standby',
      !readOnly && mode !== 'off' && (!this.isEnforcer || yielded > 0) ? standby : null,
    );
    if (cluster.simulated) return;
    const rules = policies.ownFile === null ? [] : fleet.policy.enforcement.rules;
    services.publish({
      cluster: cluster.id,
      name: cluster.name,
      since: this.since,
      policyFile: policies.ownFile,
      exemptLogins: exemptLoginsOf(fleet),
      readOnly,
      enforcer: this.lock !== null,
      mode,
      rules: rules.map(({ name, action }) => ({ name, action })),
      waitingFor,
    });
  }

  rivalOn(node: FleetNode): Service | null {
    const { machines } = this.actions.context;
    return this.rivals.find(({ cluster, since }) => machines.wasSeenBy(cluster, node, since)) ?? null;
  }

  /** The state of the service that acts on these machines in this engine's place, if one does or would. */
  ofOtherService(): Pick<EnforcementStatus, 'service' | 'mode' | 'rules' | 'waitingFor'> | null {
    const { fleet, cluster, services, machines } = this.actions.context;
    if (this.isEnforcer || cluster.simulated) return null;
    const sharing = services
      .others()
      .map((service) => ({ ...service, nodes: machines.sharedWith(service.cluster, fleet) }))
      .filter(({ nodes }) => nodes.length > 0)
      .sort((a, b) => Number(b.enforcer) - Number(a.enforcer) || byClaim(a, b));
    const [first] = sharing;
    if (!first) return null;
    const { name, pid, policyFile, readOnly, mode, rules, waitingFor } = first;
    const attended = sharing.flatMap(({ enforcer, nodes }) => (enforcer ? nodes : []));
    const hosts = foldHostList(new Set(attended.map(({ host }) => host.name)));
    return { service: { cluster: name, pid, policyFile, readOnly, hosts }, mode, rules, waitingFor };
  }

  release(): void {
    this.lock?.release();
    this.lock = null;
    this.isEnforcer = false;
  }
}

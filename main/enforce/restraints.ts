import type { MaintenanceEntry } from '../../shared/contract/enforcement';
import type { FleetNode } from '../fleet/fleet';
import type { NodeSnapshot, Process } from '../model/snapshot';
import type { Mandate } from '../reap/mandate';
import { MAY_BE_LOGIN_NODE, nodesNamed } from '../reap/selection';
import { InputError } from '../../shared/errors';
import type { Breaker } from './breaker';
import type { Desk } from './desk';

/** What automatic action must leave alone. */
export class Restraints {
  private listed: ReadonlyMap<string, MaintenanceEntry> = new Map();
  private readonly snoozed = new WeakMap<NodeSnapshot, { frame: number; processes: ReadonlySet<Process> }>();

  /** Never acts on `unknown`, not even on a rogue's young children: they go once they are old enough. */
  readonly mandate: Mandate = {
    overrides: () => false,
    takesYoung: false,
    veto: (node, process, { reason }) => {
      if (this.desk.context.fleet.policy.enforcement.mode !== 'enforce')
        return 'enforcement was switched off';
      if (this.breaker.halted) return 'the circuit breaker has halted automatic action';
      if (reason === 'predates-allocation') return 'its owner has an allocation here';
      return this.onNode(node) ?? (this.isSnoozed(node, process) ? 'it is snoozed' : null);
    },
  };

  constructor(
    private readonly desk: Desk,
    private readonly breaker: Breaker,
  ) {}

  /** Picks up what other consoles have changed. */
  reload(): void {
    this.listed = this.desk.state.all('maintenance');
  }

  onNode(node: FleetNode): string | null {
    const { name } = node.host;
    if (this.listed.has(name) || this.inPolicy.has(name)) return 'its node is on the maintenance list';
    return node.summary().suggestedLoginNode ? MAY_BE_LOGIN_NODE : null;
  }

  isSnoozed(node: FleetNode, process: Process): boolean {
    const { snapshot } = node;
    if (!snapshot) return false;
    let known = this.snoozed.get(snapshot);
    if (known?.frame !== snapshot.frame) {
      known = { frame: snapshot.frame, processes: this.desk.snoozedOn(node) };
      this.snoozed.set(snapshot, known);
    }
    return known.processes.has(process);
  }

  maintenance(): MaintenanceEntry[] {
    this.reload();
    const fromPolicy = [...this.inPolicy].filter((host) => !this.listed.has(host));
    return [
      ...this.listed.values(),
      ...fromPolicy.map((host) => ({ host, reason: 'listed in the policy', operator: null })),
    ];
  }

  startMaintenance(hosts: string[], reason: string, operator: string): void {
    nodesNamed(this.desk.context.fleet, hosts);
    this.desk.state.put(
      'maintenance',
      hosts.map((host) => [host, { host, reason, operator }]),
    );
    this.reload();
    this.desk.record(
      operator,
      'node',
      'start-maintenance',
      hosts.map((host) => ({ host, detail: reason })),
    );
  }

  endMaintenance(hosts: string[], operator: string): void {
    this.reload();
    for (const host of hosts.filter((name) => !this.listed.has(name))) {
      const where = this.inPolicy.has(host)
        ? 'is listed in the policy file; remove it there'
        : 'is not in maintenance';
      throw new InputError(`${host} ${where}`);
    }
    this.desk.record(
      operator,
      'node',
      'end-maintenance',
      hosts.map((host) => ({ host })),
    );
    this.desk.state.take('maintenance', hosts);
    this.reload();
  }

  private get inPolicy(): ReadonlySet<string> {
    return this.desk.context.fleet.policy.enforcement.maintenance ?? new Set();
  }
}

import { randomUUID } from 'node:crypto';
import type { MaintenanceEntry } from '../../../shared/contract/enforcement';
import { InputError } from '../../../shared/errors';
import { cached } from '../../base/memoise';
import { listsNode } from '../../config/inventory/host-match';
import type { FleetNode } from '../../fleet/fleet';
import { nodesByName, nodesNamed } from '../../fleet/nodes-named';
import type { Protection } from '../../rules/gate';
import type { Actions } from './actions';
import type { Stored } from './state';

const WHY = 'its node is on the maintenance list';

/** The nodes that get no automatic action: those that a policy lists, and those that any console has added. */
export class Maintenance {
  private readonly stored = cached(
    () => [this.actions.state.everywhere('maintenance'), this.actions.context.machines.revision],
    () =>
      this.actions.context.machines.locate(
        this.actions.state
          .everywhere('maintenance')
          .map((record) => ({ ...record, host: record.value.host })),
      ),
  );

  constructor(private readonly actions: Actions) {}

  on(node: FleetNode): Protection[] {
    const { fleet, policies } = this.actions.context;
    const further = policies
      .furtherOn(node)
      .flatMap(({ policy }) => (typeof policy === 'string' ? [] : (policy ?? [])));
    const isInPolicy = [fleet.policy, ...further].some(({ enforcement }) =>
      listsNode(enforcement.maintenance ?? new Set(), node.names),
    );
    return [
      ...this.stored()(node).map(({ key, value }) => ({
        key: `maintenance ${value.id ?? key}`,
        why: `${WHY}: ${value.reason}`,
      })),
      ...(isInPolicy ? [{ key: 'maintenance in a policy', why: WHY }] : []),
    ].map((protection) => ({ kind: 'maintenance', ...protection }));
  }

  list(): MaintenanceEntry[] {
    const { fleet } = this.actions.context;
    const entries = new Map<string, MaintenanceEntry>();
    const nodesCalled = nodesByName(fleet);
    const add = (name: string, reason: string, operator: string | null): void => {
      const host = nodesCalled(name)[0]?.host.name ?? name;
      if (!entries.has(host)) entries.set(host, { host, reason, operator });
    };
    for (const { host, reason, operator } of this.actions.state.all('maintenance').values())
      add(host, reason, operator);
    const storedFor = this.stored();
    for (const node of fleet.nodes.values())
      for (const { value } of storedFor(node)) add(node.host.name, value.reason, value.operator);
    for (const host of fleet.policy.enforcement.maintenance ?? []) add(host, 'listed in the policy', null);
    return [...entries.values()];
  }

  start(names: string[], reason: string, operator: string): void {
    const hosts = nodesNamed(this.actions.context.fleet, names, 'protect').map(({ host }) => host.name);
    this.actions.noteMachines();
    this.actions.state.put(
      'maintenance',
      hosts.map((host) => [host, { id: randomUUID(), host, reason, operator }]),
    );
    this.actions.recordProtective(
      operator,
      'node',
      'start-maintenance',
      hosts.map((host) => ({ host, detail: reason })),
    );
  }

  end(names: string[], operator: string): void {
    const nodesCalled = nodesByName(this.actions.context.fleet);
    const records = names.flatMap((name) => this.recordsToEnd(name, nodesCalled(name)));
    this.actions.record(
      operator,
      'node',
      'end-maintenance',
      names.map((host) => ({ host })),
    );
    this.actions.state.take('maintenance', records);
  }

  /** What protects a machine that only may be this one is not lifted from here. */
  private recordsToEnd(name: string, nodes: readonly FleetNode[]): Stored<'maintenance'>[] {
    const { fleet, cluster, machines } = this.actions.context;
    const spellings = [name, ...nodes.flatMap(({ names }) => names)];
    const isCalled = ({ value }: Stored<'maintenance'>): boolean =>
      listsNode(new Set([value.host]), spellings);
    const reaching = nodes.flatMap((node) => this.stored()(node));
    const isSurely = (record: Stored<'maintenance'>): boolean =>
      nodes.some((node) => machines.isSurely({ cluster: record.cluster, host: record.value.host }, node));
    const records = [
      ...this.actions.state
        .everywhere('maintenance')
        .filter((record) => record.cluster === cluster.id && isCalled(record)),
      ...reaching.filter(isSurely),
    ];
    if (records.length > 0) return records;
    if (listsNode(fleet.policy.enforcement.maintenance ?? new Set(), spellings))
      throw new InputError(`${name} is listed in the policy file; remove it there`);
    const [other] = reaching;
    if (!other) throw new InputError(`${name} is not in maintenance`);
    throw new InputError(
      `${name} may be the same machine as ${other.value.host}, which is in maintenance; end it there, with the TARGETS that started it`,
    );
  }
}

import { randomUUID } from 'node:crypto';
import type { Reprieve } from '../../../shared/contract/enforcement';
import { InputError } from '../../../shared/errors';
import { formatDateTime } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { parseProcessId, processKeyOf } from '../../../shared/process';
import { cached } from '../../base/memoise';
import { type FleetNode, wouldShow } from '../../fleet/fleet';
import type { Process } from '../../node/model/snapshot';
import { subjectOf } from '../reap/audit-entries';
import type { Actions } from './actions';
import type { FollowedTrees } from './followed-trees';
import type { Cancellation, Stored } from './state';
import { isOnOwnNodes } from './stored-processes';

export const CANCEL_WARNING = 'cancel-warning';
export const CANCELLED = 'the warning was cancelled';
const UPGRADE = { cluster: '', key: 'reprieves from the audit log', value: true } as const;

type StoredReprieve = Stored<'reprieve'>;

export function howLong({ until }: Pick<Reprieve, 'until'>): string {
  return until === null ? 'for as long as it runs' : `until ${formatDateTime(until)}`;
}

/** The trees whose warnings were cancelled. */
export class Reprieves {
  private isUpgraded = false;
  private readonly byBoot = cached(
    () => [this.stored()],
    () => groupBy(this.stored(), ({ value }) => parseProcessId(value.processId)?.bootId),
  );

  constructor(
    private readonly actions: Actions,
    private readonly followed: FollowedTrees,
  ) {}

  ids(): string[] {
    return this.stored().map(({ value }) => value.id);
  }

  list(): Reprieve[] {
    const isHere = isOnOwnNodes(this.actions.context, this.stored());
    return this.stored()
      .filter((record) => isHere(record) && !this.isOver(record))
      .map(({ value: { id: _, ...reprieve } }) => reprieve);
  }

  on(node: FleetNode): Map<StoredReprieve['value'], Set<Process>> {
    const records = this.byBoot().get(node.snapshot?.facts.bootId) ?? [];
    return new Map(
      records
        .filter((record) => !this.hasExpired(record))
        .map(({ value }) => [value, this.membersOf(value, node)]),
    );
  }

  grant(warnings: readonly Stored<'warning'>[], { operator, until }: Cancellation): void {
    const { fleet } = this.actions.context;
    this.upgrade(true);
    const records = warnings.map(({ cluster, value: { requestId, processId, host, pid, user, args } }) => ({
      cluster,
      key: processKeyOf(processId),
      value: { id: randomUUID(), requestId, processId, host, pid, user, args, operator, until },
    }));
    this.actions.state.putAt('reprieve', records);
    this.followed.remember(
      records.flatMap(({ value }) => {
        const node = fleet.find(value.processId)?.node;
        return node ? [{ protection: value.id, node, members: this.membersOf(value, node) }] : [];
      }),
    );
  }

  /** Also those of the other processes of the same trees, which would go on covering these. */
  end(ids: readonly string[], operator: string): void {
    const records = ids.flatMap((id) => {
      const found = this.actions.context.fleet.find(id);
      const covering = found
        ? [...this.on(found.node)].filter(([, members]) => members.has(found.process))
        : [];
      const own = this.stored().filter(
        ({ key, value }) => key === processKeyOf(id) || covering.some(([other]) => other.id === value.id),
      );
      if (own.length === 0) throw new InputError(`${id} has no cancelled warning`);
      return own;
    });
    const unique = [...new Set(records)];
    this.actions.record(
      operator,
      'protection',
      'end-reprieve',
      unique.map(({ value: { processId, user, args } }) => ({ ...subjectOf(processId, null), user, args })),
    );
    this.actions.state.take('reprieve', unique);
  }

  dropEnded(): void {
    this.actions.state.take(
      'reprieve',
      this.stored().filter((record) => this.isOver(record)),
    );
  }

  private membersOf({ id, processId }: StoredReprieve['value'], node: FleetNode): Set<Process> {
    const { pid = 0, startTicks } = parseProcessId(processId) ?? {};
    const process = node.snapshot?.processes.get(pid);
    return this.followed.membersOf(id, node, process && process.startTicks === startTicks ? [process] : []);
  }

  private hasExpired({ value: { until } }: StoredReprieve): boolean {
    return until !== null && until <= this.actions.context.clock.now();
  }

  private isOver(record: StoredReprieve): boolean {
    const identity = parseProcessId(record.value.processId);
    if (!identity || this.hasExpired(record)) return true;
    const { fleet, cluster } = this.actions.context;
    const node = fleet.nodeOf(identity);
    if (node?.state !== 'live' || !node.snapshot || node.snapshot.facts.partlyVisible) return false;
    if (node.snapshot.facts.bootId !== identity.bootId) return record.cluster === cluster.id;
    // A frame from before the process began says nothing of its end.
    const isLater = node.snapshot.newestStartTicks > identity.startTicks;
    const isShown = wouldShow(node, record.value.processId) && this.followed.isShown(record.value.id, node);
    return isLater && isShown && this.membersOf(record.value, node).size === 0;
  }

  private stored(): readonly StoredReprieve[] {
    this.upgrade(false);
    return this.actions.state.everywhere('reprieve');
  }

  /** The first release kept cancellations in the audit log alone. */
  private upgrade(beforeWriting: boolean): void {
    const { state, audit, context } = this.actions;
    if (context.readOnly || (this.isUpgraded && !beforeWriting)) return;
    if (!state.everywhere('upgraded').some(({ key }) => key === UPGRADE.key)) {
      const records: StoredReprieve[] = [];
      let before: number | null | undefined;
      while (before !== null) {
        const page = audit.query({ outcome: 'spared', text: CANCELLED, limit: 10_000, before });
        before = page.next;
        for (const { action, requestId: dueId, processId, host, pid, user, args, operator } of page.entries) {
          if (action !== CANCEL_WARNING || processId === null) continue;
          const [requestId = ''] = dueId.split('/');
          const subject = { processId, host: host ?? '', pid: pid ?? 0, user: user ?? '', args: args ?? '' };
          const value = { id: randomUUID(), requestId, ...subject, operator, until: null };
          records.push({
            cluster: audit.request(requestId)?.clusterId ?? '',
            key: processKeyOf(processId),
            value,
          });
        }
      }
      state.putAt('reprieve', records);
      if (records.length > 0 || beforeWriting) state.putAt('upgraded', [UPGRADE]);
    }
    this.isUpgraded = true;
  }
}

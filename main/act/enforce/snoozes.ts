import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Parsed } from '../../../shared/contract';
import type { Snooze } from '../../../shared/contract/rogues';
import { formatDateTime } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { cached } from '../../base/memoise';
import { SharedFile } from '../../base/sqlite/shared-file';
import type { FleetNode } from '../../fleet/fleet';
import { nodesByName } from '../../fleet/nodes-named';
import { rogueTreesOf } from '../../fleet/trees/rogue-trees';
import type { Process } from '../../node/model/snapshot';
import type { NewAuditEntry } from '../audit/audit-log';
import type { Actions } from './actions';
import type { FollowedTrees } from './followed-trees';

const MIGRATIONS = [
  `CREATE TABLE snoozes (
    id TEXT PRIMARY KEY,
    cluster TEXT NOT NULL,
    until INTEGER NOT NULL,
    snooze TEXT NOT NULL
  )`,
];

interface StoredSnooze {
  cluster: string;
  snooze: Snooze;
}

function subjectOf({ user, command, hosts, until, note }: Snooze): Partial<NewAuditEntry> {
  const where = hosts === null ? 'every node' : foldHostList(hosts);
  const detail = `on ${where}, until ${formatDateTime(until)}${note && `: ${note}`}`;
  return { user, args: command, host: hosts?.length === 1 ? hosts[0] : null, detail };
}

/** The snoozes of a data folder. Reading them throws if the file cannot be read, so that nothing is taken for unsnoozed. */
export class Snoozes {
  private readonly file: SharedFile;
  /** Those that last longest first. */
  private readonly stored = cached(
    () => [this.file.version(), this.actions.context.machines.revision],
    () => {
      const all = this.file
        .rows<{ cluster: string; snooze: string }>(
          'SELECT cluster, snooze FROM snoozes ORDER BY until DESC, id',
          [],
        )
        .map(({ cluster, snooze }): StoredSnooze => ({ cluster, snooze: JSON.parse(snooze) as Snooze }));
      const named = all.flatMap(({ cluster, snooze }) =>
        (snooze.hosts ?? []).map((host) => ({ cluster, host, snooze })),
      );
      return { all, namedFor: this.actions.context.machines.locate(named) };
    },
  );

  constructor(
    private readonly actions: Actions,
    private readonly followed: FollowedTrees,
  ) {
    this.file = new SharedFile(join(actions.context.home, 'snoozes.db'), MIGRATIONS);
  }

  /** Those of every cluster. */
  ids(): string[] {
    return this.running().map(({ snooze }) => snooze.id);
  }

  /** Those that were made for the open cluster, or reach one of its nodes. */
  active(): Snooze[] {
    const { fleet, cluster } = this.actions.context;
    const running = this.running();
    const isOwn = (each: StoredSnooze): boolean => each.cluster === cluster.id;
    const nodes = running.every(isOwn) ? [] : [...fleet.nodes.values()];
    const reaching = new Set(nodes.flatMap((node) => this.meantFor(node)));
    return running.filter((each) => isOwn(each) || reaching.has(each.snooze)).map(({ snooze }) => snooze);
  }

  /** What each snooze covers on the node: the trees that run its command, and those that did. */
  on(node: FleetNode): Map<Snooze, Set<Process>> {
    const running = this.running();
    if (running.length === 0) return new Map();
    const meant = new Set(this.meantFor(node));
    const followed = this.followed.protectionsOn(node);
    const trees = groupBy(
      meant.size > 0 ? rogueTreesOf(node) : [],
      ({ user, command }) => `${user}\n${command}`,
    );
    return new Map(
      running.flatMap(({ snooze }) => {
        const roots =
          (meant.has(snooze) && trees.get(`${snooze.user}\n${snooze.command}`)?.map(({ root }) => root)) ||
          [];
        if (roots.length === 0 && !followed.has(snooze.id)) return [];
        return [[snooze, this.followed.membersOf(snooze.id, node, roots)]];
      }),
    );
  }

  add({ seconds, ids, ...request }: Parsed<'rogues.snooze'>, operator: string): Snooze {
    const { fleet, cluster, clock } = this.actions.context;
    const now = clock.now();
    const nodesCalled = nodesByName(fleet);
    const spelled = (name: string): string[] => {
      const nodes = nodesCalled(name);
      return nodes.length > 0 ? nodes.map(({ host }) => host.name) : [name];
    };
    const hosts = request.hosts && [...new Set(request.hosts.flatMap(spelled))];
    const snooze = { id: randomUUID(), until: Math.round(now + seconds * 1000), ...request, hosts, operator };
    this.actions.noteMachines();
    const database = this.file.forWriting();
    database.prepare('DELETE FROM snoozes WHERE until <= ?').run([now]);
    database
      .prepare('INSERT INTO snoozes (id, cluster, until, snooze) VALUES (?, ?, ?, ?)')
      .run(snooze.id, cluster.id, snooze.until, JSON.stringify(snooze));
    this.actions.recordProtective(operator, 'protection', 'snooze', [subjectOf(snooze)]);
    const shown = groupBy(
      ids.flatMap((id) => fleet.find(id) ?? []),
      ({ node }) => node,
    );
    this.followed.remember(
      [...fleet.nodes.values()].map((node) => {
        const matching = [...this.on(node)].find(([{ id }]) => id === snooze.id)?.[1] ?? [];
        const seeds = [...matching, ...(shown.get(node)?.map(({ process }) => process) ?? [])];
        return { protection: snooze.id, node, members: this.followed.membersOf(snooze.id, node, seeds) };
      }),
    );
    return snooze;
  }

  remove(id: string, operator: string): void {
    const { machines } = this.actions.context;
    const found = this.running().find(
      ({ cluster, snooze }) => snooze.id === id && machines.mayShareWith(cluster),
    );
    if (!found) return;
    this.actions.record(operator, 'protection', 'end-snooze', [subjectOf(found.snooze)]);
    this.file.forWriting().prepare('DELETE FROM snoozes WHERE id = ?').run(id);
  }

  close(): void {
    this.file.close();
  }

  private running(): StoredSnooze[] {
    const now = this.actions.context.clock.now();
    return this.stored().all.filter(({ snooze }) => snooze.until > now);
  }

  private meantFor(node: FleetNode): Snooze[] {
    const { machines } = this.actions.context;
    const { all, namedFor } = this.stored();
    const everywhere = all.filter(
      ({ cluster, snooze }) => snooze.hosts === null && machines.mayHave(cluster, node),
    );
    return [...everywhere, ...namedFor(node)].map(({ snooze }) => snooze);
  }
}

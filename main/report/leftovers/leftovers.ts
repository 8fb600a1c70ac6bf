import pLimit from 'p-limit';
import type { Parsed } from '../../../shared/contract';
import type { LeftoverList } from '../../../shared/contract/leftovers';
import { messageOf } from '../../../shared/errors';
import { formatCount } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { largestFirst } from '../../../shared/leftovers';
import { namesUser } from '../../base/names-user';
import { mapInTurns } from '../../base/waiting';
import type { ClusterContext } from '../../cluster/context';
import { listsNode } from '../../config/inventory/host-match';
import type { FleetNode } from '../../fleet/fleet';
import { type Finding, judgeLeftovers, type Reading } from './judge-leftovers';
import { scanNode, scanScript } from './scan';
import { leftoversWorkQuery, type Work } from './work-on-nodes';

const READ_EVERY_MS = 15 * 60_000;
const RETRY_MS = 60_000;
const AT_ONCE = 32;
/** The schedulers are asked once for this many nodes. */
const BATCH = 500;
const MOST_GAPS = 20;

interface Attempt {
  bootId: string;
  /** Monotonic. */
  dueAt: number;
  withGroups: boolean;
  /** The cause, if it failed. */
  reading: Reading | string;
}

/** Reads nodes only while someone asks, and judges the last reading by the jobs and processes of the moment. */
export class Leftovers {
  private readonly attempts = new WeakMap<FleetNode, Attempt>();
  private readonly underWay = new Set<FleetNode>();
  private readonly batches = pLimit(1);
  private isClosed = false;

  constructor(private readonly context: Pick<ClusterContext, 'fleet' | 'clock'>) {}

  async list({ offset, limit, user, text = '', again }: Parsed<'leftovers.list'>): Promise<LeftoverList> {
    const { fleet } = this.context;
    // Nobody needs a job to be on a login node.
    const nodes = [...fleet.nodes.values()].filter(
      ({ names }) => !listsNode(fleet.policy.loginNodes.hosts, names),
    );
    this.startReading(nodes, again);
    const reading = this.underWay.size;
    const held = nodes.map((node) => ({ node, last: this.attemptOn(node)?.reading }));
    const paths = held.flatMap(({ node, last }): [string, string[]][] =>
      typeof last === 'object'
        ? [[node.host.name, last.items.flatMap(({ kind, name }) => (kind === 'segment' ? [] : name))]]
        : [],
    );
    const work = new Map((await fleet.ask(leftoversWorkQuery, paths)).flat());
    const results = await mapInTurns(held, ({ node, last }) => ({
      host: node.host.name,
      ...this.judge(node, last, work.get(node.host.name)),
    }));

    const wanted = text.trim().toLowerCase();
    const findings = results
      .flatMap((result) => result.findings)
      .filter((found) => user === undefined || namesUser(user, found))
      .filter((found) => `${found.host} ${found.user}`.toLowerCase().includes(wanted))
      .sort(largestFirst);
    const causes = results.flatMap(({ host, gaps }) => gaps.map((gap) => ({ host, gap })));
    const gaps = [...groupBy(causes, ({ gap }) => gap)].map(
      ([gap, alike]) => `${foldHostList(alike.map(({ host }) => host))}: ${gap}`,
    );
    if (gaps.length > MOST_GAPS) gaps.push(`${formatCount(gaps.splice(MOST_GAPS).length)} more such gaps`);
    return {
      total: findings.length,
      offset,
      rows: findings.slice(offset, offset + limit).map((found) => found.row()),
      bytes: findings.reduce((sum, { bytes }) => sum + bytes, 0),
      reading,
      gaps,
    };
  }

  close(): void {
    this.isClosed = true;
  }

  private attemptOn(node: FleetNode): Attempt | undefined {
    const attempt = this.attempts.get(node);
    return attempt?.bootId === node.snapshot?.facts.bootId ? attempt : undefined;
  }

  private judge(
    node: FleetNode,
    last: Reading | string | undefined,
    work: Work | undefined,
  ): { findings: Finding[]; gaps: string[] } {
    const { fleet, clock } = this.context;
    const { host, names, state, snapshot } = node;
    if (state !== 'live' || !snapshot) return { findings: [], gaps: [state] };
    if (typeof last === 'string') return { findings: [], gaps: [`not read: ${last}`] };
    if (!last || !work) return { findings: [], gaps: ['not read yet'] };
    const input = {
      host: host.name,
      otherNames: names,
      snapshot: { ...snapshot, receivedAt: clock.monotonic() },
      evidence: fleet.schedulers.evidenceFor(host.name),
      policy: fleet.policy,
      now: clock.now(),
      lifetime: 'once',
      overLimitSince: new Map(),
      jobEnds: new Map(),
    } as const;
    return judgeLeftovers(input, last, work);
  }

  private startReading(nodes: readonly FleetNode[], again: boolean): void {
    const { fleet, clock } = this.context;
    const withGroups = fleet.policy.exempt.groups.size > 0;
    const due = nodes.filter((node) => {
      const last = this.attemptOn(node);
      const isCurrent = !again && last?.withGroups === withGroups && clock.monotonic() < last.dueAt;
      return node.state === 'live' && !isCurrent && !this.underWay.has(node);
    });
    for (const node of due) this.underWay.add(node);
    while (due.length > 0) {
      const batch = due.splice(0, BATCH);
      void this.batches(() => this.read(batch, withGroups));
    }
  }

  private async read(nodes: FleetNode[], withGroups: boolean): Promise<void> {
    const { fleet, clock } = this.context;
    const script = scanScript(withGroups);
    const attempts = await pLimit(AT_ONCE).map(nodes, async (node): Promise<[FleetNode, Attempt]> => {
      const { connection, snapshot } = node;
      const scan =
        connection && !this.isClosed
          ? await scanNode(connection, script).catch(messageOf)
          : 'the link dropped';
      const receivedAt = clock.monotonic();
      const outcome =
        typeof scan === 'string'
          ? { dueAt: receivedAt + RETRY_MS, reading: scan }
          : { dueAt: receivedAt + READ_EVERY_MS, reading: { ...scan, receivedAt, readAt: clock.now() } };
      return [node, { bootId: snapshot?.facts.bootId ?? '', withGroups, ...outcome }];
    });
    // A failure shows in the evidence.
    if (!this.isClosed) await fleet.schedulers.askNow().catch(() => {});
    for (const [node, attempt] of attempts) {
      this.attempts.set(node, attempt);
      this.underWay.delete(node);
    }
  }
}

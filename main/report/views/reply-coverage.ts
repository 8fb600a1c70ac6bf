import type { ClusterRouteName } from '../../../shared/contract';
import type { Coverage } from '../../../shared/contract/route';
import { formatCount, plural } from '../../../shared/format';
import { joinCoverage, wholeAt } from '../../../shared/reply-coverage';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import { isAnswering } from './job-usage';

type Source = 'nodes' | 'schedulers';

/** What each route's figures come from. One that is not listed reads only the engine's own records. */
const SOURCES: Partial<Record<ClusterRouteName, Source[]>> = {
  'fleet.summary': ['nodes'],
  'fleet.node': ['nodes'],
  'processes.rows': ['nodes'],
  'processes.list': ['nodes'],
  'processes.users': ['nodes'],
  'processes.search': ['nodes'],
  'own.get': ['nodes'],
  'rogues.inbox': ['nodes'],
  'rogues.trees': ['nodes'],
  'rogues.outsideJobs': ['nodes', 'schedulers'],
  'enforcement.outlook': ['nodes'],
  'policy.entries': ['nodes'],
  'leftovers.list': ['nodes', 'schedulers'],
  'dashboard.figures': ['nodes'],
  'dashboard.cluster': ['nodes', 'schedulers'],
  'dashboard.users': ['nodes', 'schedulers'],
  'dashboard.user': ['nodes', 'schedulers'],
  'dashboard.queue': ['schedulers'],
  'dashboard.jobs': ['schedulers'],
  'dashboard.job': ['schedulers'],
};

function ofNode({ host, state, snapshot }: FleetNode, at: number): Coverage {
  if (state !== 'live' || !snapshot) {
    const asOf = snapshot?.sampledAt ?? null;
    return { at, known: asOf === null ? 'none' : 'old', asOf, gaps: [`${host.name} is ${state}`] };
  }
  if (snapshot.facts.partlyVisible === null) return wholeAt(at);
  return { at, known: 'part', asOf: null, gaps: [`${host.name} is only partly visible`] };
}

function ofFleet({ nodes }: Fleet, at: number): Coverage {
  const counts = { offline: 0, stale: 0, connecting: 0, 'partly visible': 0 };
  for (const { state, snapshot } of nodes.values()) {
    if (state !== 'live') counts[state]++;
    else if (snapshot?.facts.partlyVisible) counts['partly visible']++;
  }
  const missing = Object.entries(counts).filter(([, count]) => count > 0);
  if (missing.length === 0) return wholeAt(at);
  const whole = missing.reduce((left, [, count]) => left - count, nodes.size);
  const causes = missing.map(([state, count]) => `${formatCount(count)} ${state}`).join(', ');
  const gap = `${formatCount(whole)} of ${plural(nodes.size, 'node')} in sight, ${causes}`;
  return { at, known: whole + counts['partly visible'] > 0 ? 'part' : 'none', asOf: null, gaps: [gap] };
}

function ofSchedulers({ schedulers }: Fleet, at: number): Coverage[] {
  return schedulers.views().map(({ status }): Coverage => {
    const { label, state, askedAt } = status;
    if (state === 'complete') return wholeAt(at);
    if (isAnswering(status)) return { at, known: 'part', asOf: null, gaps: [`${label} shows only part`] };
    if (askedAt === null) return { at, known: 'none', asOf: null, gaps: [`${label} has not answered`] };
    return { at, known: 'old', asOf: askedAt, gaps: [`${label} does not answer`] };
  });
}

export function coverageOf(fleet: Fleet, name: ClusterRouteName, input: unknown, at: number): Coverage {
  const { host, name: nodeName } = (input ?? {}) as { host?: string; name?: string };
  const [first = wholeAt(at), ...others] = (SOURCES[name] ?? []).flatMap((source) => {
    if (source === 'schedulers') return ofSchedulers(fleet, at);
    const node = fleet.nodes.get(host ?? nodeName ?? '');
    return node ? ofNode(node, at) : ofFleet(fleet, at);
  });
  return joinCoverage(first, ...others);
}

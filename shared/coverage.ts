import type { FleetSummary } from './contract/fleet';
import { formatCount, plural } from './format';

export function clusterGaps({ clusters = [] }: FleetSummary): string[] {
  const lost = clusters.flatMap(({ name, summary }) => (summary ? [] : [name]));
  return lost.length > 0 ? [`${lost.join(', ')} out of reach`] : [];
}

function gapsOf(summary: FleetSummary): string[] {
  const { states, partlyVisible, undecided } = summary;
  const counts: [number, string][] = [
    [states.offline, 'offline'],
    [states.stale, 'stale'],
    [states.connecting, 'connecting'],
    [partlyVisible, 'partly visible'],
  ];
  const gaps = counts
    .filter(([count]) => count > 0)
    .map(([count, state]) => `${formatCount(count)} ${state}`);
  const unknown = undecided > 0 ? [`${plural(undecided, 'process')} unknown`] : [];
  return [...clusterGaps(summary), ...gaps, ...unknown];
}

/** No rogue, and nothing that could hide one. */
export function isAllClear(summary: FleetSummary): boolean {
  return summary.counts.rogue === 0 && summary.states.live > 0 && gapsOf(summary).length === 0;
}

/** "No rogues on 498 of 500 nodes; 2 offline" */
export function describeCoverage(summary: FleetSummary): string {
  const { counts, nodeCount, nodesWithRogues, states, partlyVisible, exemptSelf } = summary;
  const nodes = plural(nodeCount, 'node');
  const gaps = gapsOf(summary);
  if (counts.rogue > 0)
    return [
      `${plural(counts.rogue, 'rogue process')} on ${formatCount(nodesWithRogues)} of ${nodes}`,
      ...gaps,
    ].join('; ');
  if (states.live === 0) return ['No node is live', ...gaps].join('; ');
  const exempt = exemptSelf.length > 0 ? [`processes of ${exemptSelf.join(', ')} are exempt`] : [];
  const seen = Math.max(0, states.live - partlyVisible);
  return [`No rogues on ${formatCount(seen)} of ${nodes}`, ...gaps, ...exempt].join('; ');
}

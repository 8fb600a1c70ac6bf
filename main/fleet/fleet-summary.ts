import type { FleetSummary } from '../../shared/contract/fleet';
import { emptyCounts, VERDICTS } from '../../shared/verdict';
import type { Fleet } from './fleet';

export function fleetSummary(fleet: Fleet): FleetSummary {
  const states = { connecting: 0, live: 0, stale: 0, offline: 0 };
  const counts = emptyCounts();
  const rogueHoldings = { cpuPercent: 0, cpuSeconds: 0, rssBytes: 0, gpus: 0 };
  const logins = new Set<string>();
  let [partlyVisible, undecided, nodesWithRogues] = [0, 0, 0];
  for (const node of fleet.nodes.values()) {
    const summary = node.summary();
    states[summary.state]++;
    for (const verdict of VERDICTS) counts[verdict] += summary.counts[verdict];
    for (const figure of ['cpuPercent', 'cpuSeconds', 'rssBytes', 'gpus'] as const) {
      rogueHoldings[figure] += summary.rogueHoldings[figure];
    }
    if (summary.partlyVisible) partlyVisible++;
    if (summary.counts.rogue > 0) nodesWithRogues++;
    undecided += summary.undecided;
    const uid = node.snapshot?.facts.loginUid;
    if (uid) logins.add(node.snapshot?.userNames.get(uid) ?? String(uid));
  }
  return {
    nodeCount: fleet.nodes.size,
    states,
    partlyVisible,
    counts,
    undecided,
    nodesWithRogues,
    rogueHoldings,
    schedulerMode: fleet.schedulers.mode(),
    schedulers: fleet.schedulers.views().map(({ status }) => status),
    exemptSelf: fleet.policy.exempt.self ? [...logins].sort() : [],
    intervalMs: fleet.intervalMs,
    backgroundIntervalMs: fleet.backgroundIntervalMs,
  };
}

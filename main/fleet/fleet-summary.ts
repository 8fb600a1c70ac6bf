import type { FleetSummary } from '../../shared/contract/fleet';
import { emptyCounts, VERDICTS } from '../../shared/verdict';
import type { Fleet } from './fleet';

/** The accounts that are exempt because the console logs in with them. */
export function exemptLoginsOf({ policy, nodes }: Fleet): string[] {
  const logins = new Set<string>();
  for (const { snapshot, loginName } of policy.exempt.self ? nodes.values() : []) {
    const uid = snapshot?.facts.loginUid;
    if (uid) logins.add(loginName ?? String(uid));
  }
  return [...logins].sort();
}

export function fleetSummary(fleet: Fleet): FleetSummary {
  const states = { connecting: 0, live: 0, stale: 0, offline: 0 };
  const counts = emptyCounts();
  const rogueHoldings = { cpuPercent: 0, cpuSeconds: 0, rssBytes: 0, gpus: 0 };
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
    exemptSelf: exemptLoginsOf(fleet),
    intervalMs: fleet.intervalMs,
    backgroundIntervalMs: fleet.backgroundIntervalMs,
  };
}

import { ENFORCEMENT_MODES, type EnforcementStatus } from '../../../shared/contract/enforcement';
import type { FleetSummary } from '../../../shared/contract/fleet';
import { inBaseUnit, listFigures, NODE_FIGURES } from '../../../shared/figures';
import type { NodeSummary } from '../../../shared/node';
import { gauge, type GaugeFamily, type Sample } from './gauges';

function byKey(label: string, counts: Record<string, number>): Sample[] {
  return Object.entries(counts).map(([key, count]) => [{ [label]: key }, count]);
}

export function fleetGauges(fleet: FleetSummary): GaugeFamily[] {
  // With no node in sight, "no rogues" would be a guess.
  const seen = (samples: Sample[]): Sample[] => (fleet.states.live > 0 ? samples : []);
  const { cpuPercent, rssBytes, gpus } = fleet.rogueHoldings;
  return [
    gauge('nodes', 'Nodes by the state of their link.', byKey('state', fleet.states)),
    gauge('nodes_partly_visible', 'Nodes that hide some of their processes.', [[{}, fleet.partlyVisible]]),
    gauge('processes', 'Processes by verdict.', seen(byKey('verdict', fleet.counts))),
    gauge(
      'processes_undecided',
      'Unknown processes that are not merely young.',
      seen([[{}, fleet.undecided]]),
    ),
    gauge('rogue_cpu_cores', 'Cores that rogues keep busy.', seen([[{}, cpuPercent / 100]])),
    gauge('rogue_memory_bytes', 'Resident memory of rogues.', seen([[{}, rssBytes]])),
    gauge('rogue_gpus', 'GPUs that rogues hold.', seen([[{}, gpus]])),
    gauge(
      'scheduler_up',
      "Whether the scheduler's last answer is fresh and complete.",
      fleet.schedulers.map(({ label, state }) => [{ scheduler: label }, state === 'complete']),
    ),
  ];
}

export function nodeGauges(nodes: NodeSummary[]): GaugeFamily[] {
  const live = nodes.filter(({ state }) => state === 'live');
  const of = (some: NodeSummary[], figure: (node: NodeSummary) => Sample[1]): Sample[] =>
    some.map((node) => [{ node: node.name }, figure(node)]);
  return [
    gauge(
      'node_up',
      'Whether the node is live.',
      of(nodes, ({ state }) => state === 'live'),
    ),
    gauge(
      'node_rogue_processes',
      'Rogue processes on the node.',
      of(live, ({ counts }) => counts.rogue),
    ),
    ...listFigures(NODE_FIGURES).flatMap((figure) =>
      figure.metric
        ? [
            gauge(
              ...figure.metric,
              of(live, ({ usage }) => inBaseUnit(figure, usage?.[figure.name])),
            ),
          ]
        : [],
    ),
  ];
}

export function enforcementGauges(status: EnforcementStatus): GaugeFamily[] {
  return [
    gauge(
      'enforcement_mode',
      'The mode of automatic reaping.',
      ENFORCEMENT_MODES.map((mode) => [{ mode }, mode === status.mode]),
    ),
    gauge('enforcer', "Whether this service holds the enforcer's lock.", [[{}, status.enforcer]]),
    gauge('breaker_tripped', 'Whether the circuit breaker has halted automatic action.', [
      [{}, status.breaker !== null],
    ]),
    gauge('warnings_pending', 'Warned processes whose deadline is ahead.', [[{}, status.warnings.length]]),
  ];
}

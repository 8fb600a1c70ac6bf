import type { DoctorReport, DoctorResult } from '../../shared/contract/doctor';
import type { PolicyCheck } from '../../shared/contract/policy';
import { InputError } from '../../shared/errors';
import type { Fleet, FleetNode } from '../fleet/fleet';
import { until } from '../fleet/until';
import { examineAccess } from './examine-access';
import { examinePolicy } from './examine-policy';
import { examineScheduler } from './examine-scheduler';
import { awaitsLookups, examineSystem } from './examine-system';
import { examineVerdicts } from './examine-verdicts';
import { foldResults } from './fold-results';

const LOOKUP_PATIENCE_MS = 10_000;

function nodeNamed(fleet: Fleet, name: string): FleetNode {
  const node = fleet.nodes.get(name);
  if (!node) throw new InputError(`${name} is not in the inventory`);
  return node;
}

/** sudo is not tried until someone needs it, and names come beside the frames. */
async function awaitLookups(nodes: readonly FleetNode[]): Promise<void> {
  const isAwaited = ({ state, snapshot }: FleetNode): boolean =>
    state === 'live' && snapshot !== null && awaitsLookups(snapshot);
  let awaited = nodes.filter(isAwaited);
  // A node that fails meanwhile says so in its state.
  for (const node of awaited) node.refresh().catch(() => {});
  await until(() => (awaited = awaited.filter(isAwaited)).length === 0, LOOKUP_PATIENCE_MS);
}

export async function examineFleet(
  fleet: Fleet,
  hosts: readonly string[] | undefined,
  checkPolicy: () => PolicyCheck,
): Promise<Omit<DoctorReport, 'checkedAt'>> {
  const nodes = hosts?.map((name) => nodeNamed(fleet, name)) ?? [...fleet.nodes.values()];
  await fleet.settle();
  await awaitLookups(nodes);

  const { schedulers } = fleet;
  const statuses = schedulers.views().map(({ status }) => status);
  const aboutPolicy = examinePolicy(checkPolicy());
  const examine = (node: FleetNode): DoctorResult[] => {
    const { name } = node.host;
    if (!node.snapshot)
      return [...examineAccess(node), ...aboutPolicy.filter(({ status }) => status !== 'ok')];
    return [
      ...examineAccess(node),
      ...examineSystem(node.snapshot),
      ...examineScheduler(name, schedulers.evidenceFor(name), statuses),
      ...examineVerdicts(node, fleet.policy),
      ...aboutPolicy,
    ];
  };
  return foldResults(new Map(nodes.map((node) => [node.host.name, examine(node)])));
}

import pLimit from 'p-limit';
import type { DoctorReport, DoctorResult } from '../../../shared/contract/doctor';
import type { PolicyCheck } from '../../../shared/contract/policy';
import { InputError } from '../../../shared/errors';
import { mapInTurns, until } from '../../base/waiting';
import { listsNode } from '../../config/inventory/host-match';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import { nodesByName } from '../../fleet/nodes-named';
import { type LocalNode, shardQuery } from '../../fleet/shard-query';
import { examineAccess } from './examine-access';
import { examinePolicy } from './examine-policy';
import { examineScheduler } from './examine-scheduler';
import { awaitsLookups, examineSystem } from './examine-system';
import { examineVerdicts } from './examine-verdicts';
import { foldResults } from './fold-results';
import { failed, warning } from './result';

const LOOKUP_PATIENCE_MS = 10_000;
const NODES_AT_ONCE = 64;

function nodesToExamine(fleet: Fleet, hosts: readonly string[] | undefined): FleetNode[] {
  const lookUp = nodesByName(fleet);
  const named = hosts?.flatMap((name) => {
    const found = lookUp(name);
    if (found.length === 0) throw new InputError(`${name} is not in the inventory`);
    return found;
  });
  return named ?? [...fleet.nodes.values()];
}

/** The node's name within an alias is left out, so that "n01-ib" and "n02-ib" fold. */
function examineIdentity({ host, aliases }: FleetNode): DoctorResult[] {
  if (aliases.length === 0) return [];
  const names = aliases.map((alias) =>
    alias.startsWith(host.name) && /^\W/.test(alias.slice(host.name.length))
      ? `NODE${alias.slice(host.name.length)}`
      : alias,
  );
  const message = `the same machine as ${names.join(', ')}; they are watched as one node`;
  return [
    warning('identity', message, 'Keep one name in the inventory, unless they should be different machines.'),
  ];
}

/** sudo is not tried until someone needs it, and names come beside the frames. */
async function awaitLookups(nodes: readonly LocalNode[]): Promise<void> {
  const isAwaited = ({ state, snapshot }: LocalNode): boolean =>
    state === 'live' && snapshot !== null && awaitsLookups(snapshot);
  let awaited = nodes.filter(isAwaited);
  // A node that fails meanwhile says so in its state.
  for (const node of awaited) node.refresh().catch(() => {});
  await until(() => (awaited = awaited.filter(isAwaited)).length === 0, LOOKUP_PATIENCE_MS);
}

export const examineQuery = shardQuery('examine', async (fleet, hosts: string[]) => {
  const nodes = hosts.flatMap((name) => fleet.nodes.get(name) ?? []);
  await awaitLookups(nodes);
  return mapInTurns(nodes, (node) => ({
    name: node.host.name,
    access: examineAccess(node),
    system: node.snapshot && examineSystem(node.snapshot),
    verdicts: examineVerdicts(node, fleet.policy),
  }));
});

export async function examineFleet(
  fleet: Fleet,
  hosts: readonly string[] | undefined,
  checkPolicy: () => Promise<PolicyCheck>,
  examineLimits: (node: FleetNode) => Promise<DoctorResult[]>,
): Promise<Omit<DoctorReport, 'checkedAt'>> {
  await fleet.settle();
  // Only now is it known which names are one machine.
  const nodes = nodesToExamine(fleet, hosts);
  const examined = await fleet.ask(
    examineQuery,
    nodes.map(({ host }) => host.name),
  );
  const byName = new Map(examined.flat().map((results) => [results.name, results]));
  const { schedulers } = fleet;
  const statuses = schedulers.views().map(({ status }) => status);
  const aboutPolicy = examinePolicy(await checkPolicy());
  const aboutLimits = new Map(
    await pLimit(NODES_AT_ONCE).map(nodes, async (node) => [node, await examineLimits(node)] as const),
  );
  const examine = (node: FleetNode): DoctorResult[] => {
    const { name } = node.host;
    const lost = failed(
      'connection',
      node.failure?.message ?? 'still connecting',
      'Check again in a moment.',
    );
    const { access = [lost], system, verdicts = [] } = byName.get(name) ?? {};
    if (!system) return [...access, ...aboutPolicy.filter(({ status }) => status !== 'ok')];
    return [
      ...access,
      ...examineIdentity(node),
      ...system,
      ...(aboutLimits.get(node) ?? []),
      ...examineScheduler(
        name,
        schedulers.evidenceFor(name),
        statuses,
        listsNode(fleet.policy.loginNodes.hosts, node.names),
      ),
      ...verdicts,
      ...aboutPolicy,
    ];
  };
  return foldResults(new Map(nodes.map((node) => [node.host.name, examine(node)])));
}

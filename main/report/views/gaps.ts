import { groupBy } from '../../../shared/group-by';
import { foldHostList } from '../../../shared/hosts/hostlist';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import { ConnectionError } from '../../node/transport/transport';

function gapOn(node: FleetNode): string | null {
  const { state, failure, snapshot } = node;
  if (state === 'live')
    return snapshot?.facts.partlyVisible ? `partly visible: ${snapshot.facts.partlyVisible}` : null;
  const fix = failure instanceof ConnectionError && failure.fix !== null ? `\n${failure.fix}` : '';
  return failure ? `${state}: ${failure.message}${fix}` : state;
}

/** The nodes and schedulers that could not be read in full, with like causes folded into one message. */
export function gapsOf(fleet: Fleet, head: string | undefined): string[] {
  const nodeGaps = [...groupBy(fleet.nodes.values(), gapOn)].flatMap(([gap, nodes]) =>
    gap === null ? [] : [`${foldHostList(nodes.map(({ host }) => host.name))}: ${gap}`],
  );
  const views = fleet.schedulers.views();
  const schedulerGaps = views
    .filter(({ status }) => status.state !== 'complete')
    .map(({ status }) => [status.label, status.state, status.cause].filter(Boolean).join(': '));
  if (head !== undefined && views.every(({ nodes }) => nodes.length === 0))
    schedulerGaps.push(`no scheduler on ${head} gave a list of nodes`);
  return [...nodeGaps, ...schedulerGaps];
}

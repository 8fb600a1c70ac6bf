import type { PausedProcess } from '../../shared/contract/enforcement';
import type { HeldBack } from '../../shared/contract/rogues';
import { plural } from '../../shared/format';
import { foldHostList } from '../../shared/hosts/hostlist';
import type { NodeSummary } from '../../shared/node';

/** What a scan should mention although its table does not show it. */
export function protectionNotes(
  nodes: readonly NodeSummary[],
  heldBack: Record<string, HeldBack>,
  paused: readonly PausedProcess[],
): string[] {
  const loginNodes = nodes.filter((node) => node.suggestedLoginNode).map(({ name }) => name);
  const byPolicy = Object.values(heldBack).filter(({ kind }) => kind === 'policy');
  const cautioned = Object.values(heldBack).filter(({ kind }) => kind === 'caution');
  const stranded = paused.filter(({ verdict }) => verdict !== null && verdict !== 'rogue');
  return [
    loginNodes.length > 0 &&
      `${foldHostList(loginNodes)} may be a login node, as it runs slurmctld too, and is kept out of bulk and automatic reaping\n` +
        'List it under loginNodes or computeNodes in the policy.',
    byPolicy[0] !== undefined &&
      `another policy protects ${plural(byPolicy.length, 'rogue process')} (--explain shows which); for one, ${byPolicy[0].why}`,
    cautioned[0] !== undefined &&
      `bulk and automatic reaping leave ${plural(cautioned.length, 'rogue process')} (--explain shows which); for one: ${cautioned[0].why}`,
    ...stranded.map(
      ({ pid, user, host, verdict, processId }) =>
        `${pid} of ${user} on ${host} is still paused, though it is ${verdict} now\nLet it go on with: reap --resume --id ${processId}`,
    ),
  ].filter((note) => note !== false);
}

import type { Holdings } from '../../../shared/node';
import { isShortLived } from '../../../shared/short-lived';
import { inherited } from '../../node/model/ancestry';
import type { Process } from '../../node/model/snapshot';
import type { JudgedNode } from '../judged-node';
import { holdingsOf } from './holdings';

type Judged = Pick<JudgedNode, 'snapshot' | 'judgements' | 'rogues'>;

/** By rogue, the processes that are too young to be judged and that it answers for. */
function youngByRogue({ snapshot, judgements, rogues }: Judged): Map<Process, Process[]> {
  const young = new Map<Process, Process[]>();
  if (!snapshot || rogues.length === 0) return young;
  const isRogue = (process: Process): boolean => judgements.get(process)?.verdict === 'rogue';
  const rogueAbove = inherited(snapshot.processes, (process) => (isRogue(process) ? process : null));
  const shortLived = new Map(rogues.filter(isShortLived).map((row) => [row.uid, row]));
  judgements.forEach(({ reason }, process) => {
    const rogue = reason === 'too-young' && (rogueAbove(process) ?? shortLived.get(process.uid));
    if (rogue && !young.get(rogue)?.push(process)) young.set(rogue, [process]);
  });
  return young;
}

/** Makes a look-up of what some of a node's rogues hold, together with their young. */
export function rogueHoldingsOn(node: Judged): (rogues: readonly Process[]) => Holdings {
  const young = youngByRogue(node);
  return (rogues) =>
    holdingsOf(young.size === 0 ? rogues : rogues.flatMap((rogue) => [rogue, ...(young.get(rogue) ?? [])]));
}

export function rogueHoldingsOf(node: Judged): Holdings {
  return rogueHoldingsOn(node)(node.rogues);
}

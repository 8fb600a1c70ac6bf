import type { ReapPlan } from '../../../shared/contract/reap';
import type { Fleet } from '../../fleet/fleet';
import type { ReapScope } from './reap-scope';
import { choiceOn, ReapTargets } from './reap-targets';
import { resultOf, type Finding, type Targets } from './selection';

/** What a request would do, going by the frames in hand. It touches no node. */
export function planOf(
  fleet: Fleet,
  targets: Targets,
  scope: ReapScope,
  takesDescendants: boolean,
): ReapPlan {
  const planned: ReapPlan['targets'] = [];
  const skipped: Finding[] = [...targets.refused];
  for (const [node, ids] of targets.idsByNode) {
    if (!node.snapshot) continue;
    const choice = choiceOn(fleet, node, ids);
    const family = new ReapTargets(fleet, node, node.snapshot, choice, scope, takesDescendants);
    for (const { member, view, decision } of family.look()) {
      // A descendant that waits for evidence will have it by the time of the signal, so it is listed.
      const goes = decision.kind === 'act' || (decision.kind === 'wait' && member.descendant);
      if (goes) planned.push({ ...view, descendant: !member.selected });
      else
        skipped.push({
          id: member.id,
          view,
          outcome: 'spared',
          detail: decision.why,
          protection: decision.protection,
        });
    }
    for (const { id, view } of family.members.values()) {
      if (!view) skipped.push({ id, view, outcome: 'already-gone', detail: null });
    }
  }
  return {
    targets: planned,
    skipped: skipped.map((finding) => ({ ...resultOf(finding), protection: finding.protection })),
  };
}

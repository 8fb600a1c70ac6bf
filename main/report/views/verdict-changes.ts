import type { PolicyEdit, VerdictChange } from '../../../shared/contract/policy';
import { plural } from '../../../shared/format';
import { foldHostList } from '../../config/inventory/hostlist';
import type { Policy } from '../../config/policy/policy';
import type { FleetNode } from '../../fleet/fleet';
import { commandOf } from '../../fleet/trees/process-command';
import { ownersIn } from '../../rules/owners';

/** What another policy would change in the verdicts of the last frames; those that become rogue come first. */
export function verdictChanges(
  nodes: Iterable<FleetNode>,
  current: Policy,
  proposed: Policy,
): VerdictChange[] {
  const changes = new Map<string, Omit<VerdictChange, 'hosts'> & { hosts: Set<string> }>();
  for (const node of nodes) {
    if (node.snapshot === null) continue;
    const ownerOf = ownersIn(node.snapshot);
    // Both sides are judged now, so that the passing of time is not put down to the edit.
    const before = node.judgeUnder(current);
    node.judgeUnder(proposed).forEach(({ verdict: to }, process) => {
      const from = before.get(process)?.verdict ?? to;
      if (from === to) return;
      const [user, command] = [ownerOf(process)?.name ?? '', commandOf(process)];
      const key = JSON.stringify([user, command, from, to]);
      const change = changes.get(key) ?? { user, command, from, to, processCount: 0, hosts: new Set() };
      change.processCount++;
      change.hosts.add(node.host.name);
      changes.set(key, change);
    });
  }
  return [...changes.values()]
    .sort((a, b) => Number(b.to === 'rogue') - Number(a.to === 'rogue') || b.processCount - a.processCount)
    .map((change) => ({ ...change, hosts: foldHostList(change.hosts) }));
}

export function cautionFor(edit: PolicyEdit, changes: readonly VerdictChange[]): string | null {
  const newRogues = changes.reduce(
    (sum, { to, processCount }) => sum + (to === 'rogue' ? processCount : 0),
    0,
  );
  if (newRogues > 0) return `This makes ${plural(newRogues, 'process')} rogue.`;
  if (edit.kind === 'exempt-command') {
    return 'Any user can give a process this name. Exempting a user is safer than exempting a command.';
  }
  return edit.kind === 'scheduler' && edit.scheduler !== 'none'
    ? 'Verdicts can change further once the scheduler has been asked.'
    : null;
}

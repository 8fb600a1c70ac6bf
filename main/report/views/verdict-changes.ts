import type { PolicyEdit, VerdictChange } from '../../../shared/contract/policy';
import { plural } from '../../../shared/format';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { mapInTurns } from '../../base/waiting';
import { type PlainPolicy, plainPolicyOf, policyFromPlain } from '../../config/policy/plain-policy';
import type { Policy } from '../../config/policy/policy';
import type { Fleet } from '../../fleet/fleet';
import type { JudgedNode } from '../../fleet/judged-node';
import { shardQuery } from '../../fleet/shard-query';
import { commandOf } from '../../fleet/trees/process-command';
import { ownersIn } from '../../rules/owners';

type Change = Omit<VerdictChange, 'hosts'> & { hosts: Set<string> };

function sumChanges(parts: Iterable<Change>): Change[] {
  const changes = new Map<string, Change>();
  for (const part of parts) {
    const key = JSON.stringify([part.user, part.command, part.from, part.to]);
    const change = changes.get(key) ?? { ...part, processCount: 0, hosts: new Set() };
    change.processCount += part.processCount;
    for (const host of part.hosts) change.hosts.add(host);
    changes.set(key, change);
  }
  return [...changes.values()];
}

function changesOn(node: JudgedNode, current: Policy, proposed: Policy): Change[] {
  if (node.snapshot === null) return [];
  const ownerOf = ownersIn(node.snapshot);
  const hosts = new Set([node.host.name]);
  // Both sides are judged now, so that the passing of time is not put down to the edit.
  const before = node.judgeUnder(current);
  return sumChanges(
    [...(node.judgeUnder(proposed) ?? [])].flatMap(([process, { verdict: to }]) => {
      const from = before?.get(process)?.verdict ?? to;
      if (from === to) return [];
      return [
        {
          user: ownerOf(process)?.name ?? '',
          command: commandOf(process, node.mask),
          from,
          to,
          processCount: 1,
          hosts,
        },
      ];
    }),
  );
}

export const verdictChangesQuery = shardQuery(
  'verdictChanges',
  async ({ nodes }, policies: Record<'current' | 'proposed', PlainPolicy>) => {
    const [current, proposed] = [policyFromPlain(policies.current), policyFromPlain(policies.proposed)];
    return sumChanges(
      (await mapInTurns([...nodes.values()], (node) => changesOn(node, current, proposed))).flat(),
    );
  },
);

/** What another policy would change in the verdicts of the last frames; those that become rogue come first. */
export async function verdictChanges(
  fleet: Fleet,
  current: Policy,
  proposed: Policy,
): Promise<VerdictChange[]> {
  const policies = { current: plainPolicyOf(current), proposed: plainPolicyOf(proposed) };
  return sumChanges((await fleet.askEvery(verdictChangesQuery, policies)).flat())
    .sort((a, b) => Number(b.to === 'rogue') - Number(a.to === 'rogue') || b.processCount - a.processCount)
    .map((change) => ({ ...change, hosts: foldHostList(change.hosts) }));
}

export function cautionFor(edit: PolicyEdit, changes: readonly VerdictChange[]): string | null {
  const newRogues = changes.reduce(
    (sum, { to, processCount }) => sum + (to === 'rogue' ? processCount : 0),
    0,
  );
  if (newRogues > 0) return `This makes ${plural(newRogues, 'process')} rogue.`;
  if (edit.kind === 'exempt-where' && !/\b(?:user|uid|owner)\b/i.test(edit.where))
    return 'Any user can make a process match this. Naming a user in it is safer.';
  if (edit.kind === 'exempt-command') {
    return 'Any user can give a process this name. Exempting a user is safer than exempting a command.';
  }
  return edit.kind === 'scheduler' && edit.scheduler !== 'none'
    ? 'Verdicts can change further once the scheduler has been asked.'
    : null;
}

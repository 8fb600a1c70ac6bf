import { accountFindings, accountSlipsOn, NO_ANSWERS, type Slip } from '../../config/policy/account-slips';
import { commandSlips } from '../../config/policy/command-slips';
import type { PolicyEntry } from '../../config/policy/entries';
import { questionFor } from '../../config/policy/listed-names';
import type { JudgedNode } from '../../fleet/judged-node';
import { shardQuery } from '../../fleet/shard-query';
import { hostSlipsOn, type PolicyFleet } from './hold-automation';

/** What the nodes have shown about one entry. */
export interface Tally {
  /** How many nodes have said that they have no such account or program. */
  denied: number;
  pending: number;
  /** What it looks meant for, and on which nodes. */
  meant: Set<string>;
  hosts: Set<string>;
  isGroup: boolean;
}

export interface Tallies {
  /** How many nodes have a frame. */
  read: number;
  /** In the order of the policy's entries. */
  byEntry: Tally[];
}

export function sumTallies(parts: readonly Tally[]): Tally {
  return {
    denied: parts.reduce((sum, { denied }) => sum + denied, 0),
    pending: parts.reduce((sum, { pending }) => sum + pending, 0),
    meant: new Set(parts.flatMap(({ meant }) => [...meant])),
    hosts: new Set(parts.flatMap(({ hosts }) => [...hosts])),
    isGroup: parts.some(({ isGroup }) => isGroup),
  };
}

function slipsOn(fleet: PolicyFleet, node: JudgedNode): Slip[] {
  const { policy } = fleet;
  const { snapshot, host, judgements } = node;
  const slips: Slip[] = hostSlipsOn(fleet, node).map((slip) => ({ ...slip, meant: host.name }));
  if (snapshot === null) return slips;
  const doubted =
    policy.exempt.commands.length === 0
      ? []
      : [...judgements].filter(([, { reason }]) => reason === 'policy-mistake');
  // Rules compare their users letter for letter, whatever the directory says.
  const unapplied = accountFindings(policy, snapshot.listedNames).certain.filter(({ entry }) =>
    entry.key.startsWith('enforcement.rules.'),
  );
  return [
    ...slips,
    ...accountSlipsOn(policy, snapshot),
    ...unapplied.map((reading) => ({ ...reading, typed: reading.entry.text })),
    ...commandSlips(
      policy,
      snapshot.listedNames ?? NO_ANSWERS,
      doubted.map(([process]) => process),
    ),
  ].filter(({ isPending }: Slip) => !isPending);
}

export function tallyNodes(fleet: PolicyFleet, nodes: Iterable<JudgedNode>): Tallies {
  const { policy } = fleet;
  const all = new Map<PolicyEntry, Tally>(policy.entries.map((entry) => [entry, sumTallies([])]));
  // A bare name need not be in a system folder.
  const programs = policy.entries.flatMap((entry) => {
    const question = entry.kind === 'command' && entry.text.startsWith('/') ? questionFor(entry) : null;
    return question === null ? [] : [{ entry, question }];
  });
  let read = 0;
  for (const node of nodes) {
    for (const slip of slipsOn(fleet, node)) {
      const tally = all.get(slip.entry);
      if (!tally) continue;
      tally.meant.add(slip.meant);
      tally.isGroup ||= slip.isGroup === true;
      tally.hosts.add(node.host.name);
    }
    if (node.snapshot === null) continue;
    read++;
    const { listedNames } = node.snapshot;
    const missing = [
      ...accountFindings(policy, listedNames).unconfirmed.filter(({ entry, typed }) => typed === entry.text),
      ...programs.flatMap(({ entry, question }) => {
        const answer = listedNames?.get(question);
        return answer ? [] : [{ entry, isPending: answer === undefined }];
      }),
    ];
    for (const { entry, isPending } of missing) {
      const tally = all.get(entry);
      if (tally) tally[isPending ? 'pending' : 'denied']++;
    }
  }
  return { read, byEntry: [...all.values()] };
}

export const talliesQuery = shardQuery('policyTallies', (fleet, _: null) =>
  tallyNodes(fleet, fleet.nodes.values()),
);

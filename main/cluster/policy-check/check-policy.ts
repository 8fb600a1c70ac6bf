import type { PolicyCheck, PolicyFinding } from '../../../shared/contract/policy';
import { plural } from '../../../shared/format';
import { foldHostList } from '../../config/inventory/hostlist';
import { quoted } from '../../config/inventory/limits';
import { accountFindings, accountSlipsOn, NO_ANSWERS, type Slip } from '../../config/policy/account-slips';
import { commandSlips } from '../../config/policy/command-slips';
import type { PolicyEntry } from '../../config/policy/entries';
import { questionFor } from '../../config/policy/listed-names';
import type { Policy } from '../../config/policy/policy';
import type { FleetNode } from '../../fleet/fleet';
import { isKnownHost } from '../../fleet/known-hosts';
import { holdsAutomation, hostSlipsOn, type PolicyFleet } from './hold-automation';

interface Circumstances {
  /** The targets may be only some of the nodes that the policy is for. */
  isPartial: boolean;
  /** Wall clock. */
  now: number;
}

/** What the nodes have shown about one entry. */
interface Tally {
  /** How many nodes have said that they have no such account or program. */
  denied: number;
  pending: number;
  slips: Slip[];
  /** The nodes of `slips`. */
  hosts: Set<string>;
}

const MAX_MEANT = 3;

function slipsOn(fleet: PolicyFleet, node: FleetNode): Slip[] {
  const { policy } = fleet;
  const { snapshot, host, judgements } = node;
  const slips: Slip[] = hostSlipsOn(fleet, node).map((slip) => ({ ...slip, meant: host.name }));
  if (snapshot === null) return slips;
  const doubted =
    policy.exempt.commands.length === 0
      ? []
      : [...judgements].filter(([, { reason }]) => reason === 'policy-mistake');
  // Rules compare their users letter for letter, whatever the directory says.
  const unapplied = accountFindings(policy, snapshot.listedNames).certain.filter(
    ({ entry }) => entry.key === 'enforcement.rules.users',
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

function tallies(fleet: PolicyFleet): Map<PolicyEntry, Tally> {
  const { policy } = fleet;
  const all = new Map<PolicyEntry, Tally>(
    policy.entries.map((entry) => [entry, { denied: 0, pending: 0, slips: [], hosts: new Set() }]),
  );
  // A bare name need not be in a system folder.
  const programs = policy.entries.flatMap((entry) => {
    const question = entry.kind === 'command' && entry.text.startsWith('/') ? questionFor(entry) : null;
    return question === null ? [] : [{ entry, question }];
  });
  for (const node of fleet.nodes.values()) {
    for (const slip of slipsOn(fleet, node)) {
      all.get(slip.entry)?.slips.push(slip);
      all.get(slip.entry)?.hosts.add(node.host.name);
    }
    if (node.snapshot === null) continue;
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
  return all;
}

function some(names: Iterable<string>): string {
  const distinct = [...new Set(names)].sort();
  return distinct.slice(0, MAX_MEANT).join(', ') + (distinct.length > MAX_MEANT ? ' and others' : '');
}

function meanwhile(policy: Policy, entry: PolicyEntry): string {
  if (holdsAutomation(policy, entry))
    return ' Until it is mended, what it was meant for gets no automatic action.';
  const spares = !entry.excludes && entry.key !== 'computeNodes' && !entry.key.startsWith('enforcement.');
  return spares ? ' Until it is mended, what it would spare is unknown.' : '';
}

function describeSlips(policy: Policy, entry: PolicyEntry, { slips, hosts }: Tally): string {
  const text = quoted(entry.text);
  const meant = slips.map((slip) => slip.meant);
  const after = meanwhile(policy, entry);
  if (entry.kind === 'host') {
    const folded = foldHostList(hosts);
    const fault = entry.excludes ? 'excludes no node' : 'does not match';
    const shown = folded.length > 100 ? plural(hosts.size, 'node') : folded;
    return `${text} ${entry.excludes ? `${fault}, and looks meant for ${shown}` : `${fault} ${shown}, which it looks meant for`}.${after}`;
  }
  if (entry.kind === 'command') {
    const advice = entry.parts?.length
      ? 'Write several commands as a list, and one command line in quotes.'
      : 'List the command as it is started, or write a /pattern/.';
    return `${text} does not match ${quoted(meant.sort()[0] ?? '')}, which it looks meant for. ${advice}${after}`;
  }
  if (entry.parts) return `${text} is read as one name; put commas between names, and check each.${after}`;
  if (slips.some(({ isGroup }) => isGroup))
    return `${text} is a group, and no user.${entry.key === 'exempt.users' ? ` List it under exempt.groups.${after}` : ''}`;
  return `there is no ${entry.kind} ${text}; did you mean ${some(meant)}?${after}`;
}

/** Which entries of the policy match nothing, or look mistyped, by what the nodes have said so far. */
export function checkPolicy(
  fleet: PolicyFleet,
  { isPartial, now }: Circumstances,
): Omit<PolicyCheck, 'file'> {
  const { policy, nodes } = fleet;
  const read = [...nodes.values()].filter(({ snapshot }) => snapshot !== null).length;
  const ended = new Set(
    policy.reservations
      .filter(({ until }) => until !== null && until + policy.jobEndGraceMs < now)
      .map(({ item }) => item),
  );
  const problems: PolicyFinding[] = [];
  const unchecked: PolicyFinding[] = [];
  for (const [entry, tally] of tallies(fleet)) {
    const { file, line, key, kind, text, hosts = [] } = entry;
    if (key.startsWith('reservations.') && ended.has(entry.item)) continue;
    const finding = (message: string): PolicyFinding => ({
      file,
      line,
      key,
      entry: text,
      message,
      hosts: foldHostList(tally.hosts),
    });
    const name = quoted(text);
    if (tally.slips.length > 0) {
      problems.push(finding(describeSlips(policy, entry, tally)));
    } else if (kind === 'host') {
      if (entry.excludes || hosts.some((host) => isKnownHost(fleet, host))) continue;
      if (isPartial)
        unchecked.push(finding(`${name} is not among the targets; check it with the whole cluster.`));
      else problems.push(finding(`${name} matches no node of the inventory or the scheduler.`));
    } else if (kind === 'command' && /^[^/\s]\S*[*?]|^\/\S*[*?]\S*(?<!\/)$|^\^/.test(text)) {
      problems.push(
        finding(`${name} is compared letter for letter; a pattern goes between slashes, as in /^rsync .*/.`),
      );
    } else if (tally.denied > 0 && tally.denied + tally.pending === read) {
      const what = kind === 'command' ? 'program' : kind;
      const advice = entry.parts?.length ? ' Put commas between names, and check each.' : '';
      problems.push(finding(`no node has the ${what} ${name}.${advice}`));
    } else if (tally.pending === read && questionFor(entry) !== null) {
      unchecked.push(finding(`no node has said whether it knows ${name}.`));
    }
  }
  return { entryCount: policy.entries.length, nodeCount: nodes.size, problems, unchecked };
}

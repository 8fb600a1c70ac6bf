import type { PolicyCheck, PolicyFinding } from '../../../shared/contract/policy';
import { plural } from '../../../shared/format';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { quoted } from '../../../shared/hosts/limits';
import type { PolicyEntry } from '../../config/policy/entries';
import { questionFor } from '../../config/policy/listed-names';
import type { Policy } from '../../config/policy/policy';
import { holdsAutomation, type PolicyFleet } from './hold-automation';
import { sumTallies, type Tallies, type Tally } from './tally-entries';

interface Circumstances {
  /** The targets may be only some of the nodes that the policy is for. */
  isPartial: boolean;
  /** Wall clock. */
  now: number;
}

const MAX_MEANT = 3;

function some(names: Iterable<string>): string {
  const distinct = [...new Set(names)].sort();
  return distinct.slice(0, MAX_MEANT).join(', ') + (distinct.length > MAX_MEANT ? ' and others' : '');
}

function meanwhile(policy: Policy, entry: PolicyEntry): string {
  if (holdsAutomation(policy, entry))
    return ' Until it is mended, what it was meant for gets no automatic action.';
  const spares =
    !entry.excludes &&
    !entry.negated &&
    entry.key !== 'computeNodes' &&
    !entry.key.startsWith('enforcement.');
  return spares ? ' Until it is mended, what it would spare is unknown.' : '';
}

function describeSlips(policy: Policy, entry: PolicyEntry, { meant, hosts, isGroup }: Tally): string {
  const text = quoted(entry.text);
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
    return `${text} does not match ${quoted([...meant].sort()[0] ?? '')}, which it looks meant for. ${advice}${after}`;
  }
  if (entry.parts) return `${text} is read as one name; put commas between names, and check each.${after}`;
  if (isGroup)
    return `${text} is a group, and no user.${entry.key === 'exempt.users' ? ` List it under exempt.groups.${after}` : ''}`;
  return `there is no ${entry.kind} ${text}; did you mean ${some(meant)}?${after}`;
}

/** Which entries of the policy match nothing, or look mistyped, by what the nodes have said so far. */
export function checkPolicy(
  fleet: PolicyFleet,
  tallies: readonly Tallies[],
  { isPartial, now }: Circumstances,
): Omit<PolicyCheck, 'file' | 'nodeCount'> {
  const { policy } = fleet;
  const read = tallies.reduce((sum, part) => sum + part.read, 0);
  const ended = new Set(
    policy.reservations
      .filter(({ until }) => until !== null && until + policy.jobEndGraceMs < now)
      .map(({ item }) => item),
  );
  const problems: PolicyFinding[] = [];
  const unchecked: PolicyFinding[] = [];
  for (const [index, entry] of policy.entries.entries()) {
    const tally = sumTallies(tallies.flatMap(({ byEntry }) => byEntry[index] ?? []));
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
    if (tally.meant.size > 0) {
      problems.push(finding(describeSlips(policy, entry, tally)));
    } else if (kind === 'host') {
      if (entry.excludes || hosts.some((host) => fleet.isKnownHost(host))) continue;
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
  return { entryCount: policy.entries.length, problems, unchecked };
}

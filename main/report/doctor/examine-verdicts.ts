import type { DoctorResult } from '../../../shared/contract/doctor';
import type { Policy } from '../../config/policy/policy';
import type { JudgedNode } from '../../fleet/judged-node';
import type { NodeSnapshot } from '../../node/model/snapshot';
import { Cgroups } from '../../rules/cgroups';
import { ownersIn } from '../../rules/owners';
import { warning } from './result';

const MAX_CGROUPS = 10;

/** The entry that covers a cgroup and its like: its first folder that is no slice, with any id left open. */
function entryFor(path: string): string {
  const [, slices = '', folder = ''] = /^((?:\/[^/]+\.slice(?=\/))*)\/([^/]*)/.exec(path) ?? [];
  const open = folder.replaceAll(/[0-9a-f]{8,}|\d+(?![a-z])/g, '*');
  return `${slices}/${/[a-z]/i.test(open) ? open : folder}`;
}

function examineCgroups({ judgements }: JudgedNode, snapshot: NodeSnapshot, policy: Policy): DoctorResult[] {
  const cgroups = new Cgroups(snapshot, policy);
  const ownerOf = ownersIn(snapshot);
  const entries = new Set<string>();
  for (const [process, { reason }] of judgements) {
    const owner = reason === 'unknown-cgroup' ? ownerOf(process) : null;
    const path = owner && cgroups.unknownPathOf(process, owner);
    if (path) entries.add(entryFor(path));
  }
  return [...entries].slice(0, MAX_CGROUPS).map((entry) => {
    const line = (list: string): string => `\`cgroups: { ${list}: [${JSON.stringify(entry)}] }\``;
    return warning(
      'cgroups',
      `users' processes in ${entry} are unknown: root made that cgroup, and Rackwarden does not know what for`,
      `Add to the policy ${line('services')} to leave them alone, or ${line('users')} to judge them by their owners.`,
    );
  });
}

function examineRole(node: JudgedNode): DoctorResult[] {
  if (!node.suggestedLoginNode) return [];
  return [
    warning(
      'scheduler',
      'it runs both slurmctld and slurmd, so it may be a login node; its rogues are kept out of bulk and automatic reaping',
      'List it in the policy, under `loginNodes.hosts` if users log in there, and else under `computeNodes`.',
    ),
  ];
}

/** What holds verdicts back on a node until the policy settles it. */
export function examineVerdicts(node: JudgedNode, policy: Policy): DoctorResult[] {
  return node.snapshot ? [...examineCgroups(node, node.snapshot, policy), ...examineRole(node)] : [];
}

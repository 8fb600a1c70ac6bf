import { accountFindings, accountSlipsOn } from '../../config/policy/account-slips';
import { mayBeMeantFor, type PolicyEntry } from '../../config/policy/entries';
import { hostSlipsFor, type HostSlip } from '../../config/policy/host-slips';
import type { Policy } from '../../config/policy/policy';
import type { Fleet } from '../../fleet/fleet';
import type { JudgedNode } from '../../fleet/judged-node';

export type PolicyFleet = Pick<Fleet, 'policy' | 'isKnownHost'>;

export function hostSlipsOn(fleet: PolicyFleet, { names, host }: JudgedNode): HostSlip[] {
  return hostSlipsFor(fleet.policy, {
    names,
    groups: host.groups,
    isKnownHost: (name) => fleet.isKnownHost(name),
  });
}

/** A rule that misses what it was meant for leaves it to the later ones, which may be harsher. */
export function holdsAutomation(
  { enforcement: { rules } }: Policy,
  { key, item, excludes, negated }: PolicyEntry,
): boolean {
  if (key === 'enforcement.maintenance') return !excludes;
  if (!key.startsWith('enforcement.rules.')) return false;
  return rules.slice(excludes || negated ? item : item + 1).some(({ action }) => action !== 'notify');
}

/** Why a mistake in the policy rules out automatic action on a node or, given one, on a user there. Else null. */
export function policyHoldOn(fleet: PolicyFleet, node: JudgedNode, user?: string): string | null {
  const { policy } = fleet;
  const { snapshot, host } = node;
  const slip = hostSlipsOn(fleet, node).find(({ entry }) => holdsAutomation(policy, entry));
  if (slip) return mayBeMeantFor(slip.entry, host.name);
  if (user === undefined || snapshot === null) return null;
  const readings = [
    ...accountFindings(policy, snapshot.listedNames).certain,
    ...accountSlipsOn(policy, snapshot),
  ];
  const reading = readings.find(({ entry, meant }) => meant === user && holdsAutomation(policy, entry));
  return reading ? mayBeMeantFor(reading.entry, user) : null;
}

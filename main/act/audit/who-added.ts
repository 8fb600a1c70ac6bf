import type { Allowance } from '../../../shared/contract/policy';
import type { AuditEntry } from '../../../shared/contract/reap';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { parsePolicy } from '../../config/policy/load-policy';
import type { Policy } from '../../config/policy/policy';
import { changesBetween, protectionsOf } from '../../config/policy/protections';

const DEFAULTS = protectionsOf(parsePolicy('', 'policy.yaml'));

/** Finds the entry that added the one thing which a policy has beyond the defaults. `entries` has the newest first. */
export function whoAdded(alone: Policy, entries: readonly AuditEntry[]): Allowance['added'] {
  const [own] = changesBetween(DEFAULTS, protectionsOf(alone));
  if (!own) return null;
  const [node] = alone.loginNodes.hosts;
  const found = entries.find(
    ({ action, detail, host }) =>
      action === own.action &&
      detail?.startsWith(`${own.what} (`) &&
      (node === undefined || expandHostList(host ?? '').includes(node)),
  );
  return found ? { by: found.operator, at: found.at } : null;
}

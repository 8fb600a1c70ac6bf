import type { PolicyEntries } from '../../../shared/contract/policy';
import { InputError } from '../../../shared/errors';
import { whoAdded } from '../../act/audit/who-added';
import { enforcerOf } from '../../act/enforce/enforcer';
import type { ClusterContext } from '../../cluster/context';
import { isDuccProperties } from '../../config/policy/ducc-properties';
import { readPolicyText } from '../../config/policy/load-policy';
import { writtenEntriesOf } from '../../config/policy/written-entries';
import { matchesOf } from '../../report/views/allowance-matches';

const MOST_AUDIT_ENTRIES = 10_000;

/** The policy file as it is now, with who added each entry and what it covers. */
export async function policyEntries(context: ClusterContext): Promise<PolicyEntries> {
  const file = context.cluster.policyFile;
  const locked = (cause: string): PolicyEntries => ({ file, locked: cause, allowances: [], rules: [] });
  let written: ReturnType<typeof writtenEntriesOf>;
  try {
    const text = (await readPolicyText(file)) ?? '';
    if (isDuccProperties(text, file)) return locked("It is DUCC's own file, which Rackwarden does not edit");
    written = writtenEntriesOf(text, file);
  } catch (error) {
    if (error instanceof InputError) return locked(error.message);
    throw error;
  }
  const { auditReader } = enforcerOf(context).actions;
  const [matches, entries] = await Promise.all([
    matchesOf(
      context.fleet,
      written.allowances.map(({ alone }) => alone),
    ),
    // A log that cannot be read has a notice of its own.
    auditReader.query({ event: 'protection', text: file, limit: MOST_AUDIT_ENTRIES }).then(
      (page) => page.entries,
      () => [],
    ),
  ]);
  const allowances = written.allowances.map(({ alone, ...allowance }, index) => ({
    ...allowance,
    added: whoAdded(alone, entries),
    matches: matches[index] ?? { processCount: 0, hosts: '' },
  }));
  return { file, locked: null, allowances, rules: written.rules };
}

import { InputError } from '../../../shared/errors';
import { formatCount } from '../../../shared/format';
import { expandPattern } from '../../../shared/hosts/host-pattern';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { entriesOf, type PolicyEntry } from './entries';
import { explainIssue } from './explain-issue';
import type { PolicyDocument } from './policy-document';
import { policySchema, type PolicySettings } from './schema';

const HOST_LIST_KEYS = new Set(['hosts', 'computeNodes', 'maintenance']);
const MAX_HOST_MENTIONS = 200_000;

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A key whose entries were all commented out is as good as absent. Deeper down, that could widen a rule. */
function withoutEmptyKeys(value: unknown, levels: number): unknown {
  if (levels === 0 || !isMapping(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutEmptyKeys(item, levels - 1)]));
}

/** Each host list is bounded by itself, but a small file can hold thousands of them. */
function checkHostLists(document: PolicyDocument, root: unknown): void {
  let mentions = 0;
  const count = (term: string): string[] => {
    const names = expandPattern(term);
    mentions += names.length;
    if (mentions <= MAX_HOST_MENTIONS) return names;
    throw new InputError(
      `the host lists name more than the limit of ${formatCount(MAX_HOST_MENTIONS)} hosts in all`,
    );
  };
  const walk = (value: unknown, path: PropertyKey[], isHostList: boolean): void => {
    if (Array.isArray(value)) value.forEach((item, index) => walk(item, [...path, index], isHostList));
    else if (isMapping(value)) {
      for (const [key, item] of Object.entries(value)) walk(item, [...path, key], HOST_LIST_KEYS.has(key));
    } else if (isHostList && typeof value === 'string') {
      try {
        expandHostList(value.replaceAll(';', ','), count);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw InputError.inFile(document.file, document.locate(path).line, error.message);
      }
    }
  };
  walk(root, [], false);
}

/** Throws an `InputError` for the first fault in the file. */
export function readSettings(document: PolicyDocument): PolicySettings & { entries: PolicyEntry[] } {
  const value = withoutEmptyKeys(document.toValue() ?? {}, 2);
  checkHostLists(document, value);
  const result = policySchema.safeParse(value);
  if (result.success) return { ...result.data, entries: entriesOf(document, value) };

  // A misspelt key is also a missing one, and the spelling is what needs mending.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!issue) throw result.error;
  const { path, cause } = explainIssue(issue, document.locate(issue.path).isPresent);
  throw InputError.inFile(document.file, document.locate(path).line, cause);
}

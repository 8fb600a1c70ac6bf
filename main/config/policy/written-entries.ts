import {
  type Allowance,
  POLICY_LISTS,
  type PolicyEntries,
  type PolicyItem,
  type WrittenRule,
} from '../../../shared/contract/policy';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { itemsOf } from './edit-policy';
import { parsePolicy } from './load-policy';
import type { Policy } from './policy';
import { PolicyDocument } from './policy-document';
import { namesIn } from './values';

export interface WrittenAllowance extends Omit<Allowance, 'added' | 'matches'> {
  /** A policy that has this entry alone. */
  alone: Policy;
}

function policyWith({ list }: PolicyItem, value: unknown, file: string): Policy {
  const document = list.split('.').reduceRight<unknown>((inner, key) => ({ [key]: inner }), [value]);
  return parsePolicy(JSON.stringify(document), file);
}

function allowancesOf(item: PolicyItem, value: unknown, line: number, file: string): WrittenAllowance[] {
  const common = { item, line, hosts: null, from: null, until: null };
  if (item.list === 'exempt.users' || item.list === 'exempt.groups') {
    const names = namesIn(String(value));
    return names.map((name) => ({
      ...common,
      ...(names.length > 1 && { name }),
      subject: name,
      alone: policyWith(item, name, file),
    }));
  }
  const alone = policyWith(item, value, file);
  const [first] = alone.reservations;
  if (first) {
    const subject = alone.reservations.map(({ user }) => user).join(', ');
    return [
      {
        ...common,
        alone,
        subject,
        hosts: first.hosts && foldHostList(first.hosts),
        from: first.from,
        until: first.until,
      },
    ];
  }
  const { command = value, children } = value as { command?: unknown; children?: unknown };
  const withChildren = children !== undefined && alone.exempt.commands[0]?.children;
  return [{ ...common, alone, subject: `${String(command)}${withChildren ? ', with its children' : ''}` }];
}

/** What a YAML policy's lists hold, item by item. Throws an `InputError` for a fault in the file. */
export function writtenEntriesOf(
  text: string,
  file: string,
): { allowances: WrittenAllowance[]; rules: PolicyEntries['rules'] } {
  const { rules } = parsePolicy(text, file).enforcement;
  const document = new PolicyDocument(text, file);
  const root = document.toValue();
  const items = POLICY_LISTS.flatMap((list) =>
    itemsOf(root, list).map((value, index) => ({
      item: { list, index, was: JSON.stringify(value) },
      value,
      line: document.locate([...list.split('.'), index]).line,
    })),
  );
  const isRule = ({ item }: { item: PolicyItem }): boolean => item.list === 'enforcement.rules';
  return {
    allowances: items
      .filter((each) => !isRule(each))
      .flatMap(({ item, value, line }) => allowancesOf(item, value, line, file)),
    rules: items.filter(isRule).map(({ item, value, line }) => ({
      item,
      line,
      name: rules[item.index]?.name ?? '',
      rule: value as WrittenRule,
    })),
  };
}

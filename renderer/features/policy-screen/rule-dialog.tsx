import { type ReactElement, useState } from 'react';
import type { PolicyEntries, WrittenRule } from '../../../shared/contract/policy';
import { Segmented, TextField } from '../../ui/fields';
import { PolicyEditDialog } from '../policy/policy-edit-dialog';

/** By their keys in the file. */
const CONDITIONS = {
  reasons: { label: 'Reasons', placeholder: 'Any, or such as job-ended' },
  hosts: { label: 'Nodes', placeholder: 'Any, or such as n[01-64]' },
  users: { label: 'Users', placeholder: 'Any' },
  olderThan: { label: 'Older than', placeholder: 'Such as 30m' },
  cpuPercent: { label: 'CPU at least', placeholder: 'Such as 50; 100 is a core' },
  memory: { label: 'Memory at least', placeholder: 'Such as 8GiB' },
  gpu: { label: 'Holds a GPU', placeholder: 'Either, or yes or no' },
};

export const RULE_ACTION_NAMES = { notify: 'Notify', warn: 'Warn, then reap', reap: 'Reap' };
const ACTIONS = Object.entries(RULE_ACTION_NAMES).map(([value, label]) => ({ value, label }));

const textOf = (value: WrittenRule[string] | undefined): string => [value ?? []].flat().join(', ');

export const actionOf = (rule: WrittenRule): string => textOf(rule.action).trim().toLowerCase();

export function describeConditions(rule: WrittenRule): string {
  const parts = Object.entries(CONDITIONS).flatMap(([key, { label }]) =>
    key in rule ? [`${label}: ${textOf(rule[key])}`] : [],
  );
  return parts.join('; ') || 'Every rogue';
}

/** Without `listed` it adds one, which comes last. */
export function RuleDialog({ listed }: { listed?: PolicyEntries['rules'][number] }): ReactElement {
  const written = listed?.rule ?? { action: 'notify' };
  // What is not typed in stays as it is written.
  const [typed, setTyped] = useState<Record<string, string>>({});
  const shown = { ...written, ...typed };
  const given = Object.entries(shown).filter(([, value]) => textOf(value).trim() !== '');
  const rule = Object.fromEntries(given.toSorted(([a], [b]) => Number(b === 'name') - Number(a === 'name')));
  const field = (key: string): { value: string; onChange: (text: string) => void } => ({
    value: textOf(shown[key]),
    onChange: (text) => setTyped({ ...typed, [key]: text }),
  });
  return (
    <PolicyEditDialog
      title={listed ? `Edit ${listed.name}` : 'Add a rule'}
      edit={{ kind: 'rule', item: listed?.item, rule }}
    >
      <Segmented label="Action" options={ACTIONS} {...field('action')} value={actionOf(shown)} />
      <div className="field-grid">
        <TextField label="Name" placeholder="For the audit log" data-autofocus {...field('name')} />
        {Object.entries(CONDITIONS).map(([key, look]) => (
          <TextField key={key} {...look} {...field(key)} />
        ))}
        {actionOf(shown) === 'warn' && (
          <TextField label="Deadline" placeholder="15m" {...field('deadline')} />
        )}
      </div>
    </PolicyEditDialog>
  );
}

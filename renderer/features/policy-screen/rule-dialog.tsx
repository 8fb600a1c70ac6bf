import { type ReactElement, useState } from 'react';
import type { PolicyEntries, WrittenRule } from '../../../shared/contract/policy';
import { Checkbox, Segmented, TextField } from '../../ui/fields';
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
  for: { label: 'Has matched for', placeholder: 'Such as 30m' },
};

/** By their keys under `limit`. */
const CAPS = {
  cpuPercent: { label: 'Limit CPU to', placeholder: 'Such as 100, one core' },
  memory: { label: 'Limit memory to', placeholder: 'Such as 4GiB' },
  for: { label: 'Limit for', placeholder: 'Such as 1h' },
};

const ACTION_NAMES = { notify: 'Notify', limit: 'Limit', warn: 'Warn, then reap', reap: 'Reap' };
const ACTIONS = Object.entries(ACTION_NAMES).map(([value, label]) => ({ value, label }));

type Value = WrittenRule[string] | undefined;

const textOf = (value: Value): string =>
  [value ?? []]
    .flat()
    .flatMap((item) => (typeof item === 'object' ? Object.values(item) : [item]))
    .join(', ');

const actionOf = (rule: WrittenRule): string => textOf(rule.action).trim().toLowerCase();
const isSilent = (rule: WrittenRule): boolean => /^(?:true|yes|on)$/i.test(textOf(rule.silent));

function capsOf({ limit }: WrittenRule): Record<string, string | number> {
  return typeof limit === 'object' && !Array.isArray(limit) ? limit : {};
}

function withoutBlanks<Given extends Value>(values: Record<string, Given>): Record<string, Given> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => textOf(value).trim() !== ''));
}

export function describeAction(rule: WrittenRule): string {
  const { cpuPercent, memory } = capsOf(rule);
  const caps = [cpuPercent && `${String(cpuPercent).replace('%', '')}%`, memory].filter(Boolean).join(', ');
  const name = ACTION_NAMES[actionOf(rule) as 'reap'];
  return `${name}${caps && ` to ${caps}`}${isSilent(rule) ? ' silently' : ''}`;
}

export function describeConditions(rule: WrittenRule): string {
  const parts = Object.entries(CONDITIONS).flatMap(([key, { label }]) =>
    key in rule ? [`${label}: ${textOf(rule[key])}`] : [],
  );
  return [textOf(rule.where), ...parts].filter(Boolean).join('; ') || 'Every rogue';
}

/** Without `listed` it adds one, which comes last. */
export function RuleDialog({ listed }: { listed?: PolicyEntries['rules'][number] }): ReactElement {
  // What is not typed in stays as it is written.
  const [shown, setShown] = useState<WrittenRule>(listed?.rule ?? { name: '', where: '', action: 'notify' });
  const action = actionOf(shown);
  const caps = capsOf(shown);
  const rule = withoutBlanks({
    name: '',
    ...shown,
    // A field that is out of sight must not stand in the way.
    limit: action === 'limit' ? withoutBlanks(caps) : '',
    ...(action === 'warn' && { silent: '' }),
  });
  const set = (key: string, value: WrittenRule[string]): void => setShown({ ...shown, [key]: value });
  const field = (key: string): { value: string; onChange: (text: string) => void } => ({
    value: textOf(shown[key]),
    onChange: (text) => set(key, text),
  });
  return (
    <PolicyEditDialog
      title={listed ? `Edit ${listed.name}` : 'Add a rule'}
      edit={{ kind: 'rule', item: listed?.item, rule }}
    >
      <Segmented label="Action" options={ACTIONS} {...field('action')} value={action} />
      <TextField
        label="Where"
        placeholder="Every rogue, or a search such as origin:editor age>8h, flag:outside-job-limits or flag:idle-gpus"
        spellCheck={false}
        data-autofocus
        {...field('where')}
      />
      <div className="field-grid">
        <TextField label="Name" placeholder="For the audit log" {...field('name')} />
        {Object.entries(CONDITIONS).map(([key, look]) => (
          <TextField key={key} {...look} {...field(key)} />
        ))}
        {action === 'warn' && <TextField label="Deadline" placeholder="15m" {...field('deadline')} />}
        {action === 'limit' &&
          Object.entries(CAPS).map(([key, look]) => (
            <TextField
              key={key}
              {...look}
              value={textOf(caps[key])}
              onChange={(text) => set('limit', { ...caps, [key]: text })}
            />
          ))}
      </div>
      {action !== 'warn' && (
        <Checkbox checked={isSilent(shown)} onChange={(silent) => set('silent', silent || '')}>
          Silently: the owner gets no message
        </Checkbox>
      )}
    </PolicyEditDialog>
  );
}

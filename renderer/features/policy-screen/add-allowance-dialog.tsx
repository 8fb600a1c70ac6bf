import { type ReactElement, useState } from 'react';
import type { PolicyEdit } from '../../../shared/contract/policy';
import { Checkbox, Segmented, TextField } from '../../ui/fields';
import { PolicyEditDialog } from '../policy/policy-edit-dialog';

const KINDS = [
  { value: 'reserve', label: 'Reservation', field: 'User' },
  { value: 'exempt-user', label: 'Exempt user', field: 'User' },
  { value: 'exempt-group', label: 'Exempt group', field: 'Group' },
  { value: 'exempt-command', label: 'Exempt command', field: 'Program, or /pattern/' },
  { value: 'exempt-where', label: 'Exempt search', field: 'Search, such as user:backup origin:cron' },
  { value: 'login-nodes', label: 'Login nodes', field: 'Nodes' },
] as const;

interface Typed {
  kind: (typeof KINDS)[number]['value'];
  subject: string;
  hosts: string;
  until: string;
  children: boolean;
}

function editOf({ kind, children, ...typed }: Typed): PolicyEdit | null {
  const [subject, hosts] = [typed.subject.trim(), typed.hosts.trim()];
  if (subject === '') return null;
  if (kind === 'exempt-user') return { kind, user: subject };
  if (kind === 'exempt-group') return { kind, group: subject };
  if (kind === 'exempt-command') return { kind, command: subject, ...(children && { children }) };
  if (kind === 'exempt-where') return { kind, where: subject };
  if (kind === 'login-nodes') return { kind, hosts: [subject], login: true };
  return {
    kind,
    user: subject,
    hosts: hosts ? [hosts] : null,
    until: typed.until ? new Date(typed.until).getTime() : null,
  };
}

export function AddAllowanceDialog(): ReactElement {
  const [typed, setTyped] = useState<Typed>({
    kind: 'reserve',
    subject: '',
    hosts: '',
    until: '',
    children: false,
  });
  const [note, setNote] = useState('');
  const change = (part: Partial<Typed>): void => setTyped({ ...typed, ...part });
  return (
    <PolicyEditDialog title="Add to the policy" edit={editOf(typed)} note={note}>
      <Segmented label="Kind" value={typed.kind} options={KINDS} onChange={(kind) => change({ kind })} />
      <div className="field-grid">
        <TextField
          label={KINDS.find(({ value }) => value === typed.kind)?.field ?? ''}
          data-autofocus
          value={typed.subject}
          onChange={(subject) => change({ subject })}
        />
        {typed.kind === 'reserve' && (
          <>
            <TextField
              label="Nodes"
              placeholder="All, or such as n[01-04]"
              value={typed.hosts}
              onChange={(hosts) => change({ hosts })}
            />
            <TextField
              label="Until"
              type="datetime-local"
              hint="Empty is for good"
              value={typed.until}
              onChange={(until) => change({ until })}
            />
          </>
        )}
        <TextField
          label="Note"
          placeholder="Optional; kept as a comment"
          maxLength={200}
          value={note}
          onChange={setNote}
        />
      </div>
      {typed.kind === 'exempt-command' && (
        <Checkbox checked={typed.children} onChange={(children) => change({ children })}>
          And all that it starts
        </Checkbox>
      )}
    </PolicyEditDialog>
  );
}

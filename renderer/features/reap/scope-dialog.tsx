import { type ReactElement, useState } from 'react';
import { closeDialog } from '../../state/dialog';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { TextField } from '../../ui/fields';
import { openReapDialog } from './reap-dialog';

const CONDITIONS = [
  { key: 'user', label: 'User', placeholder: 'Any user' },
  { key: 'job', label: 'Job', placeholder: 'Any job, or none' },
  { key: 'hosts', label: 'Nodes', placeholder: 'All nodes, or such as n[01-16]' },
  { key: 'where', label: 'Search', placeholder: 'Anything, or such as cpu>50 python' },
] as const;

type Scope = Partial<Record<(typeof CONDITIONS)[number]['key'], string>>;

export function ScopeDialog({ where }: { where: string }): ReactElement {
  const [scope, setScope] = useState<Scope>({ where });
  function review(): void {
    const given = Object.entries(scope).map(([key, text]) => [key, text.trim() || undefined] as const);
    openReapDialog({ selection: { kind: 'rogues', ...Object.fromEntries(given) } });
  }
  return (
    <Dialog
      title="Reap by user, job, nodes or search"
      onClose={closeDialog}
      onSubmit={review}
      footer={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" variant="primary">
            List what would go
          </Button>
        </>
      }
    >
      <p className="muted">
        Takes the rogues that meet every condition and are not snoozed. You see the list before anything is
        signalled.
      </p>
      {CONDITIONS.map(({ key, ...field }) => (
        <TextField
          key={key}
          {...field}
          data-autofocus
          value={scope[key] ?? ''}
          onChange={(text) => setScope({ ...scope, [key]: text })}
        />
      ))}
    </Dialog>
  );
}

import { type ReactElement, useState } from 'react';
import { plural } from '../../../shared/format';
import type { Prompt, UnknownHostKey } from '../../../shared/prompt';
import { sendOrWarn } from '../../client/send';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { TextField } from '../../ui/fields';
import { EmptyState, Failure } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';

interface AskProps<Kind> {
  prompt: Extract<Prompt, { kind: Kind }>;
  answer: (values: string[] | null) => void;
}

function SecretDialog({ prompt: { title, fields, isRepeat }, answer }: AskProps<'secret'>): ReactElement {
  const [values, setValues] = useState(() => fields.map(() => ''));
  return (
    <Dialog
      title="Sign in"
      onClose={() => answer(null)}
      onSubmit={() => answer(values)}
      footer={
        <>
          <Button onClick={() => answer(null)}>Cancel</Button>
          <Button type="submit" variant="primary">
            Continue
          </Button>
        </>
      }
    >
      <p>{title}</p>
      <Failure
        message={isRepeat ? 'That was refused. Try again; many wrong tries can lock the account.' : null}
      />
      {fields.map(({ label, echo }, index) => (
        <TextField
          key={index}
          label={label}
          type={echo ? 'text' : 'password'}
          autoComplete="off"
          data-autofocus
          value={values[index] ?? ''}
          onChange={(value) => setValues(values.with(index, value))}
        />
      ))}
      <p className="muted small">The answer is kept in memory only.</p>
    </Dialog>
  );
}

const KEY_COLUMNS: Column<UnknownHostKey>[] = [
  { id: 'host', header: 'Host', width: 160, grow: 1, value: ({ host }) => host },
  { id: 'keyType', header: 'Type', width: 160, value: ({ keyType }) => keyType },
  {
    id: 'fingerprint',
    header: 'Fingerprint',
    width: 400,
    value: ({ fingerprint }) => fingerprint,
    cell: ({ fingerprint }) => <code>{fingerprint}</code>,
  },
];

const keyId = ({ host, fingerprint }: UnknownHostKey): string => `${host} ${fingerprint}`;

function HostKeysDialog({ prompt: { keys }, answer }: AskProps<'host-keys'>): ReactElement {
  const [marked, setMarked] = useState<ReadonlySet<string>>(() => new Set(keys.map(keyId)));
  // Trust goes by fingerprint, and nodes cloned from one image share theirs: refusing it once refuses it for all.
  const refused = new Set(
    keys.filter((key) => !marked.has(keyId(key))).map(({ fingerprint }) => fingerprint),
  );
  const trusted = keys
    .map(({ fingerprint }) => fingerprint)
    .filter((fingerprint) => !refused.has(fingerprint));
  return (
    <Dialog
      title="Unknown host keys"
      wide
      onClose={() => answer(null)}
      footer={
        <>
          <Button onClick={() => answer(null)}>Trust none</Button>
          <Button variant="primary" disabled={trusted.length === 0} onClick={() => answer(trusted)}>
            Trust {plural(trusted.length, 'key')}
          </Button>
        </>
      }
    >
      <p>
        These hosts are not in your known_hosts file. Compare each fingerprint with the node’s own (
        <code>ssh-keygen -lf /etc/ssh/ssh_host_*_key.pub</code>), and unmark any that you cannot vouch for.
      </p>
      <DataTable
        label="Host keys"
        rows={keys}
        columns={KEY_COLUMNS}
        rowId={keyId}
        defaultSort={{ column: 'host', descending: false }}
        marks={{ ids: marked, onChange: setMarked }}
        maxRows={12}
        toolbar={<h2>{plural(keys.length, 'host')}</h2>}
        empty={<EmptyState title="No keys are waiting">Close this dialog.</EmptyState>}
      />
    </Dialog>
  );
}

export function PromptDialog({ prompt }: { prompt: Prompt }): ReactElement {
  const answer = (values: string[] | null): void =>
    void sendOrWarn('session.answer', { id: prompt.id, values });
  return prompt.kind === 'secret' ? (
    <SecretDialog prompt={prompt} answer={answer} />
  ) : (
    <HostKeysDialog prompt={prompt} answer={answer} />
  );
}

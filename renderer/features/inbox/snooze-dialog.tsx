import { type ReactElement, useState } from 'react';
import { printable } from '../../../shared/format';
import { failureOf, send } from '../../client/send';
import { Checkbox, Segmented, TextField } from '../../ui/fields';
import { FormDialog } from '../../ui/form-dialog';
import { ONE_DAY, PERIODS } from '../../ui/periods';
import { type InboxRow, isFold } from './inbox-rows';

export function SnoozeDialog({ row }: { row: InboxRow }): ReactElement {
  const { user, command } = row.group;
  const [seconds, setSeconds] = useState(ONE_DAY);
  const [everywhere, setEverywhere] = useState(isFold(row));
  const [note, setNote] = useState('');
  const hosts = everywhere ? null : [row.tree.host];
  return (
    <FormDialog
      title="Snooze"
      submitLabel="Snooze"
      ready
      submit={() =>
        send('rogues.snooze', { user, command, hosts, seconds, note, ids: row.tree.ids }).then(failureOf)
      }
    >
      <p>
        <code>{printable(command)}</code> of {user} on {everywhere ? 'any node' : row.tree.host}
        {row.cluster && ` of ${row.cluster}`} stays rogue, but leaves the inbox, notifications, bulk and
        automatic reaping. So does whatever its tree runs next.
      </p>
      <Segmented label="For how long" value={seconds} options={PERIODS} onChange={setSeconds} />
      {!isFold(row) && (
        <Checkbox checked={everywhere} onChange={setEverywhere}>
          On every node
        </Checkbox>
      )}
      <TextField
        label="Note"
        placeholder="Optional; for the others on your team"
        maxLength={1000}
        data-autofocus
        value={note}
        onChange={setNote}
      />
    </FormDialog>
  );
}

import { type ReactElement, useState } from 'react';
import type { HistoryLimits } from '../../../shared/contract/history';
import { send } from '../../client/send';
import { TextField } from '../../ui/fields';
import { FormDialog } from '../../ui/form-dialog';

const MIB = 2 ** 20;

export function LimitsDialog({ limits }: { limits: HistoryLimits }): ReactElement {
  const [days, setDays] = useState(String(limits.retentionDays));
  const [mebibytes, setMebibytes] = useState(String(Math.round(limits.maxBytes / MIB)));
  async function save(): Promise<string | null> {
    const reply = await send('history.configure', {
      retentionDays: Number(days),
      maxBytes: Number(mebibytes) * MIB,
    });
    return reply.ok ? null : reply.message;
  }
  return (
    <FormDialog title="History limits" submitLabel="Save" ready submit={save}>
      <TextField
        label="Days to keep"
        type="number"
        min={1}
        required
        data-autofocus
        value={days}
        onChange={setDays}
      />
      <TextField
        label="Largest size in MiB"
        type="number"
        min={1}
        required
        value={mebibytes}
        onChange={setMebibytes}
      />
      <p className="muted">
        This cluster’s oldest history is deleted to meet both limits. The audit log is never touched.
      </p>
    </FormDialog>
  );
}

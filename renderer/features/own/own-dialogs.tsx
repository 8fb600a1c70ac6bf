import { type ReactElement, useState } from 'react';
import type { OwnRogue } from '../../../shared/contract/own';
import { formatDateTime, plural } from '../../../shared/format';
import { placeOf } from '../../../shared/in-cluster';
import { failureOf, send } from '../../client/send';
import { showToast } from '../../state/toasts';
import { CommandLine } from '../../ui/detail-pane';
import { Checkbox, Segmented, TextField } from '../../ui/fields';
import { FormDialog } from '../../ui/form-dialog';
import { ONE_DAY, PERIODS } from '../../ui/periods';

export function EndDialog({ rogue }: { rogue: OwnRogue }): ReactElement {
  const { id, cluster, args, processCount } = rogue;
  async function end(): Promise<string | null> {
    const reply = await send('own.end', { id, cluster });
    if (!reply.ok) return reply.message;
    const { ended, left } = reply.value;
    if (left > 0)
      return `${plural(left, 'process')} could not be ended from here. Log in to ${rogue.host} to see to it.`;
    showToast('ok', `Ended ${plural(ended, 'process')}.`);
    return null;
  }
  return (
    <FormDialog title="End it now?" submitLabel={`End ${plural(processCount, 'process')}`} ready submit={end}>
      <CommandLine args={args} />
      <p>
        It is told to stop on {placeOf(rogue)}, and killed if it does not. Work that it has not saved is lost.
      </p>
    </FormDialog>
  );
}

export function AskForTimeDialog({ rogue }: { rogue: OwnRogue }): ReactElement {
  const { id, cluster, args, deadline, hostCount } = rogue;
  const [seconds, setSeconds] = useState(ONE_DAY);
  const [everywhere, setEverywhere] = useState(hostCount > 1);
  const [reason, setReason] = useState('');
  return (
    <FormDialog
      title="Ask for more time"
      submitLabel="Ask"
      ready={reason.trim() !== ''}
      submit={() => send('own.askForTime', { id, cluster, seconds, reason, everywhere }).then(failureOf)}
    >
      <CommandLine args={args} />
      <Segmented label="For how long" value={seconds} options={PERIODS} onChange={setSeconds} />
      {hostCount > 1 && (
        <Checkbox checked={everywhere} onChange={setEverywhere}>
          On all {hostCount} nodes where you run it
        </Checkbox>
      )}
      <TextField label="Reason" maxLength={500} data-autofocus value={reason} onChange={setReason} />
      <p className="muted">
        Until an operator agrees,{' '}
        {deadline === null ? 'it may still be ended' : `the deadline of ${formatDateTime(deadline)} stands`}.
      </p>
    </FormDialog>
  );
}

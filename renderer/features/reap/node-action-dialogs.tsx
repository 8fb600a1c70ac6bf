import { type ReactElement, useState } from 'react';
import type { NodeActionResult } from '../../../shared/contract/reap';
import type { Reply } from '../../../shared/contract/route';
import { plural } from '../../../shared/format';
import { failureOf, send } from '../../client/send';
import { showToast } from '../../state/toasts';
import { CommandLine } from '../../ui/detail-pane';
import { TextField } from '../../ui/fields';
import { FormDialog } from '../../ui/form-dialog';

/** Null, and a word of success, only if the scheduler took every node. */
function failuresOf(reply: Reply<NodeActionResult[]>, done: string): string | null {
  if (!reply.ok) return reply.message;
  const failures = reply.value.flatMap(({ host, error }) => (error === null ? [] : [`${host}: ${error}`]));
  if (failures.length > 0) return failures.join('\n');
  showToast('ok', `${done} ${plural(reply.value.length, 'node')}.`);
  return null;
}

interface ReasonDialogProps {
  title: string;
  verb: string;
  effect: string;
  hosts: string[];
  suggestedReason?: string;
  submit: (reason: string) => Promise<string | null>;
}

function ReasonDialog({
  title,
  verb,
  effect,
  hosts,
  suggestedReason = '',
  submit,
}: ReasonDialogProps): ReactElement {
  const [reason, setReason] = useState(suggestedReason);
  return (
    <FormDialog
      title={title}
      submitLabel={`${verb} ${plural(hosts.length, 'node')}`}
      ready={reason.trim() !== ''}
      submit={() => submit(reason.trim())}
    >
      <p>{effect}</p>
      <CommandLine args={hosts.join(' ')} />
      <TextField label="Reason" maxLength={1000} data-autofocus value={reason} onChange={setReason} />
    </FormDialog>
  );
}

export function DrainDialog(props: { hosts: string[]; suggestedReason?: string }): ReactElement {
  return (
    <ReasonDialog
      {...props}
      title="Drain"
      verb="Drain"
      effect="The scheduler starts no new job on these nodes. Running jobs carry on."
      submit={async (reason) =>
        failuresOf(await send('nodes.drain', { hosts: props.hosts, reason }), 'Drained')
      }
    />
  );
}

export function ResumeDialog({ hosts }: { hosts: string[] }): ReactElement {
  return (
    <FormDialog
      title="Resume scheduling"
      submitLabel={`Resume ${plural(hosts.length, 'node')}`}
      ready
      submit={async () => failuresOf(await send('nodes.resume', { hosts }), 'Resumed')}
    >
      <p>The scheduler may start jobs on these nodes again.</p>
      <CommandLine args={hosts.join(' ')} />
    </FormDialog>
  );
}

export function MaintenanceDialog({ hosts }: { hosts: string[] }): ReactElement {
  return (
    <ReasonDialog
      hosts={hosts}
      title="Start maintenance"
      verb="Set aside"
      effect="These nodes get no automatic action until you end it under Enforcement. They are still watched, and you can still reap by hand."
      submit={(reason) => send('enforcement.startMaintenance', { hosts, reason }).then(failureOf)}
    />
  );
}

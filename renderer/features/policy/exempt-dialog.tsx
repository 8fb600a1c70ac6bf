import { type ReactElement, useState } from 'react';
import type { PolicyEdit } from '../../../shared/contract/policy';
import type { ProcessDetail } from '../../../shared/contract/processes';
import { printable } from '../../../shared/format';
import { splitQualified } from '../../../shared/in-cluster';
import { call } from '../../client/bridge';
import { useNavigation } from '../../state/address-bar';
import { openDialog } from '../../state/dialog';
import { showCluster } from '../../state/navigation';
import { showToast } from '../../state/toasts';
import { Select, TextField } from '../../ui/fields';
import { PERIODS } from '../../ui/periods';
import { undoReapsOf } from '../reap/quick-reaps';
import { PolicyEditDialog } from './policy-edit-dialog';

interface Choice {
  label: string;
  edit: PolicyEdit;
}

/** The narrowest first, since it is the default. */
function choicesFor(
  { process: { user, host, reason }, executable, groups }: ProcessDetail,
  now: number,
): Choice[] {
  const choices: Choice[] = PERIODS.map(({ value, label }) => ({
    label: `Reserve ${host} for ${user}, for ${label}`,
    edit: { kind: 'reserve', user, hosts: [host], until: now + 1000 * value },
  }));
  choices.push({ label: `Exempt the user ${user}, everywhere`, edit: { kind: 'exempt-user', user } });
  if (executable)
    choices.push(
      {
        label: `Exempt the program ${executable}, for everyone`,
        edit: { kind: 'exempt-command', command: executable },
      },
      {
        label: `Exempt the program ${executable} and all that it starts, for everyone`,
        edit: { kind: 'exempt-command', command: executable, children: true },
      },
    );
  for (const group of groups)
    choices.push({ label: `Exempt the group ${group}, everywhere`, edit: { kind: 'exempt-group', group } });
  if (reason === 'container')
    choices.push({
      label: 'Exempt every container whose starter is not known',
      edit: { kind: 'containers', verdict: 'exempt' },
    });
  return choices;
}

function ExemptDialog({ choices }: { choices: Choice[] }): ReactElement | undefined {
  const [chosen, setChosen] = useState(0);
  const [note, setNote] = useState('');
  const choice = choices[chosen];
  return (
    choice && (
      <PolicyEditDialog title="Exempt" edit={choice.edit} note={note}>
        <Select
          label="What to allow"
          value={chosen}
          options={choices.map(({ label }, value) => ({ value, label: printable(label) }))}
          onChange={setChosen}
        />
        <TextField
          label="Note"
          placeholder="Optional; kept as a comment in the policy file"
          maxLength={200}
          value={note}
          onChange={setNote}
        />
      </PolicyEditDialog>
    )
  );
}

export async function openExemptDialog(processId: string): Promise<void> {
  undoReapsOf([processId]);
  // A policy is one cluster's.
  const { cluster, id } = splitQualified(processId);
  if (cluster !== undefined) showCluster(cluster, useNavigation.getState().place.screen);
  const reply = await call('processes.detail', { id });
  if (reply.ok && reply.value) openDialog(<ExemptDialog choices={choicesFor(reply.value, Date.now())} />);
  else showToast('warning', reply.ok ? 'That process has ended.' : reply.message);
}

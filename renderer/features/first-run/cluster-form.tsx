import { type ReactElement, useState } from 'react';
import type { FilePurpose } from '../../../shared/contract/desktop';
import type { ClusterSpec } from '../../../shared/contract/session';
import { call } from '../../client/bridge';
import { useSend } from '../../client/send';
import { Button } from '../../ui/button';
import { Segmented, TextField } from '../../ui/fields';
import { Failure } from '../../ui/states';

type Source = 'inventory' | 'hosts' | 'scheduler';

const SOURCES = [
  { value: 'inventory', label: 'Inventory file' },
  { value: 'hosts', label: 'Type hosts' },
  { value: 'scheduler', label: 'Ask a head node' },
] as const;

interface FileFieldProps {
  label: string;
  purpose: FilePurpose;
  placeholder: string;
  hint?: string;
  value: string;
  onChange: (value: string) => void;
}

function FileField({ purpose, ...field }: FileFieldProps): ReactElement {
  async function browse(): Promise<void> {
    const reply = await call('desktop.chooseFile', { purpose });
    if (reply.ok && reply.value !== null) field.onChange(reply.value);
  }
  return (
    <TextField
      {...field}
      action={
        <Button aria-label={`Browse for ${purpose}`} onClick={() => void browse()}>
          Browse…
        </Button>
      }
    />
  );
}

function targetsOf(source: Source, text: string): ClusterSpec['targets'] {
  if (source === 'inventory') return { kind: source, file: text };
  return source === 'hosts' ? { kind: source, list: text } : { kind: source, head: text };
}

interface ClusterForm {
  fields: ReactElement;
  submitButton: ReactElement;
  submit: () => Promise<boolean>;
}

/** In parts, since the first screen and the switcher's dialog lay them out differently. */
export function useClusterForm(): ClusterForm {
  const [source, setSource] = useState<Source>('inventory');
  const [values, setValues] = useState({
    inventory: '',
    hosts: '',
    scheduler: '',
    policy: '',
    sshConfig: '',
    name: '',
  });
  const open = useSend('session.open');
  const bind = (key: keyof typeof values): Pick<FileFieldProps, 'value' | 'onChange'> => ({
    value: values[key],
    onChange: (value) => setValues((others) => ({ ...others, [key]: value })),
  });
  const given = (key: keyof typeof values): string | undefined => values[key].trim() || undefined;

  return {
    async submit() {
      const reply = await open.send({
        targets: targetsOf(source, values[source].trim()),
        policyFile: given('policy'),
        sshConfig: given('sshConfig'),
        name: given('name'),
      });
      return reply.ok;
    },
    submitButton: (
      <Button type="submit" variant="primary" disabled={open.pending || given(source) === undefined}>
        {open.pending ? 'Connecting…' : 'Connect'}
      </Button>
    ),
    fields: (
      <>
        <Segmented label="Where the nodes are listed" value={source} options={SOURCES} onChange={setSource} />
        {source === 'inventory' && (
          <FileField
            label="Inventory"
            purpose="inventory"
            placeholder="/etc/slurm/slurm.conf"
            hint="A host list, Ansible inventory, slurm.conf, genders, Hadoop workers or CSV, as it is."
            {...bind('inventory')}
          />
        )}
        {source === 'hosts' && (
          <TextField
            label="Hosts"
            placeholder="n[01-16], admin@login1:2222"
            hint="Names and ranges, separated by commas or spaces."
            {...bind('hosts')}
          />
        )}
        {source === 'scheduler' && (
          <TextField
            label="Head node"
            placeholder="admin@head1"
            hint="Every node that its scheduler lists is watched."
            {...bind('scheduler')}
          />
        )}
        <FileField
          label="Policy"
          purpose="policy"
          placeholder="Optional; the scheduler is found by itself"
          {...bind('policy')}
        />
        <FileField
          label="SSH configuration"
          purpose="ssh-config"
          placeholder="Optional; ~/.ssh/config"
          {...bind('sshConfig')}
        />
        <TextField
          label="Name"
          placeholder="Optional; shown in the cluster switcher"
          maxLength={100}
          {...bind('name')}
        />
        <Failure message={open.error} />
      </>
    ),
  };
}

import { type ReactElement, useState } from 'react';
import type { FilePurpose } from '../../../shared/contract/desktop';
import type { ClusterSpec } from '../../../shared/contract/session';
import { call } from '../../client/bridge';
import { useSend } from '../../client/send';
import { Button } from '../../ui/button';
import { Segmented, TextField } from '../../ui/fields';
import { Failure } from '../../ui/states';

type Source = 'inventory' | 'hosts' | 'scheduler' | 'service';

const SOURCES = [
  { value: 'inventory', label: 'Inventory file' },
  { value: 'hosts', label: 'Type hosts' },
  { value: 'scheduler', label: 'Ask a head node' },
  { value: 'service', label: 'Attach to a service' },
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

function targetsOf(source: Exclude<Source, 'service'>, text: string): ClusterSpec['targets'] {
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
    service: '',
    remoteHome: '',
    policy: '',
    sshConfig: '',
    name: '',
  });
  const open = useSend('session.open');
  const attach = useSend('desktop.attach');
  const { pending, error } = source === 'service' ? attach : open;
  const bind = (key: keyof typeof values): Pick<FileFieldProps, 'value' | 'onChange'> => ({
    value: values[key],
    onChange: (value) => setValues((others) => ({ ...others, [key]: value })),
  });
  const given = (key: keyof typeof values): string | undefined => values[key].trim() || undefined;

  return {
    async submit() {
      if (source === 'service') {
        const service = {
          host: values.service.trim(),
          remoteHome: given('remoteHome'),
          cluster: given('name'),
        };
        return (await attach.send({ ...service, sshConfig: given('sshConfig') })).ok;
      }
      const reply = await open.send({
        targets: targetsOf(source, values[source].trim()),
        policyFile: given('policy'),
        sshConfig: given('sshConfig'),
        name: given('name'),
      });
      return reply.ok;
    },
    submitButton: (
      <Button type="submit" variant="primary" disabled={pending || given(source) === undefined}>
        {pending ? 'Connecting…' : 'Connect'}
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
        {source === 'service' ? (
          <>
            <TextField
              label="Service host"
              placeholder="admin@head1"
              hint="Where rackwarden serve runs. You share its policy, snoozes, history and audit log."
              {...bind('service')}
            />
            <TextField
              label="Its data folder"
              placeholder="Optional; the usual ones are searched"
              {...bind('remoteHome')}
            />
          </>
        ) : (
          <FileField
            label="Policy"
            purpose="policy"
            placeholder="Optional; the scheduler is found by itself"
            {...bind('policy')}
          />
        )}
        <FileField
          label="SSH configuration"
          purpose="ssh-config"
          placeholder="Optional; ~/.ssh/config"
          {...bind('sshConfig')}
        />
        <TextField
          label="Name"
          placeholder={
            source === 'service'
              ? 'Optional; which cluster, if the host serves several'
              : 'Optional; shown in the cluster switcher'
          }
          maxLength={100}
          {...bind('name')}
        />
        <Failure message={error} />
      </>
    ),
  };
}

import { type ReactElement, useState } from 'react';
import type { PolicyEdit, Starter } from '../../../shared/contract/policy';
import { Segmented, TextField } from '../../ui/fields';
import { PolicyEditDialog } from '../policy/policy-edit-dialog';

const STARTERS: { value: Starter; label: string }[] = [
  { value: 'compute', label: 'Compute cluster' },
  { value: 'login', label: 'Login nodes' },
  { value: 'gpu-lab', label: 'GPU lab' },
];

function editOf(starter: Starter, hosts: string): PolicyEdit | null {
  if (starter !== 'login') return { kind: 'starter', starter };
  return hosts === '' ? null : { kind: 'starter', starter, hosts };
}

export function StarterDialog(): ReactElement {
  const [starter, setStarter] = useState<Starter>('compute');
  const [hosts, setHosts] = useState('');
  return (
    <PolicyEditDialog title="Add a starter policy" edit={editOf(starter, hosts.trim())}>
      <Segmented label="Starter" value={starter} options={STARTERS} onChange={setStarter} />
      <p className="muted">
        All that your policy has stays, and its rules come first. Starters can be combined.
      </p>
      {starter === 'login' && (
        <TextField
          label="Your login nodes"
          placeholder="Such as login[1-2]"
          value={hosts}
          onChange={setHosts}
        />
      )}
    </PolicyEditDialog>
  );
}

import { type ReactElement, useState } from 'react';
import { Segmented } from '../../ui/fields';
import { PolicyEditDialog } from './policy-edit-dialog';

const ROLES = [
  { value: 'login', label: 'A login node' },
  { value: 'compute', label: 'A compute node' },
] as const;

export function LoginNodeDialog({ host }: { host: string }): ReactElement {
  const [role, setRole] = useState<'login' | 'compute'>('login');
  return (
    <PolicyEditDialog
      title={`What is ${host}?`}
      edit={{ kind: 'login-nodes', hosts: [host], login: role === 'login' }}
    >
      <Segmented label="Role" value={role} options={ROLES} onChange={setRole} />
      <p className="muted">
        {role === 'login'
          ? 'Users need no job here. They are flagged only for staying over the policy’s limits.'
          : 'Users need a job here, and its rogues join bulk and automatic reaping.'}
      </p>
    </PolicyEditDialog>
  );
}

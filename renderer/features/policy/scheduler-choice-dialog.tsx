import { type ReactElement, useState } from 'react';
import { Segmented } from '../../ui/fields';
import { PolicyEditDialog } from './policy-edit-dialog';

const CHOICES = [
  { value: 'none', label: 'No scheduler' },
  { value: 'slurm', label: 'Slurm' },
  { value: 'yarn', label: 'YARN' },
  { value: 'pbs', label: 'PBS' },
  { value: 'htcondor', label: 'HTCondor' },
  { value: 'gridengine', label: 'Grid Engine' },
  { value: 'ducc', label: 'DUCC' },
] as const;

export function SchedulerChoiceDialog(): ReactElement {
  const [scheduler, setScheduler] = useState<(typeof CHOICES)[number]['value']>('none');
  return (
    <PolicyEditDialog title="Who may be on these nodes?" edit={{ kind: 'scheduler', scheduler }}>
      <Segmented label="Scheduler" value={scheduler} options={CHOICES} onChange={setScheduler} />
      <p className="muted">
        {scheduler === 'none'
          ? 'The policy’s reservations are the only allocations. Every other user’s process is rogue.'
          : 'Its jobs decide. Until it answers, users’ processes stay unknown, and the doctor says what is missing.'}
      </p>
    </PolicyEditDialog>
  );
}

import { Pause } from 'lucide-react';
import type { ReactElement } from 'react';
import { plural, printable } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { Callout } from '../../ui/states';
import { ResumeButton } from '../reap/resume-button';

/** A paused process that stops being rogue leaves the inbox, but stays stopped. */
export function StillPaused(): ReactElement | null {
  const paused = useQuery('enforcement.status', {}).data?.paused ?? [];
  const stranded = paused.filter(({ verdict }) => verdict !== null && verdict !== 'rogue');
  if (stranded.length === 0) return null;
  const users = [...new Set(stranded.map(({ user }) => user))].join(', ');
  return (
    <Callout icon={Pause} action={<ResumeButton ids={stranded.map(({ processId }) => processId)} />}>
      Still paused, though no longer rogue: {plural(stranded.length, 'process')} of {printable(users)}.
    </Callout>
  );
}

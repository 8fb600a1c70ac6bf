import type { ReactElement } from 'react';
import { useReadOnly } from '../../client/use-session';
import { Button } from '../../ui/button';
import { openReapDialog } from './reap-dialog';

export function ResumeButton({ ids }: { ids: string[] }): ReactElement {
  return (
    <Button
      small
      disabled={useReadOnly()}
      onClick={() => openReapDialog({ selection: { kind: 'ids', ids }, manner: 'resume' })}
    >
      Resume…
    </Button>
  );
}

import type { ReactElement } from 'react';
import { printable } from '../../../shared/format';
import { useCommands } from '../../state/commands';
import { undoAllReaps, useQuickReaps } from './quick-reaps';
import { ReapProgress, useShownInPlace } from './reap-control';

export function ReapTray(): ReactElement[] {
  const reaps = [...useQuickReaps().values()];
  const inPlace = useShownInPlace();
  useCommands(
    'Reap',
    [
      {
        id: 'reap.undo',
        title: 'Undo the reap',
        keys: ['Escape', 'u', 'Mod+z'],
        urgent: true,
        run: undoAllReaps,
      },
    ],
    reaps.some(({ phase }) => phase === 'counting'),
  );
  return reaps
    .filter(({ target }) => !inPlace.includes(target.id))
    .map((reap) => (
      <div key={reap.target.id} className="row">
        <span className="truncate grow">{printable(reap.target.label)}</span>
        <ReapProgress reap={reap} />
      </div>
    ));
}

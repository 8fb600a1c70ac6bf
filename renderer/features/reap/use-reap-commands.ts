import { useCommands } from '../../state/commands';
import type { MenuItem } from '../../ui/menu';
import type { Manner } from './manner';
import type { Obstacle } from './obstacle';
import { unlessObstructed } from './reap-control';
import { mannerCommands } from './reap-dialog';

export interface Reapable {
  obstacle: Obstacle | null;
  reap: () => void;
  review: (manner: Manner) => void;
}

/** Gives a table's marked rows, or else its selected one, their keys. Returns the same as menu items. */
export function useReapCommands(target: Reapable | null): MenuItem[] {
  const attempt = (act: (reapable: Reapable) => void): void => {
    if (target) unlessObstructed(target.obstacle, () => act(target));
  };
  const manners = mannerCommands((manner) => attempt(({ review }) => review(manner)));
  useCommands(
    'Reap',
    [
      { id: 'reap', title: 'Reap', keys: ['F9'], keyOnly: true, run: () => attempt(({ reap }) => reap()) },
      ...manners,
    ],
    target !== null,
  );
  return manners;
}

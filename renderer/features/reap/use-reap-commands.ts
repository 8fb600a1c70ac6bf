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

function mannersOf(target: Reapable | null): ReturnType<typeof mannerCommands> {
  return mannerCommands((manner) => target && unlessObstructed(target.obstacle, () => target.review(manner)));
}

/** Gives a table's marked rows, or else its selected one, their keys. Returns the menu of the selected one alone. */
export function useReapCommands(marked: Reapable | null, selected: Reapable | null): MenuItem[] {
  const target = marked ?? selected;
  const reap = (): void => (target ? unlessObstructed(target.obstacle, target.reap) : undefined);
  useCommands(
    'Reap',
    [{ id: 'reap', title: 'Reap', keys: ['F9'], keyOnly: true, run: reap }, ...mannersOf(target)],
    target !== null,
  );
  return mannersOf(selected).map((item) => (marked ? { ...item, keys: undefined } : item));
}

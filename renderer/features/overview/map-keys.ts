import type { RefObject } from 'react';
import { useCommands } from '../../state/commands';

type Move = (cells: HTMLElement[], current: HTMLElement) => HTMLElement | undefined;

const along =
  (by: number): Move =>
  (cells, current) =>
    cells[cells.indexOf(current) + by];

/** Groups wrap, so the cell above or below is found by where it is drawn. */
const across =
  (direction: 1 | -1): Move =>
  (cells, current) => {
    const from = current.getBoundingClientRect();
    const beyond = cells.flatMap((cell) => {
      const { x, y } = cell.getBoundingClientRect();
      const ahead = (y - from.y) * direction;
      return ahead > 1 ? { cell, distance: ahead + 2 * Math.abs(x - from.x) } : [];
    });
    return beyond.sort((a, b) => a.distance - b.distance)[0]?.cell;
  };

const nextWithRogues: Move = (cells, current) => {
  const after = cells.indexOf(current) + 1;
  return [...cells.slice(after), ...cells.slice(0, after)].find((cell) => cell.dataset.rogues === 'true');
};

const MOVES: [title: string, keys: string[], move: Move][] = [
  ['Next node', ['l', 'ArrowRight'], along(1)],
  ['Previous node', ['h', 'ArrowLeft'], along(-1)],
  ['Node below', ['j', 'ArrowDown'], across(1)],
  ['Node above', ['k', 'ArrowUp'], across(-1)],
  ['Next node with rogues', ['n'], nextWithRogues],
];

export function useMapKeys(map: RefObject<HTMLElement | null>): void {
  function go(move: Move): void {
    const cells = [...(map.current?.querySelectorAll('button') ?? [])];
    const focused = cells.find((cell) => cell === document.activeElement);
    const start = focused ?? cells.find(({ tabIndex }) => tabIndex === 0);
    if (start === undefined) return;
    // The first key only enters the map, unless it seeks something that is elsewhere.
    const stays = !focused && (move !== nextWithRogues || start.dataset.rogues === 'true');
    (stays ? start : move(cells, start))?.focus();
  }
  useCommands(
    'Fleet map',
    MOVES.map(([title, keys, move]) => ({
      id: `map.${title}`,
      title,
      keys,
      keyOnly: true,
      run: () => go(move),
    })),
  );
}

import { type RefObject, useEffect, useRef } from 'react';
import { create } from 'zustand';

/** One list feeds the keyboard, the `?` help, the command palette and the native menu. */
export interface Command {
  id: string;
  title: string;
  /** As `KeyboardEvent.key` spells them, with `Space`, `Mod+k` for Ctrl or ⌘, and `g r` for a sequence. */
  keys?: readonly string[];
  /** Listed in the help, but pointless in the palette: moving by one row, say. */
  keyOnly?: boolean;
  /** Takes its keys from every other command. */
  urgent?: boolean;
  run: () => void;
}

interface Group {
  name: string;
  commands: RefObject<readonly Command[]>;
}

const useGroups = create<readonly Group[]>(() => []);

/** Offers commands while the component is shown. Where ids or keys clash, the latest to be offered wins. */
export function useCommands(name: string, commands: readonly Command[], enabled = true): void {
  const latest = useRef(commands);
  useEffect(() => {
    latest.current = commands;
  });
  useEffect(() => {
    if (!enabled) return undefined;
    const group = { name, commands: latest };
    useGroups.setState((groups) => [group, ...groups], true);
    return () => useGroups.setState((groups) => groups.filter((other) => other !== group), true);
  }, [name, enabled]);
}

export function availableCommands(): (Command & { group: string })[] {
  const all = useGroups
    .getState()
    .flatMap(({ name, commands }) => commands.current.map((command) => ({ ...command, group: name })));
  return all.filter(({ id }, index) => all.findIndex((command) => command.id === id) === index);
}

export function runCommand(id: string): void {
  availableCommands()
    .find((command) => command.id === id)
    ?.run();
}

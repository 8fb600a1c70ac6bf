import { availableCommands, type Command } from '../state/commands';

const LAST = ['Table', 'Go to', 'Cluster', 'General'];

/** The commands on offer by group, with those of the current screen first. */
export function commandGroups(keep: (command: Command) => boolean): [string, Command[]][] {
  const groups = new Map<string, Command[]>();
  for (const command of availableCommands().filter(keep))
    groups.set(command.group, [...(groups.get(command.group) ?? []), command]);
  return [...groups].toSorted(([a], [b]) => LAST.indexOf(a) - LAST.indexOf(b));
}

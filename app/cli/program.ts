import { Command } from 'commander';
import { version } from '../../package.json';
import { registerInventory } from './commands/inventory';

/** A command's file imports the engine only when it runs, so that the others start at once. */
export function createProgram(): Command {
  const program = new Command('rackwarden')
    .description('Finds the processes that run outside the scheduler on shared nodes, and reaps them.')
    .version(version)
    .showHelpAfterError('Add --help for usage and examples.')
    .exitOverride();
  registerInventory(program);
  return program;
}

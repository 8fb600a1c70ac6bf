import { Option, type Command } from 'commander';

export interface FormatOptions {
  json?: true;
  csv?: true;
}

export function addFormatOptions(command: Command): Command {
  return command.option('--json', 'print JSON').addOption(new Option('--csv', 'print CSV').conflicts('json'));
}

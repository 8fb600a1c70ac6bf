import { Argument, type Command } from 'commander';
import { COMPLETION_SCRIPTS } from '../completion-scripts';
import { examples } from '../help';
import { print } from '../output';

export function registerCompletion(program: Command): void {
  program
    .command('completion')
    .description('print a script that completes commands and options')
    .addArgument(new Argument('<shell>').choices(Object.keys(COMPLETION_SCRIPTS)))
    .addHelpText(
      'after',
      examples(
        [
          'completion bash > ~/.rackwarden.bash',
          'For bash or zsh: then source the file from ~/.bashrc or ~/.zshrc',
        ],
        ['completion fish > ~/.config/fish/completions/rackwarden.fish', 'For fish'],
      ),
    )
    .action((shell: keyof typeof COMPLETION_SCRIPTS) => print(COMPLETION_SCRIPTS[shell](program.commands)));
}

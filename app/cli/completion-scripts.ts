import type { Command, Option } from 'commander';

/** Each is made from the program's own definition, so it cannot fall behind it. */
type Script = (commands: readonly Command[]) => string[];

function optionsOf(command: Command): Option[] {
  return command.createHelp().visibleOptions(command);
}

function flagsOf({ short, long }: Option): string[] {
  return [short, long].filter((flag) => flag !== undefined);
}

function takesFile(option: Option): boolean {
  return option.flags.endsWith('<file>');
}

/** The words that a command's argument can be; undefined for a file, and empty where it has none. */
function wordsOf(command: Command): readonly string[] | undefined {
  const [argument] = command.registeredArguments;
  return argument ? argument.argChoices : [];
}

function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

const bash: Script = (commands) => {
  const offer = (words: readonly string[]): string => `words=${quote(words.join(' '))}`;
  const files = 'compopt -o default; return';
  const valueCases = (command: Command): string[] =>
    optionsOf(command)
      .filter((option) => option.required)
      .map((option) => {
        const pattern = flagsOf(option).map((flag) => `${command.name()},${flag},*`);
        return `    ${pattern.join('|')}) ${takesFile(option) ? files : offer(option.argChoices ?? [])} ;;`;
      });
  const otherCases = (command: Command): string[] => {
    const words = wordsOf(command);
    const flags = offer(optionsOf(command).flatMap(flagsOf));
    return [
      `    ${command.name()},*,-*) ${flags} ;;`,
      `    ${command.name()},*) ${words ? (words.length > 0 ? offer(words) : flags) : files} ;;`,
    ];
  };
  return [
    '_rackwarden() {',
    '  local words= command=',
    '  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}',
    '  case $command,$3,$2 in',
    `    ,*) ${offer([...commands.map((command) => command.name()), '--help', '--version'])} ;;`,
    ...commands.flatMap((command) => [...valueCases(command), ...otherCases(command)]),
    '  esac',
    '  COMPREPLY=($(compgen -W "$words" -- "$2"))',
    '}',
    'complete -F _rackwarden rackwarden',
  ];
};

const zsh: Script = (commands) => {
  const among = (words: readonly string[] | undefined): string => (words ? `(${words.join(' ')})` : '_files');
  const specsOf = (option: Option): string[] => {
    const value = option.required
      ? `:value:${among(takesFile(option) ? undefined : (option.argChoices ?? []))}`
      : '';
    const description = option.description.replace(/[[\]:]/g, String.raw`\$&`);
    return flagsOf(option).map((flag) => quote(`*${flag}[${description}]${value}`));
  };
  const caseOf = (command: Command): string => {
    const argument =
      command.registeredArguments.length > 0 ? [quote(`1:argument:${among(wordsOf(command))}`)] : [];
    return `    ${command.name()}) _arguments ${[...optionsOf(command).flatMap(specsOf), ...argument].join(' ')} ;;`;
  };
  return [
    '_rackwarden() {',
    `  local -a subcommands=(${commands.map((command) => quote(`${command.name()}:${command.description()}`)).join(' ')})`,
    '  if ((CURRENT == 2)); then _describe command subcommands; return; fi',
    '  shift words; ((CURRENT--))',
    '  case $words[1] in',
    ...commands.map(caseOf),
    '  esac',
    '}',
    'compdef _rackwarden rackwarden',
  ];
};

const fish: Script = (commands) => {
  const among = (words: readonly string[] | undefined): string =>
    words ? `-a ${quote(words.join(' '))}` : '-F';
  const linesOf = (command: Command): string[] => {
    const start = `complete -c rackwarden -n '__fish_seen_subcommand_from ${command.name()}'`;
    const optionLines = optionsOf(command).map((option) => {
      const flags = flagsOf(option).map((flag) =>
        flag.replace(/^--?/, (dashes) => (dashes === '-' ? '-s ' : '-l ')),
      );
      const value = option.required
        ? ` -r ${takesFile(option) ? '-F' : `-f ${among(option.argChoices ?? [])}`}`
        : '';
      return `${start} ${flags.join(' ')} -d ${quote(option.description)}${value}`;
    });
    return [
      `complete -c rackwarden -n __fish_use_subcommand -a ${command.name()} -d ${quote(command.description())}`,
      `${start} ${among(wordsOf(command))}`,
      ...optionLines,
    ];
  };
  return ['complete -c rackwarden -f', ...commands.flatMap(linesOf)];
};

export const COMPLETION_SCRIPTS = { bash, zsh, fish };

import { posix } from 'node:path';
import { withoutSystemFolder } from '../config/policy/listed-names';
import type { ExemptCommand, Policy } from '../config/policy/policy';
import type { Process } from '../node/model/snapshot';

export interface CommandMatch {
  /** Follows "The policy exempts". */
  phrase: string;
  children: ExemptCommand['children'];
}

interface Matcher {
  exact: Map<string, CommandMatch>;
  /** Matching is the costliest step in judging, so a process is matched again only if its arguments change. */
  last: WeakMap<Process, { args: string; match: CommandMatch | null }>;
}

const matchers = new WeakMap<readonly ExemptCommand[], Matcher>();

/** Of several entries for one process, the one that spares the most. */
function widest(matches: (CommandMatch | undefined)[]): CommandMatch | null {
  const having = (children: boolean | null): CommandMatch | undefined =>
    matches.find((match) => match?.children === children);
  return having(true) ?? having(null) ?? having(false) ?? null;
}

function matcherOf(commands: readonly ExemptCommand[]): Matcher {
  const known = matchers.get(commands);
  if (known) return known;
  const matcher: Matcher = { exact: new Map(), last: new WeakMap() };
  for (const { exact, children } of commands) {
    for (const text of exact) {
      const [key, match] = [withoutSystemFolder(text), { phrase: `the command ${text}`, children }];
      matcher.exact.set(key, widest([matcher.exact.get(key), match]) ?? match);
    }
  }
  matchers.set(commands, matcher);
  return matcher;
}

/** The kernel starts a script as `INTERPRETER [OPTION] SCRIPT`, and names the process after the script. */
function scriptOf({ name, args }: Process): string | undefined {
  return args
    ?.split(' ', 3)
    .slice(1)
    .find((word) => posix.basename(word).slice(0, 15) === name);
}

/** The entry of `exempt.commands` that a process matches. */
export function exemptCommandOf(
  { exempt: { commands }, ducc }: Policy,
  process: Process,
): CommandMatch | null {
  const { executable, args } = process;
  if (args === null || commands.length === 0) return null;
  const { exact, last } = matcherOf(commands);
  const earlier = last.get(process);
  if (earlier?.args === args) return earlier.match;

  // DUCC's agent compares the first word that `ps` prints, so its lists hold such entries as "sshd:".
  const names = [executable, args, scriptOf(process), ducc ? args.split(' ', 1)[0] : null];
  const match = widest([
    ...names.map((name) => (name ? exact.get(withoutSystemFolder(name)) : undefined)),
    ...commands.map(({ pattern, children }) =>
      pattern?.test(args) ? { phrase: `commands that match /${pattern.pattern()}/`, children } : undefined,
    ),
  ]);
  last.set(process, { args, match });
  return match;
}

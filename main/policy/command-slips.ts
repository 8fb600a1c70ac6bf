import { posix } from 'node:path';
import type { Process } from '../model/snapshot';
import type { Slip } from './account-slips';
import type { PolicyEntry } from './entries';
import { questionFor, withoutSystemFolder, type ListedNames } from './listed-names';
import { namesLike, wildcardIn } from './near-miss';
import type { Policy } from './policy';
import { commandsIn } from './values';

type Command = Pick<Process, 'executable' | 'args'>;
type Test = (executable: string, args: string, isMissing: boolean) => boolean;

const INTERPRETER = /^(?:(?:ba|da|k|z|t?c)?sh|python[\d.]*|perl|ruby|node|Rscript|julia)$/;
const tests = new WeakMap<PolicyEntry, Test>();

/** The executable, and the script if that is an interpreter. */
function programsOf(executable: string, args: string): string[] {
  if (!INTERPRETER.test(posix.basename(executable))) return [executable];
  const script = args.split(' ', 8).find((word, index) => index > 0 && !word.startsWith('-'));
  // A distribution's scripts are started directly, and then match by the name that the kernel gives them.
  return script === undefined || /^(?:\/usr)?\/s?bin\//.test(script) ? [executable] : [executable, script];
}

/** One program may be named with its folder on one side only. Two different folders are two programs. */
function mayBeOne(listed: string, started: string): boolean {
  const bothWhole = listed.startsWith('/') && started.startsWith('/');
  return bothWhole
    ? withoutSystemFolder(posix.normalize(listed)) === withoutSystemFolder(posix.normalize(started))
    : posix.basename(listed) === posix.basename(started);
}

function testFor({ text, parts = [] }: PolicyEntry): Test {
  if (commandsIn(text).pattern !== null) return () => false;
  const squeezed = (line: string): string =>
    withoutSystemFolder(line).replaceAll(/["']/g, '').replaceAll(/\s+/g, ' ').trim();
  const lines = new Set([text, ...parts].map(squeezed));
  const programs = [text, ...parts].filter((part) => !/\s/.test(part));
  const wildcard = wildcardIn(text);
  const isLike = wildcard || /\s/.test(text) ? null : namesLike(withoutSystemFolder(text));
  return (executable, args, isMissing) =>
    lines.has(squeezed(args)) ||
    (wildcard?.(args) ?? false) ||
    programsOf(executable, args).some(
      (started) =>
        programs.some((listed) => mayBeOne(listed, started)) ||
        (wildcard?.(started) ?? false) ||
        (isMissing && (isLike?.(withoutSystemFolder(started)) ?? false)),
    );
}

/** The entries of `exempt.commands` that were plainly meant for one of some processes which they do not match. */
export function commandSlips(policy: Policy, answers: ListedNames, processes: Iterable<Command>): Slip[] {
  const entries = policy.entries.filter(({ kind }) => kind === 'command');
  if (entries.length === 0) return [];
  const commands = new Map([...processes].map(({ executable, args }) => [args, executable]));
  return entries.flatMap((entry) => {
    const test = tests.get(entry) ?? testFor(entry);
    tests.set(entry, test);
    // A program that is installed is no slip for another: gzip is not a mistyped zip.
    const question = questionFor(entry);
    const answer = question && answers.get(question);
    return [...commands].flatMap(([args, executable]) => {
      if (!args || !executable || !test(executable, args, !answer)) return [];
      const isPending = answer === undefined && !test(executable, args, false);
      return [{ entry, typed: entry.text, meant: args, isPending }];
    });
  });
}

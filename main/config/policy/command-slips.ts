import { posix } from 'node:path';
import type { Slip } from './account-slips';
import type { PolicyEntry } from './entries';
import { questionFor, withoutSystemFolder, type ListedNames } from './listed-names';
import { namesLike, wildcardIn } from './near-miss';
import type { Policy } from './policy';
import { commandsIn } from './values';

interface Command {
  executable: string | null;
  args: string | null;
}
type Test = (executable: string, args: string, isMissing: boolean) => boolean;

const INTERPRETER = /^(?:(?:ba|da|k|z|t?c)?sh|python[\d.]*|perl|ruby|node|Rscript|julia)$/;
const tests = new WeakMap<PolicyEntry, Test>();
const lastSlips = new WeakMap<
  Command,
  { policy: Policy; answers: ListedNames; args: string; slips: Slip[] }
>();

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

function slipsFor({ entries }: Policy, answers: ListedNames, executable: string, args: string): Slip[] {
  return entries.flatMap((entry) => {
    if (entry.kind !== 'command') return [];
    const test = tests.get(entry) ?? testFor(entry);
    tests.set(entry, test);
    if (!test(executable, args, true)) return [];
    const slip = { entry, typed: entry.text, meant: args };
    if (test(executable, args, false)) return [slip];
    // A program that is installed is no slip for another: gzip is not a mistyped zip.
    const question = questionFor(entry);
    const answer = question && answers.get(question);
    return answer ? [] : [{ ...slip, isPending: answer === undefined }];
  });
}

/** The entries of `exempt.commands` that were plainly meant for one of some processes which they do not match. */
export function commandSlips(policy: Policy, answers: ListedNames, processes: readonly Command[]): Slip[] {
  if (policy.exempt.commands.length === 0) return [];
  const byArgs = new Map<string, Slip[]>();
  for (const process of processes) {
    const { executable, args } = process;
    if (!executable || !args) continue;
    const last = lastSlips.get(process);
    const isCurrent = last?.policy === policy && last.answers === answers && last.args === args;
    const slips = isCurrent ? last.slips : (byArgs.get(args) ?? slipsFor(policy, answers, executable, args));
    if (!isCurrent) lastSlips.set(process, { policy, answers, args, slips });
    byArgs.set(args, slips);
  }
  return [...byArgs.values()].flat();
}

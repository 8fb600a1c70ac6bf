import { InputError } from '../errors';
import { expandPattern } from './host-pattern';
import { checkHostCount, checkMentions, quoted } from './limits';

/** An operator, or a term: anything else, with its brackets taken whole. */
const TOKENS = /[!&^]|(?:\[[^[\]]*\]|[^\s,!&^]){1,1024}/g;

function combine(names: Set<string>, operator: string, operand: readonly string[]): Set<string> {
  if (operator === '&') {
    const kept = new Set(operand);
    return new Set([...names].filter((name) => kept.has(name)));
  }
  for (const name of new Set(operand)) {
    if (operator === '!' || (operator === '^' && names.has(name))) names.delete(name);
    else names.add(name);
  }
  return names;
}

/**
 * Expands Slurm's and ClusterShell's notation, in the order written and without repeats. Commas and spaces
 * join; `!` excludes, `&` intersects and `^` keeps what is on one side only, all from left to right.
 * Throws an `InputError`.
 */
export function expandHostList(
  list: string,
  expandTerm: (term: string) => readonly string[] = expandPattern,
): string[] {
  let names = new Set<string>();
  let operator: string | null = null;
  let mentions = 0;
  let started = false;
  for (const [token] of list.matchAll(TOKENS)) {
    if (/^[!&^]$/.test(token)) {
      if (operator !== null || !started)
        throw new InputError(`${quoted(list)} has no hosts before "${token}"`);
      operator = token;
      continue;
    }
    const operand = expandTerm(token);
    checkMentions((mentions += operand.length));
    names = combine(names, operator ?? ',', operand);
    checkHostCount(names.size);
    operator = null;
    started = true;
  }
  if (operator !== null) throw new InputError(`${quoted(list)} has no hosts after "${operator}"`);
  return [...names];
}

function foldNumbers(numbers: string[]): string {
  const runs: { first: string; last: string }[] = [];
  for (const number of numbers.toSorted((a, b) => a.length - b.length || Number(a) - Number(b))) {
    const run = runs.at(-1);
    if (run && number === String(Number(run.last) + 1).padStart(run.first.length, '0')) run.last = number;
    else runs.push({ first: number, last: number });
  }
  const ranges = runs.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(',');
  return numbers.length === 1 ? ranges : `[${ranges}]`;
}

/** Merges the names that differ in this part alone. */
function foldPart(names: string[][], index: number): string[][] {
  const alike = new Map<string, { parts: string[]; numbers: string[] }>();
  for (const parts of names) {
    const number = parts[index];
    const key = (number === undefined ? parts : parts.with(index, '')).join('\0');
    const entry = alike.get(key) ?? { parts, numbers: [] };
    if (number !== undefined) entry.numbers.push(number);
    alike.set(key, entry);
  }
  return [...alike.values()].map(({ parts, numbers }) =>
    numbers.length === 0 ? parts : parts.with(index, foldNumbers(numbers)),
  );
}

/** The reverse of `expandHostList`: `login1,n[03-09,12]`. */
export function foldHostList(names: Iterable<string>): string {
  // Text and numbers alternate, so the numbers are at the odd places.
  let split = [...new Set(names)].sort().map((name) => name.split(/(\d{1,15})/));
  const longest = split.reduce((most, parts) => Math.max(most, parts.length), 0);
  for (let index = longest - 2; index > 0; index -= 2) split = foldPart(split, index);
  return split.map((parts) => parts.join('')).join(',');
}

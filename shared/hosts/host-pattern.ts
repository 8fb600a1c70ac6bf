import { InputError } from '../errors';
import { checkHostCount, MAX_HOSTS, MAX_NAME_LENGTH, quoted } from './limits';

/** Values that can be counted without being listed. */
interface Run {
  count: number;
  at(index: number): string;
}

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
/** `7`, `01-16`, `1-9/2`; and Ansible's `01:16`, `1:9:2`, `a:f`. */
const NUMBERS = /^(\d{1,15})(?:[-:](\d{1,15})(?:[/:](\d{1,15}))?)?$/;
const LETTER_RANGE = /^([a-z]):([a-z])(?::(\d{1,2}))?$/i;

function parseRange(range: string): Run {
  const numeric = NUMBERS.exec(range);
  const [, from, to = from, step = '1'] = numeric ?? LETTER_RANGE.exec(range) ?? [];
  if (from === undefined || to === undefined)
    throw new InputError(`${quoted(range)} is not a range such as 01-16`);
  const first = numeric ? Number(from) : LETTERS.indexOf(from);
  const last = numeric ? Number(to) : LETTERS.indexOf(to);
  const stride = Number(step);
  if (last < first) throw new InputError(`the range ${range} runs backwards`);
  if (stride === 0) throw new InputError(`the range ${range} has a step of 0`);
  const spell = (value: number): string =>
    numeric ? String(value).padStart(from.length, '0') : LETTERS.charAt(value);
  return { count: Math.floor((last - first) / stride) + 1, at: (index) => spell(first + index * stride) };
}

function parsePart(part: string, pattern: string): Run[] {
  if (part.startsWith('[') && part.endsWith(']')) {
    const ranges = part.slice(1, -1).split(',', MAX_HOSTS + 1);
    return ranges.map((range) => parseRange(range.trim()));
  }
  if (/[[\]]/.test(part)) throw new InputError(`${quoted(pattern)} has a bracket without its partner`);
  return [{ count: 1, at: () => part }];
}

function longestOf(runs: Run[]): number {
  return runs.reduce((longest, run) => Math.max(longest, run.at(run.count - 1).length), 0);
}

function valuesOf(run: Run): string[] {
  return Array.from({ length: run.count }, (_, index) => run.at(index));
}

/** The names of one pattern such as `rack[1-2]n[01-16,20]`, which is measured before any is made. */
export function expandPattern(pattern: string): string[] {
  const parts = pattern.split(/(\[[^[\]]*\])/).map((part) => parsePart(part, pattern));
  if (parts.reduce((length, runs) => length + longestOf(runs), 0) > MAX_NAME_LENGTH)
    throw new InputError(`${quoted(pattern)} is longer than ${MAX_NAME_LENGTH} characters`);
  if (parts.length === 1) return [pattern];
  checkHostCount(parts.reduce((size, runs) => size * runs.reduce((sum, run) => sum + run.count, 0), 1));
  return parts
    .map((runs) => runs.flatMap(valuesOf))
    .reduce((heads, tails) => heads.flatMap((head) => tails.map((tail) => head + tail)));
}

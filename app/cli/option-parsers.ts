import { InvalidArgumentError } from 'commander';
import { parseDate } from '../../main/config/policy/dates';
import { parseDuration } from '../../main/config/policy/quantities';
import { messageOf } from '../../shared/errors';
import { formatDuration } from '../../shared/format';

export function numberBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

export function integerBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = numberBetween(least, most)(text);
    if (Number.isInteger(value)) return value;
    throw new InvalidArgumentError('Give a whole number.');
  };
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** A second value would silently replace the first, and an empty one is usually an unset shell variable. */
export function once(text: string, earlier?: string): string {
  if (earlier !== undefined) throw new InvalidArgumentError('Give this option only once.');
  if (text.trim() === '') throw new InvalidArgumentError('It is empty.');
  return text;
}

/** Commander then names the option beside the cause. */
export function asArgument<Value>(parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

/** Seconds, from "90" or "1m30s". */
export function secondsBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    const seconds = asArgument(() => parseDuration(text)) / 1000;
    if (seconds >= least && seconds <= most) return seconds;
    throw new InvalidArgumentError(`Give a time from ${formatDuration(least)} to ${formatDuration(most)}.`);
  };
}

/** Wall-clock milliseconds, from a date or from how long ago it was. `edge` places a date that has no time. */
export function moment(edge: 'start' | 'end'): (text: string) => number {
  return (text) => {
    if (/^\d{1,7}$/.test(text)) throw new InvalidArgumentError(`Add a unit, as in ${text}d or ${text}h.`);
    return asArgument(() =>
      /\d{4}(?![a-z])/i.test(text) ? parseDate(text, edge) : Date.now() - parseDuration(text),
    );
  };
}

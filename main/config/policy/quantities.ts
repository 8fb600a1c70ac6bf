import { InputError } from '../../../shared/errors';

const TIME_UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|millis(econds?)?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|weeks?)$/, 604_800_000],
];

const LONGEST_QUANTITY = 100;

function normalised(text: string): string {
  if (text.length > LONGEST_QUANTITY) throw new InputError('the value is too long');
  if (/\d,\d{3}(?!\d)/.test(text)) {
    throw new InputError(
      `the comma in "${text}" could mark thousands or decimals; leave it out or use a point`,
    );
  }
  return text
    .trim()
    .toLowerCase()
    .replace(/(\d),(\d)/, '$1.$2');
}

/** Milliseconds from "30s", "1h 30m", "2 days" or Slurm's "1-12:00:00". A bare number is seconds. */
export function parseDuration(text: string): number {
  const value = normalised(text);
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value) * 1000;

  const clock = /^(?:(\d+)-)?(\d+):([0-5]\d):([0-5]\d)$/.exec(value);
  if (clock) {
    const [, days = '0', hours, minutes, seconds] = clock;
    return (((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
  }

  const refusal = new InputError(`"${text}" is not a duration; write it as 30s, 10m, 1h30m or 7d`);
  const term = /(\d*\.?\d+)\s*([a-z]+)[\s,]*/g;
  if (value === '' || value.replaceAll(term, '') !== '') throw refusal;
  let total = 0;
  for (const [, count, unit = ''] of value.matchAll(term)) {
    const scale = TIME_UNITS.find(([spelling]) => spelling.test(unit))?.[1];
    if (scale === undefined) throw refusal;
    total += Number(count) * scale;
  }
  return total;
}

/** Bytes. G, GB and GiB all count in 1024s, as schedulers and `free` do. */
export function parseSize(text: string): number {
  const [, count, prefix, bytes] = /^(\d*\.?\d+)\s*(?:([kmgtp])i?)?(b|bytes?)?$/.exec(normalised(text)) ?? [];
  if (count === undefined) throw new InputError(`"${text}" is not a size; write it as 512MiB or 16GiB`);
  if (prefix === undefined && bytes === undefined && Number(count) !== 0) {
    throw new InputError(`"${text}" needs a unit, such as ${count}MiB or ${count}GiB`);
  }
  return Math.round(Number(count) * 1024 ** (prefix === undefined ? 0 : 'kmgtp'.indexOf(prefix) + 1));
}

export function parsePercent(text: string): number {
  const [, count] = /^(\d*\.?\d+)\s*%?$/.exec(normalised(text)) ?? [];
  if (count === undefined) throw new InputError(`"${text}" is not a percentage; write it as 50 or 400%`);
  return Number(count);
}

export function parseBoolean(text: string): boolean {
  if (/^(true|yes|on)$/i.test(text.trim())) return true;
  if (/^(false|no|off)$/i.test(text.trim())) return false;
  throw new InputError(`expected true or false, not "${text}"`);
}

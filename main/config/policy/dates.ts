import { InputError } from '../../../shared/errors';

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const TIME =
  /(?:t|,?\s+(?:at\s+)?)(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*(am|pm)?\s*(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$/;

type Day = [year: number, month: number, day: number];

function dayOf(text: string, original: string): Day | null {
  const parts = text.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3').split(/[-/.,\s]+/);
  if (parts.length !== 3) return null;
  const named = parts.find((part) => /^[a-z]{3,}$/.test(part));
  const numbers = parts.filter((part) => part !== named).map((part) => part.replace(/(st|nd|rd|th)$/, ''));
  if (!numbers.every((part) => /^\d+$/.test(part))) return null;
  const [first = 0, second = 0, third = 0] = numbers.map(Number);

  if (named !== undefined) {
    const month = MONTHS.findIndex((name) => name.startsWith(named)) + 1;
    return [Math.max(first, second), month, Math.min(first, second)];
  }
  if (first > 31) return [first, second, third];
  if (first > 12 || first === second) return [third, second, first];
  if (second > 12) return [third, first, second];
  throw new InputError(`in "${original}" either number could be the month; write it as YYYY-MM-DD`);
}

function offsetMs(zone: string): number {
  const [, sign, hours = '0', minutes = '0'] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/**
 * Wall-clock milliseconds. Without a zone, the time is this machine's; `edge` places a day given without a time.
 * `Date.parse` will not do: it guesses at 01/02/2027 and takes 31 February for a day in March.
 */
export function parseDate(text: string, edge: 'start' | 'end'): number {
  const refusal = new InputError(`"${text}" is not a date; write it as 2027-01-31 or 2027-01-31T18:00Z`);
  if (text.length > 100) throw refusal;
  const value = text.trim().toLowerCase();
  const time = TIME.exec(value);
  const date = dayOf(value.slice(0, time?.index), text);
  if (date === null) throw refusal;
  const [year, month, day] = date;
  const exists = new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
  if (!exists || day > 31 || year < 1970 || year > 9999) throw refusal;
  if (time === null) return new Date(year, month - 1, edge === 'end' ? day + 1 : day).getTime();

  const [, hourText, minuteText, secondText = '0', half, zone] = time;
  const [minute, second] = [Number(minuteText), Number(secondText)];
  if (Number(hourText) > (half === undefined ? 24 : 12) || minute > 59 || second > 59) throw refusal;
  const hour = half === undefined ? Number(hourText) : (Number(hourText) % 12) + (half === 'pm' ? 12 : 0);
  return zone === undefined
    ? new Date(year, month - 1, day, hour, minute, second).getTime()
    : Date.UTC(year, month - 1, day, hour, minute, second) - offsetMs(zone);
}

import { z } from 'zod';
import { InputError } from '../../../shared/errors';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { parseDate } from './dates';
import { parseBoolean, parseDuration, parsePercent, parseSize } from './quantities';

/** A transform that reports a reader's `InputError` as a fault of the value. */
export function readWith<Input, Output>(
  read: (value: Input) => Output,
): (value: Input, context: z.RefinementCtx) => Output {
  return (value, context) => {
    try {
      return read(value);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  };
}

function scalar(expected: string): z.ZodType<string, string | number> {
  return z.union([z.string(), z.number()], { error: `expected ${expected}` }).transform(String);
}

/** Milliseconds. */
export const durationSchema = scalar('a duration such as 30s').transform(readWith(parseDuration));

/** Bytes. */
export const sizeSchema = scalar('a size such as 16GiB').transform(readWith(parseSize));

export const percentSchema = scalar('a percentage such as 400').transform(readWith(parsePercent));

/** Wall-clock milliseconds. A day without a time means its end. */
export const dateSchema = scalar('a date such as 2027-01-31T18:00Z').transform(
  readWith((text) => parseDate(text, 'end')),
);

/** Wall-clock milliseconds. A day without a time means its start. */
export const startDateSchema = scalar('a date such as 2027-01-31T08:00Z').transform(
  readWith((text) => parseDate(text, 'start')),
);

export const booleanSchema = z
  .union([z.boolean(), z.string()], { error: 'expected true or false' })
  .transform(readWith((value) => parseBoolean(String(value))));

export const nameSchema = scalar('a name').pipe(z.string().trim().min(1, 'expected a name'));

/** A list, or one item by itself. */
export function listOf<Output, Input>(item: z.ZodType<Output, Input>): z.ZodType<Output[], unknown> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]) as unknown, z.array(item));
}

/** A space does not separate names here, since a directory may have "domain users". */
export function namesIn(text: string): string[] {
  return text
    .split(/[,;\n]/)
    .map((name) => name.trim())
    .filter((name) => name !== '');
}

/** A list, or names separated by commas. */
export const nameListSchema = listOf(nameSchema).transform((items) => items.flatMap(namesIn));

/** Every reading of one entry of `exempt.commands`. A command line may itself end in a slash, or hold a comma. */
export function commandsIn(text: string): { exact: string[]; pattern: string | null } {
  if (/^\/.+\/$/s.test(text)) {
    const isCommandLine = /^(?:\/[\w.+-]+){2,} /.test(text);
    return { exact: isCommandLine ? [text] : [], pattern: text.slice(1, -1) };
  }
  const parts = text.split(/,\s+|\s*\n\s*/);
  const isOnlyList = parts.every((part) => !/\s/.test(part));
  return { exact: isOnlyList || parts.length === 1 ? parts : [text, ...parts], pattern: null };
}

/** A host-list expression, or a list of them. */
export const hostSetSchema = listOf(nameSchema).transform(
  readWith((lists): ReadonlySet<string> => new Set(expandHostList(lists.join(',').replaceAll(';', ',')))),
);

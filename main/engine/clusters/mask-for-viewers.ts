import type { Masker } from '../../config/policy/secret-patterns';
import { OVER_MASKED } from '../../fleet/search/query';

/** The fields that hold a command line, or words that may quote one. */
const QUOTING = new Set([
  'args',
  'executable',
  'command',
  'explanation',
  'evidence',
  'detail',
  'message',
  'text',
  'why',
]);
const SEARCHING = new Set(['query', 'where']);

function withStrings(value: unknown, keys: ReadonlySet<string>, change: (text: string) => string): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withStrings(item, keys, change));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      typeof item === 'string' && keys.has(key) ? change(item) : withStrings(item, keys, change),
    ]),
  );
}

/** A search that matched a secret would give it away letter by letter. */
export function searchingMasked(input: unknown): unknown {
  return withStrings(input, SEARCHING, (query) => (query.trim() === '' ? query : OVER_MASKED + query));
}

/** Live screens show command lines whole, and what an earlier release stored was never masked. */
export function maskedReply(value: unknown, mask: Masker): unknown {
  return withStrings(value, QUOTING, mask);
}

import { InputError } from '../../../../shared/errors';

export type Operator = ':' | '>' | '>=' | '<' | '<=';

export interface Term {
  negated: boolean;
  /** Null for plain text. */
  field: string | null;
  operator: Operator;
  value: string;
}

const MAX_QUERY_LENGTH = 1000;

const VALUE = String.raw`"[^"]*"|'[^']*'|[^\s"'](?:,\s+|[^\s])*`;
const COMPARISON = new RegExp(String.raw`([-!]?)([a-z]+)\s*(>=|<=|!=|==|:[<>]=?|[:=<>])\s*(${VALUE})?`, 'iy');
const TEXT = /(!?)("[^"]*"|'[^']*'|[^\s"']\S*)/y;

function unquoted(value: string): string {
  return /^["']/.test(value) ? value.slice(1, -1) : value;
}

function operatorOf(written: string): Operator {
  return (['>=', '<=', '>', '<'] as const).find((operator) => written.endsWith(operator)) ?? ':';
}

/** Splits a query at spaces outside quotes. `-Dx=1` is text; `-user:x` is a field turned round. */
export function termsOf(query: string, isField: (name: string) => boolean): Term[] {
  if (query.length > MAX_QUERY_LENGTH) {
    throw new InputError(`The query is longer than the limit of ${MAX_QUERY_LENGTH} characters`);
  }
  const terms: Term[] = [];
  let rest = query.replaceAll(/[“”]/g, '"').trim();
  while (rest !== '') {
    COMPARISON.lastIndex = TEXT.lastIndex = 0;
    const [comparison, sign = '', name = '', operator = '', value] = COMPARISON.exec(rest) ?? [];
    const [text, bang, word = ''] = TEXT.exec(rest) ?? [];
    const field = name.toLowerCase();
    if (comparison !== undefined && (sign !== '-' || isField(field))) {
      if (value === undefined && /^["']/.test(rest.slice(comparison.length))) break;
      const negated = (sign !== '') !== (operator === '!=');
      terms.push({ negated, field, operator: operatorOf(operator), value: unquoted(value ?? '') });
      rest = rest.slice(comparison.length).trimStart();
    } else if (text === undefined) {
      break;
    } else {
      if (/^(?:OR|\|\|?)$/.test(word)) {
        throw new InputError('Every term must match; for either of two values write user:u2001,u2002');
      }
      if (word !== 'AND')
        terms.push({ negated: bang === '!', field: null, operator: ':', value: unquoted(word) });
      rest = rest.slice(text.length).trimStart();
    }
  }
  if (rest !== '') throw new InputError('A quote is not closed');
  return terms;
}

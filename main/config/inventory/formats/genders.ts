import { basename } from 'node:path';
import { InputError } from '../../../../shared/errors';
import { quoted } from '../../../../shared/hosts/limits';
import { errorAt } from '../place';
import { eachLine, fieldsOf, type Source } from '../source';
import type { Format } from './format';

const ATTRIBUTE = /^\w[\w.+/-]*(=.+)?$/;

function stemOf(word: string): string {
  return word.replace(/[\d[,].*/s, '');
}

/** `n01 compute` is genders and `n01 n02` is a list; both have two words a line. */
function recognises({ file, lines }: Source): boolean {
  if (lines.some((line) => /^import\s|^\S+,\s/.test(line.text))) return false;
  if (/genders/i.test(basename(file))) return true;
  const rows = lines.map((line) => ({ line, fields: fieldsOf(line, 3) }));
  const pairs = rows.flatMap(({ line, fields: [hosts = '', second, third] }) =>
    second === undefined || third !== undefined ? [] : [{ line, hosts, words: second.split(',') }],
  );
  const [first] = pairs;
  if (!first) return false;
  if (pairs.some(({ words }) => words.some((word) => word.includes('=')))) return true;
  if (rows.some(({ fields }) => fields.length > 2)) return false;
  if (pairs.some(({ words }) => words.some((word) => !ATTRIBUTE.test(word) || word.includes('.'))))
    return false;

  if (pairs.some(({ hosts, words }) => /\d/.test(hosts) && words.some((word) => !/\d/.test(word))))
    return true;
  const stems = new Set(rows.map(({ fields: [hosts = ''] }) => stemOf(hosts)));
  if (pairs.some(({ words }) => words.some((word) => /\d/.test(word) && stems.has(stemOf(word)))))
    return false;
  const distinct = [...new Map(pairs.map(({ line, words }) => [line.text, words])).values()];
  if (new Set(distinct.flat()).size < distinct.flat().length) return true;
  if (distinct.length === 1) return false;
  throw errorAt(
    first.line,
    `${quoted(first.words.join(','))} could be a host or a genders attribute; ` +
      'put commas between hosts, or name the file "genders"',
  );
}

function groupOf(attribute: string): string {
  if (!ATTRIBUTE.test(attribute)) throw new InputError(`${quoted(attribute)} is not a genders attribute`);
  // A value made from the node's name would be a group of one.
  return attribute.includes('%n') ? attribute.replace(/=.*/, '') : attribute;
}

export const genders: Format = {
  recognises,
  read({ lines }, table) {
    eachLine(lines, (line) => {
      const [hosts = '', attributes = '', extra] = fieldsOf(line, 3);
      if (extra !== undefined)
        throw new InputError('genders attributes are separated by commas, with no spaces');
      const groups = attributes.split(',').filter(Boolean).map(groupOf);
      for (const name of table.names(hosts)) table.add({ name, groups });
    });
    return 'genders file';
  },
};

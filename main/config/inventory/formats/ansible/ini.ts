import { dirname } from 'node:path';
import { split } from 'shlex';
import { InputError } from '../../../../../shared/errors';
import { checkLimit, quoted } from '../../../../../shared/hosts/limits';
import { eachLine, type Line } from '../../source';
import type { Tree } from '../../tree';
import type { Format } from '../format';
import { addAnsibleHosts } from './hosts';
import { AnsibleModel, type Group } from './model';

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]$/;
const LONGEST_HOST_LINE = 65_536;

function assignment(text: string, { file, line }: Line): [string, Tree] {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InputError(`expected key=value, not ${quoted(text)}`);
  const value = text.slice(equals + 1).trim();
  return [text.slice(0, equals).trim(), { file, line, value: value.replace(/^(["'])(.*)\1$/, '$2') }];
}

/** Here a # between quotes starts no comment. */
function contentOf({ raw }: Line): string {
  return raw.replace(/("[^"]*"|'[^']*')|#.*/g, '$1').trim();
}

function wordsOf(line: Line): string[] {
  checkLimit(line.raw.length, LONGEST_HOST_LINE, 'characters on a line');
  try {
    return split(contentOf(line));
  } catch {
    throw new InputError('a quote is never closed');
  }
}

export function addSections(lines: readonly Line[], model: AnsibleModel): void {
  let group: Group | undefined;
  let kind = 'hosts';
  eachLine(lines, (line) => {
    const [, name, suffix = 'hosts'] = SECTION.exec(line.text) ?? [];
    group = name === undefined ? (group ?? model.group('ungrouped', line)) : model.group(name, line);
    if (name !== undefined) {
      kind = suffix;
      if (kind === 'hosts' || kind === 'children') model.declared.add(name);
      else if (kind !== 'vars')
        throw new InputError(`a section is hosts, children or vars, not ${quoted(kind)}`);
    } else if (kind === 'children') {
      model.group(line.text, line).parents.add(group);
    } else if (kind === 'vars') {
      group.vars.set(...assignment(contentOf(line), line));
    } else {
      const [pattern = '', ...words] = wordsOf(line);
      model.addHosts(pattern, line, group, new Map(words.map((word) => assignment(word, line))));
    }
  });
}

export const ansibleIni: Format = {
  recognises: ({ lines }) => lines.some(({ text }) => SECTION.test(text) || /\sansible_\w+=/.test(text)),
  async read({ file, lines }, table, sources) {
    const model = new AnsibleModel(table);
    addSections(lines, model);
    await addAnsibleHosts(model, dirname(file), table, sources);
    return 'Ansible inventory';
  },
};

import type { Command } from 'commander';
import { createProgram } from '../app/cli/program';
import { type JsonSchema, policyJsonSchema } from '../main/config/policy/json-schema';
import { FIELD_EXAMPLES } from '../main/config/policy/query/parse-query';
import { type RouteName, routes } from '../shared/contract';
import { leastRoleFor } from '../shared/contract/roles';
import { ORIGIN_KINDS } from '../shared/contract/rogues';
import { listFigures, NODE_FIGURES } from '../shared/figures';
import { groupBy } from '../shared/group-by';

const code = (text: string): string => `\`${text}\``;
const codes = (texts: readonly string[]): string => texts.map(code).join(', ');

function table(headings: string[], rows: string[][]): string {
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function commandRows(parent: Command, prefix = ''): string[][] {
  return parent.commands.flatMap((command) => [
    [code(prefix + command.name()), command.description()],
    ...commandRows(command, `${prefix}${command.name()} `),
  ]);
}

function isSchema(value: unknown): value is JsonSchema {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Of a map, or of the maps in a list or a choice. */
function keysOf(schema: JsonSchema): Record<string, unknown> {
  const inner = [...(schema.anyOf ?? []), ...(schema.oneOf ?? []), schema.items].filter(isSchema);
  return Object.fromEntries([schema.properties ?? {}, ...inner.map(keysOf)].flatMap(Object.entries));
}

function keyRows(schema: JsonSchema, prefix = ''): string[][] {
  return Object.entries(keysOf(schema)).flatMap(([key, value]) => {
    if (!isSchema(value)) return [];
    const { description = '', default: usual } = value;
    const shown =
      typeof usual === 'object' || usual === undefined ? '' : code(JSON.stringify(usual).replaceAll('"', ''));
    const own = description === '' && shown === '' ? [] : [[code(prefix + key), shown, description]];
    return [...own, ...keyRows(value, `${prefix}${key}.`)];
  });
}

/** docs/reference.md, before the formatter has lined its tables up. */
export function referencePage(): string {
  const byRole = groupBy(Object.keys(routes) as RouteName[], leastRoleFor);
  const metrics = listFigures(NODE_FIGURES).flatMap(({ metric }) =>
    metric ? [[code(metric[0]), metric[1]]] : [],
  );
  return `${[
    '# Reference',
    '`npm run reference` writes this page from the source.',
    '## Commands',
    'Each has its options and examples in `--help`.',
    table(['Command', 'Does'], commandRows(createProgram())),
    '## Policy keys',
    table(['Key', 'Default', 'Meaning'], keyRows(policyJsonSchema())),
    '## Search fields',
    `${codes(FIELD_EXAMPLES)}.`,
    `The origins are ${codes(ORIGIN_KINDS)}.`,
    '## Routes',
    table(
      ['Least role', 'Routes'],
      [...byRole].map(([role, names]) => [code(role), codes(names)]),
    ),
    '## Node metrics',
    table(['Metric', 'Meaning'], metrics),
  ].join('\n\n')}\n`;
}

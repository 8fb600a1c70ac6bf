import { isIP } from 'node:net';
import { hintForPort } from '../endpoint';
import type { HostTable } from '../host-table';
import { errorAt } from '../place';
import { eachLine, type Line } from '../source';
import type { Format } from './format';

export function addHostLines(lines: readonly Line[], table: HostTable): void {
  eachLine(lines, ({ text }) => {
    // A spreadsheet with one column quotes its cells.
    const list = text.replace(/^"(.*)"$/, '$1');
    if (list.startsWith('!')) for (const { name } of table.endpoints(list.slice(1))) table.exclude(name);
    else
      for (const endpoint of table.endpoints(list))
        table.add({ ...endpoint, hint: hintForPort(endpoint.port) });
  });
}

/** Read as a list, rows of `n01,10.0.0.1,gpu` would give three hosts each. */
function refuseBareTable(lines: readonly Line[]): void {
  const isRow = ({ text }: Line): boolean => {
    const cells = text.split(/[\s,;]+/, 50);
    return cells.some((cell) => isIP(cell)) && cells.some((cell) => /^[a-z][\w.-]*$/i.test(cell));
  };
  const [first, second] = lines;
  if (first && second && lines.every(isRow))
    throw errorAt(first, 'this looks like a table; start it with headings such as "name,address"');
}

/** Host lists, which include Hadoop's workers file and DUCC's node files with their `import` lines. */
export const plainList: Format = {
  recognises: () => true,
  async read(source, table, sources) {
    refuseBareTable(source.lines);
    const lines = await sources.withImports(source, ({ text }) => /^import\s+(\S+)$/.exec(text)?.[1]);
    addHostLines(lines, table);
    return 'host list';
  },
};

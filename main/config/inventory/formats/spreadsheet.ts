import { CsvError, parse } from 'csv-parse/sync';
import { InputError } from '../../../../shared/errors';
import { expandPattern } from '../../../../shared/hosts/host-pattern';
import { keyPath, parsePort } from '../host-fields';
import type { HostTable } from '../host-table';
import { at, errorAt } from '../place';
import type { Line, Source } from '../source';
import type { Format } from './format';

/** Best first, in lower case with letters and digits only. */
const HEADINGS = {
  name: [
    'name',
    'nodename',
    'node',
    'nodes',
    'nodelist',
    'hostname',
    'hostnames',
    'host',
    'hosts',
    'server',
    'servername',
    'machine',
    'fqdn',
  ],
  address: [
    'address',
    'ipaddress',
    'ipaddr',
    'ip',
    'ipv4',
    'ipv4address',
    'addr',
    'nodeaddr',
    'ansiblehost',
    'hostname',
    'host',
    'fqdn',
    'ipv6',
  ],
  port: ['sshport', 'port', 'ansibleport'],
  user: ['sshuser', 'user', 'username', 'login', 'ansibleuser'],
  key: ['identityfile', 'sshkey', 'keyfile', 'key'],
  groups: ['group', 'groups', 'partition', 'partitions', 'queue', 'queues', 'role', 'roles', 'tags', 'rack'],
};
/** Alone on a line, these are more likely hosts than headings. */
const ALSO_HOST_NAMES = ['server', 'machine'];
const DELIMITERS = [',', ';', '\t', '|'];
const MOST_TITLE_LINES = 20;

interface Header {
  line: number;
  delimiter: string;
  headings: string[];
}

function headerIn({ raw, line }: Line, isFirst: boolean): Header | undefined {
  const splits = DELIMITERS.map((delimiter) => ({ delimiter, cells: raw.split(delimiter, 1000) }));
  const { delimiter, cells } = splits.reduce((a, b) => (b.cells.length > a.cells.length ? b : a));
  const headings = cells.map((cell) => cell.toLowerCase().replace(/[^a-z\d[\]=:@]/g, ''));
  const named = headings.filter((heading) => [...HEADINGS.name, ...HEADINGS.address].includes(heading));
  const [only] = named;
  if (only === undefined || line === null) return undefined;
  // In a list of hosts, one that is called "node" must not turn those above it into a title.
  const known = headings.filter((heading) => Object.values(HEADINGS).flat().includes(heading));
  const isRowOfWords = cells.length > 1 && !/\d/.test(raw);
  const isSure =
    known.length > 1 || isRowOfWords || only.endsWith('name') || (isFirst && !ALSO_HOST_NAMES.includes(only));
  return isSure ? { line, delimiter, headings } : undefined;
}

function headerOf({ lines }: Source): Header | undefined {
  return lines
    .slice(0, MOST_TITLE_LINES)
    .map((line, index) => headerIn(line, index === 0))
    .find((header) => header !== undefined);
}

function addRow(cells: string[], { headings }: Header, file: string, table: HostTable): void {
  const filled = (field: keyof typeof HEADINGS): string[] =>
    HEADINGS[field].map((heading) => cells[headings.indexOf(heading)]?.trim() ?? '').filter(Boolean);
  const [[address], [port], [user], [key]] = [
    filled('address'),
    filled('port'),
    filled('user'),
    filled('key'),
  ];
  const [name = address] = filled('name');
  if (name === undefined) throw new InputError('this row has neither a name nor an address');
  const endpoints = table.endpoints(name);
  const addresses = address === undefined || address === name ? [] : expandPattern(address);
  if (addresses.length > 0 && addresses.length !== endpoints.length)
    throw new InputError('this row needs one address for each of its hosts');
  const groups = filled('groups').flatMap((cell) => cell.split(/[,;|\n]/).map((group) => group.trim()));
  for (const [index, endpoint] of endpoints.entries()) {
    table.add({
      name: endpoint.name,
      address: addresses[index],
      // A spreadsheet may save a number as 2222.0 or "2,222".
      port: port === undefined ? endpoint.port : parsePort(port.replace(/[.,]0{1,2}$|[.,'\s](?=\d{3})/g, '')),
      user: user ?? endpoint.user,
      identityFile: key === undefined ? null : keyPath(key, file),
      groups: groups.filter(Boolean),
    });
  }
}

/** CSV with a row of headings, which may stand under a title. Columns with other headings are ignored. */
export const spreadsheet: Format = {
  recognises: (source) => headerOf(source) !== undefined,
  read(source, table) {
    const { file } = source;
    const header = headerOf(source);
    if (!header) throw new Error('Not a spreadsheet');
    const rows = source.text.split(/\r\n?|\n/);
    const headerRow = rows[header.line - 1]?.split(header.delimiter)[0]?.replaceAll('"', '').trim();
    try {
      parse(rows.fill('', 0, header.line).join('\n'), {
        delimiter: header.delimiter,
        record_delimiter: '\n',
        comment: '#',
        comment_no_infix: true,
        relax_column_count: true,
        relax_quotes: true,
        ltrim: true,
        skip_records_with_empty_values: true,
        on_record: (cells: string[], { lines }) => {
          const repeatsHeader = headerRow !== '' && cells[0]?.trim() === headerRow;
          if (!repeatsHeader) at({ file, line: lines }, () => addRow(cells, header, file, table));
          return null;
        },
      });
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      throw errorAt({ file, line: Number(error.lines) }, `not valid CSV: ${error.message}`);
    }
    return 'spreadsheet';
  },
};

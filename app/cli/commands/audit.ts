import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { AUDIT_FIELDS } from '../../../main/act/audit/schema';
import type { AuditEntry } from '../../../shared/contract/reap';
import { InputError } from '../../../shared/errors';
import type { Columns } from '../../../shared/export';
import { formatDateTime, NOT_MEASURED } from '../../../shared/format';
import { EXIT } from '../exit-codes';
import { addFormatOptions, type FormatOptions } from '../format-options';
import { examples } from '../help';
import { integerBetween, moment, once } from '../option-parsers';
import { print, printCsv, printJsonList, warn } from '../output';
import { longDetail, withShortDetail } from '../reap-text';
import { fieldColumns, tableLines, type Column } from '../table';

interface AuditOptions extends FormatOptions {
  limit?: number;
  cluster?: string;
  file?: string;
}

const TABLE_ROWS = 50;
const PAGE_SIZE = 5000;

const TABLE: Column<AuditEntry>[] = [
  { heading: 'TIME', text: (row) => formatDateTime(row.at) },
  { heading: 'CLUSTER', text: (row) => row.cluster },
  { heading: 'OPERATOR', text: (row) => row.operator },
  { heading: 'ACTION', text: (row) => row.action },
  { heading: 'OUTCOME', text: (row) => withShortDetail(row.outcome ?? row.event, row) },
  { heading: 'NODE', text: (row) => row.host ?? NOT_MEASURED },
  { heading: 'PID', text: (row) => String(row.pid ?? NOT_MEASURED), alignRight: true },
  { heading: 'USER', text: (row) => row.user ?? NOT_MEASURED },
  { heading: 'COMMAND', text: (row) => row.args ?? NOT_MEASURED },
];

const CSV: Columns<AuditEntry> = {
  time: (row) => new Date(row.at).toISOString(),
  ...fieldColumns(['sequence', ...AUDIT_FIELDS]),
};

interface Reading {
  /** Oldest first. */
  entries: AuditEntry[];
  more: boolean;
  damage: string | null;
}

function hasContent(file: string): boolean {
  return Boolean(statSync(file, { throwIfNoEntry: false })?.size);
}

/** The latest entries that match. */
async function readEntries(
  file: string,
  { cluster, ...filters }: { cluster?: string },
  limit: number,
): Promise<Reading> {
  const [{ queryFile }, { auditQuerySchema }] = await Promise.all([
    import('../../../main/act/audit/audit-query'),
    import('../../../shared/contract/reap'),
  ]);
  const { data: query, error } = auditQuerySchema.safeParse(filters);
  if (!query)
    throw new InputError(error.issues.map(({ path, message }) => `--${path.join()}: ${message}`).join('\n'));
  const reading: Reading = { entries: [], more: hasContent(file), damage: null };
  for (let before: number | undefined; reading.more && reading.entries.length < limit;) {
    const range = { before, limit: Math.min(PAGE_SIZE, limit - reading.entries.length) };
    const page = queryFile(
      file,
      { ...query, clusterOrDemo: cluster, ...range },
      (message) => (reading.damage = message),
    );
    reading.entries.push(...page.entries);
    reading.more = page.next !== null;
    before = page.next ?? undefined;
  }
  reading.entries.reverse();
  return reading;
}

async function showAudit({ json, csv, limit, file, ...filters }: AuditOptions): Promise<void> {
  const { defaultHome } = await import('../../../main/config/site/home');
  if (file !== undefined && !statSync(file, { throwIfNoEntry: false })?.isFile())
    throw InputError.inFile(file, null, 'no such file');
  const log = file ?? join(defaultHome(), 'audit.db');
  const { entries, more, damage } = await readEntries(
    log,
    filters,
    limit ?? (json || csv ? Infinity : TABLE_ROWS),
  );
  if (json) await printJsonList('entries', entries);
  else if (csv) await printCsv(entries, CSV);
  else if (entries.length > 0) print(tableLines(entries, TABLE, longDetail));
  else if (!damage) print(Object.keys(filters).length > 0 ? 'No entry matches' : 'The audit log is empty');
  if (more && limit === undefined) warn('there are earlier entries; see them with --limit, --json or --csv');
  if (damage) {
    warn(damage);
    process.exitCode = EXIT.incomplete;
  }
}

export function registerAudit(program: Command): void {
  addFormatOptions(program.command('audit').description('show what was done to whom, and why'))
    .option(
      '--limit <count>',
      `only the latest entries (a table shows ${TABLE_ROWS})`,
      integerBetween(1, 1e9),
    )
    .option('--file <path>', 'a log that was moved or copied', once)
    .optionsGroup('Filters:')
    .option('--cluster <name>', 'on this cluster', once)
    .option('--since <when>', 'a date, or a time ago such as 7d', moment('start'))
    .option('--until <when>', 'likewise', moment('end'))
    .option('--host <name>', 'on this node', once)
    .option('--user <name>', "this user's processes", once)
    .option('--operator <name>', 'done by this operator', once)
    .option('--outcome <outcome>', 'such as gone, spared or survived', once)
    .option('--event <event>', 'such as intent, outcome or shadow', once)
    .option('--request-id <id>', 'of this request', once)
    .option('--text <text>', 'anywhere in the entry', once)
    .addHelpText(
      'after',
      examples(
        ['audit --user u2001 --since 7d', "What happened to a user's processes this week"],
        ['audit --csv > audit.csv', 'Export everything, with the evidence'],
      ),
    )
    .action(showAudit);
}

import type { Command } from 'commander';
import { AUDIT_FIELDS } from '../../../main/store/audit-schema';
import type { AuditEntry } from '../../../shared/contract/reap';
import { InputError } from '../../../shared/errors';
import type { Columns } from '../../../shared/export';
import { formatDateTime, NOT_MEASURED } from '../../../shared/format';
import { addFormatOptions, type FormatOptions } from '../format-options';
import { examples } from '../help';
import { integerBetween, moment, once } from '../option-parsers';
import { print, printCsv, printJsonList, warn } from '../output';
import { longDetail, withShortDetail } from '../reap-text';
import { fieldColumns, tableLines, type Column } from '../table';

interface AuditOptions extends FormatOptions {
  limit?: number;
}

const TABLE_ROWS = 50;
const PAGE_SIZE = 5000;

const TABLE: Column<AuditEntry>[] = [
  { heading: 'TIME', text: (row) => formatDateTime(row.at) },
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

/** The latest entries that match, oldest first. */
async function readEntries(
  filters: object,
  limit: number,
): Promise<{ entries: AuditEntry[]; more: boolean }> {
  const [{ AuditLog }, { defaultHome }, { auditQuerySchema }] = await Promise.all([
    import('../../../main/store/audit-log'),
    import('../../../main/engine/home'),
    import('../../../shared/contract/reap'),
  ]);
  const { data: query, error } = auditQuerySchema.safeParse(filters);
  if (!query)
    throw new InputError(error.issues.map(({ path, message }) => `--${path.join()}: ${message}`).join('\n'));
  const log = new AuditLog(defaultHome());
  try {
    const entries: AuditEntry[] = [];
    let before: number | undefined;
    do {
      const page = log.query({ ...query, before, limit: Math.min(PAGE_SIZE, limit - entries.length) });
      entries.push(...page.entries);
      before = page.next ?? undefined;
    } while (before !== undefined && entries.length < limit);
    return { entries: entries.reverse(), more: before !== undefined };
  } finally {
    log.close();
  }
}

async function showAudit({ json, csv, limit, ...filters }: AuditOptions): Promise<void> {
  const { entries, more } = await readEntries(filters, limit ?? (json || csv ? Infinity : TABLE_ROWS));
  if (json) printJsonList('entries', entries, (entry) => entry);
  else if (csv) await printCsv(entries, CSV);
  else if (entries.length > 0) print(tableLines(entries, TABLE, longDetail));
  else print(Object.keys(filters).length > 0 ? 'No entry matches' : 'The audit log is empty');
  if (more && limit === undefined) warn('there are earlier entries; see them with --limit, --json or --csv');
}

export function registerAudit(program: Command): void {
  addFormatOptions(program.command('audit').description('show what was done to whom, and why'))
    .option(
      '--limit <count>',
      `only the latest entries (a table shows ${TABLE_ROWS})`,
      integerBetween(1, 1e9),
    )
    .optionsGroup('Filters:')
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

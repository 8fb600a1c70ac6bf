import { ALLOCATED_HOURS } from '../../../shared/contract/history';
import type { Cell } from '../../../shared/export';
import { formatCount } from '../../../shared/format';
import { printCsv } from '../output';
import { fieldColumns, tableLines } from '../table';
import { type ClusterReport, periodOf, shortfallOf, type TableName, tablesOf, totalsOf } from './contents';

const WASTE_FIELDS = ['rogues', 'coreHours', 'memoryGibHours', 'gpuHours'];
const ROWS_SHOWN = 15;

export function reportLines(report: ClusterReport, only?: TableName): string[] {
  const tables = tablesOf(report).filter(({ name }) => name === (only ?? name));
  return [
    `${report.cluster}, ${periodOf(report)}`,
    ...totalsOf(report),
    ...shortfallOf(report),
    ...tables.flatMap(({ name, title, columns, rows }) => {
      const isWhole = only !== undefined || name === 'rogue-user' || name === 'node';
      const shown = isWhole ? rows : name === 'day' ? rows.slice(-ROWS_SHOWN) : rows.slice(0, ROWS_SHOWN);
      const more = rows.length - shown.length;
      return [
        '',
        title,
        ...tableLines(
          shown,
          columns.map((column) => ({ ...column, heading: column.heading.toUpperCase() })),
        ),
        ...(more > 0 ? [`${formatCount(more)} more with --by ${name}`] : []),
      ];
    }),
  ];
}

/** Without `only`, the rogues' waste by user and by node. */
export function printReportCsv(reports: ClusterReport[], only?: TableName): Promise<void> {
  const printRows = (
    fields: readonly string[],
    rowsOf: (report: ClusterReport) => object[] | undefined,
  ): Promise<void> =>
    printCsv(
      reports.flatMap(
        (report) =>
          rowsOf(report)?.map((row) => ({ cluster: report.cluster, ...row }) as Record<string, Cell>) ?? [],
      ),
      fieldColumns(['cluster', ...fields]),
    );
  if (only === 'user' || only === 'account')
    return printRows([only, ...ALLOCATED_HOURS], ({ allocations }) => allocations?.[`${only}s`]);
  if (only === 'day') {
    const fields = ['day', 'watchedSeconds', 'reaps', 'reapedProcesses', ...WASTE_FIELDS, ...ALLOCATED_HOURS];
    const unknown = Object.fromEntries([...WASTE_FIELDS, ...ALLOCATED_HOURS].map((field) => [field, null]));
    return printRows(fields, ({ trend }) =>
      trend?.map((day) => (day.watchedSeconds > 0 ? day : { ...day, ...unknown })),
    );
  }
  return printRows(['by', 'name', ...WASTE_FIELDS], ({ users, nodes }) => [
    ...(only === 'node' ? [] : users.map((waste) => ({ ...waste, by: 'user', name: waste.user }))),
    ...(only === 'rogue-user' ? [] : nodes.map((waste) => ({ ...waste, by: 'node', name: waste.node }))),
  ]);
}

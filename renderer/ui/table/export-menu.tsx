import { Download } from 'lucide-react';
import type { ReactElement } from 'react';
import { messageOf } from '../../../shared/errors';
import { toCsv } from '../../../shared/export';
import { describeKnown } from '../../../shared/reply-coverage';
import { useSession } from '../../client/use-session';
import { useCommands } from '../../state/commands';
import { showToast } from '../../state/toasts';
import { IconButton } from '../button';
import { useKnown } from '../known';
import { Menu } from '../menu';
import type { Column } from './column';

type Format = 'csv' | 'json';
const FORMATS: Format[] = ['csv', 'json'];

function serialise<Row>(rows: readonly Row[], columns: readonly Column<Row>[], format: Format): string {
  const readers = columns.flatMap(({ id, value }) => (value ? [[id, value] as const] : []));
  if (format === 'csv') return toCsv(rows, Object.fromEntries(readers));
  const records = rows.map((row) => Object.fromEntries(readers.map(([id, value]) => [id, value(row)])));
  return `${JSON.stringify(records, null, 2)}\n`;
}

function download(name: string, text: string): void {
  const link = document.createElement('a');
  link.download = name;
  link.href = URL.createObjectURL(new Blob([text]));
  link.click();
  URL.revokeObjectURL(link.href);
}

interface ExportMenuProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  rows: () => Promise<readonly Row[]>;
  keyboard: boolean;
}

export function ExportMenu<Row>({ label, columns, rows, keyboard }: ExportMenuProps<Row>): ReactElement {
  const simulated = useSession().data?.cluster?.simulated;
  const coverage = useKnown();
  const note = { id: 'known', header: 'Known', width: 0, value: () => describeKnown(coverage) };
  const exported = coverage.known === 'all' ? columns : [...columns, note];
  const stem = `${simulated ? 'simulated ' : ''}${label}`.toLowerCase().replace(/\W+/g, '-');
  const commands = FORMATS.map((format) => ({
    id: `table.export-${format}`,
    title: `Export as ${format.toUpperCase()}`,
    keys: [format === 'csv' ? 'e' : 'E'],
    run: () =>
      void rows().then(
        (all) => download(`${stem}.${format}`, serialise(all, exported, format)),
        (error: unknown) => showToast('warning', `Nothing was exported: ${messageOf(error)}`),
      ),
  }));
  useCommands('Table', commands, keyboard);
  return (
    <Menu trigger={<IconButton icon={Download} label={`Export ${label.toLowerCase()}`} />} items={commands} />
  );
}

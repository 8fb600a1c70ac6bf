import { ScrollText, X } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { AUDIT_EVENTS, type AuditEntry, OUTCOMES } from '../../../shared/contract/reap';
import { plural } from '../../../shared/format';
import { call } from '../../client/bridge';
import type { Input } from '../../client/routes';
import { useQuery } from '../../client/use-query';
import { select, useSelection } from '../../state/navigation';
import { Button } from '../../ui/button';
import { FilterInput, Select } from '../../ui/fields';
import { Page } from '../../ui/panel';
import { PERIODS } from '../../ui/periods';
import { EmptyState } from '../../ui/states';
import { DataTable } from '../../ui/table/data-table';
import { QueryNotice } from '../../ui/table/query-notice';
import { AUDIT_COLUMNS } from './audit-columns';
import { AuditPane } from './audit-pane';

type Filter = Input<'audit.query'>;

const PAGE = 500;
const NO_ENTRIES: AuditEntry[] = [];
const REACHES = [
  { value: 0, label: 'Any time' },
  ...PERIODS.map(({ value, label }) => ({ value, label: `Last ${label.replace(/^1 /, '')}` })),
];

function anyOr<Value extends string>(
  any: string,
  values: readonly Value[],
): { value: Value | ''; label: string }[] {
  return [{ value: '', label: any }, ...values.map((value) => ({ value, label: value }))];
}

async function everyEntry(filter: Filter, before?: number): Promise<AuditEntry[]> {
  const reply = await call('audit.query', { ...filter, before, limit: 10_000 });
  if (!reply.ok) throw new Error(reply.message);
  const { entries, next } = reply.value;
  return next === null ? entries : [...entries, ...(await everyEntry(filter, next))];
}

export function AuditScreen(): ReactElement {
  const [filter, setFilter] = useState<Filter>({});
  const [text, setText] = useState('');
  const [reach, setReach] = useState(0);
  /** Where each page before this one ended. */
  const [cursors, setCursors] = useState<number[]>([]);
  function refine(change: Filter): void {
    setFilter({ ...filter, ...change });
    setCursors([]);
  }
  const page = useQuery(
    'audit.query',
    { ...filter, before: cursors.at(-1), limit: PAGE },
    { intervalMs: 2000 },
  );
  const entries = page.data?.entries ?? NO_ENTRIES;
  const next = page.data?.next ?? null;
  const selectedId = useSelection();
  const selected = entries.find(({ sequence }) => String(sequence) === selectedId);
  const filtered = Object.values(filter).some((value) => value !== undefined);

  return (
    <Page
      title="Audit log"
      subtitle="Every attempt, refused and failed ones too. Nothing in it can be changed."
    >
      <DataTable
        label="Audit log"
        rows={entries}
        columns={AUDIT_COLUMNS}
        rowId={({ sequence }) => String(sequence)}
        primary
        ordered
        listing={JSON.stringify([filter, cursors])}
        arrangement={String(page.superseded)}
        selection={{ id: selectedId, onSelect: select }}
        allRows={() => everyEntry(filter)}
        toolbar={
          <>
            <FilterInput
              label="Filter the audit log"
              placeholder="Node, user, operator or text"
              value={text}
              onChange={(typed) => {
                setText(typed);
                refine({ text: typed.trim() || undefined });
              }}
            />
            <Select
              label="Event"
              value={filter.event ?? ''}
              options={anyOr('Any event', AUDIT_EVENTS)}
              onChange={(event) => refine({ event: event || undefined })}
            />
            <Select
              label="Outcome"
              value={filter.outcome ?? ''}
              options={anyOr('Any outcome', OUTCOMES)}
              onChange={(outcome) => refine({ outcome: outcome || undefined })}
            />
            <Select
              label="Period"
              value={reach}
              options={REACHES}
              onChange={(seconds) => {
                setReach(seconds);
                refine({ since: seconds === 0 ? undefined : Date.now() - 1000 * seconds });
              }}
            />
            {filter.requestId !== undefined && (
              <Button icon={X} onClick={() => refine({ requestId: undefined })}>
                One request
              </Button>
            )}
          </>
        }
        footer={
          <>
            <span className="grow">
              {plural(entries.length, 'entry', 'entries')}
              {(next !== null || cursors.length > 0) && ` on page ${cursors.length + 1}`}
            </span>
            {cursors.length > 0 && (
              <Button small onClick={() => setCursors(cursors.slice(0, -1))}>
                Newer
              </Button>
            )}
            {next !== null && (
              <Button small disabled={page.superseded} onClick={() => setCursors([...cursors, next])}>
                Older
              </Button>
            )}
          </>
        }
        empty={
          <QueryNotice query={page}>
            <EmptyState icon={ScrollText} title={filtered ? 'No entry matches' : 'Nothing has been done yet'}>
              {filtered
                ? 'Widen the filters above.'
                : 'Each reap, signal and drain is recorded here before it happens, and again with its outcome.'}
            </EmptyState>
          </QueryNotice>
        }
      />
      {selected && (
        <AuditPane entry={selected} onShowRequest={() => refine({ requestId: selected.requestId })} />
      )}
    </Page>
  );
}

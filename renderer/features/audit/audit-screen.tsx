import { ScrollText, X } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { AUDIT_EVENTS, type AuditEntry, OUTCOMES } from '../../../shared/contract/reap';
import { plural } from '../../../shared/format';
import { call } from '../../client/bridge';
import type { Input } from '../../client/routes';
import { useQuery } from '../../client/use-query';
import { useChoice, useText } from '../../state/choices';
import { navigateWith, select, useSelection } from '../../state/navigation';
import { Button } from '../../ui/button';
import { FilterInput, Select } from '../../ui/fields';
import { Page } from '../../ui/panel';
import { PERIODS } from '../../ui/periods';
import { EmptyState } from '../../ui/states';
import { DataTable } from '../../ui/table/data-table';
import { QueryNotice } from '../../ui/table/query-notice';
import { useNow } from '../../ui/use-now';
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

const EVENTS = anyOr('Any event', AUDIT_EVENTS);
const OUTCOME_CHOICES = anyOr('Any outcome', OUTCOMES);
const NO_CURSORS: number[] = [];

async function everyEntry(filter: Filter, before?: number): Promise<AuditEntry[]> {
  const reply = await call('audit.query', { ...filter, before, limit: 10_000 });
  if (!reply.ok) throw new Error(reply.message);
  const { entries, next } = reply.value;
  return next === null ? entries : [...entries, ...(await everyEntry(filter, next))];
}

export function AuditScreen(): ReactElement {
  const [text, setText] = useText('q');
  const [event, setEvent] = useChoice('event', EVENTS);
  const [outcome, setOutcome] = useChoice('outcome', OUTCOME_CHOICES);
  const [reach, setReach] = useChoice('period', REACHES);
  const [request, setRequest] = useText('request');
  const now = useNow(60_000);
  const filter: Filter = {
    text: text.trim() || undefined,
    event: event || undefined,
    outcome: outcome || undefined,
    since: reach === 0 ? undefined : now - 1000 * reach,
    wholeRequest: request || undefined,
  };
  const listing = JSON.stringify([text, event, outcome, reach, request]);
  /** Where each page before this one ended. */
  const [paged, setPaged] = useState({ listing, cursors: NO_CURSORS });
  const cursors = paged.listing === listing ? paged.cursors : NO_CURSORS;
  const setCursors = (next: number[]): void => setPaged({ listing, cursors: next });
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
        listing={`${listing} ${cursors.join()}`}
        arrangement={String(page.superseded)}
        selection={{ id: selectedId, onSelect: select }}
        allRows={() => everyEntry(filter)}
        toolbar={
          <>
            <FilterInput
              label="Filter the audit log"
              placeholder="Node, user, PID, request or text"
              value={text}
              onChange={setText}
            />
            <Select label="Event" value={event} options={EVENTS} onChange={setEvent} />
            <Select label="Outcome" value={outcome} options={OUTCOME_CHOICES} onChange={setOutcome} />
            <Select label="Period" value={reach} options={REACHES} onChange={setReach} />
            {request !== '' && (
              <Button icon={X} onClick={() => setRequest('')}>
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
        <AuditPane
          entry={selected}
          onShowRequest={() => navigateWith('audit', { request: selected.requestId })}
        />
      )}
    </Page>
  );
}

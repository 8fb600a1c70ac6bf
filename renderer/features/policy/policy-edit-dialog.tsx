import { ArrowRight } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import type { PolicyEdit, PolicyPreview, VerdictChange } from '../../../shared/contract/policy';
import { plural } from '../../../shared/format';
import { failureOf, send } from '../../client/send';
import { useQuery } from '../../client/use-query';
import { useReadOnly } from '../../client/use-session';
import { VerdictBadge } from '../../ui/badge';
import { FormDialog } from '../../ui/form-dialog';
import { Callout, EmptyState, Failure, Loading } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { explainObstacle } from '../reap/obstacle';
import { OutlookTable } from './outlook-table';
import './policy.css';

const COLUMNS: Column<VerdictChange>[] = [
  { id: 'user', header: 'User', width: 120, value: ({ user }) => user },
  { id: 'command', header: 'Command', width: 160, grow: 2, mono: true, value: ({ command }) => command },
  { id: 'hosts', header: 'Nodes', width: 120, grow: 1, value: ({ hosts }) => hosts },
  {
    id: 'processCount',
    header: 'Processes',
    width: 92,
    numeric: true,
    value: ({ processCount }) => processCount,
  },
  {
    id: 'change',
    header: 'Verdict',
    width: 214,
    value: ({ from, to }) => `${from} to ${to}`,
    cell: ({ from, to }) => (
      <>
        <VerdictBadge verdict={from} />
        <ArrowRight className="muted" />
        <VerdictBadge verdict={to} />
      </>
    ),
  },
];

/** Stands in the key of a query that is not made. */
const NO_EDIT: PolicyEdit = { kind: 'scheduler', scheduler: 'auto' };

function Preview({
  preview: { file, added, removed, changes, processCount, caution, outlook },
}: {
  preview: PolicyPreview;
}): ReactElement {
  return (
    <>
      {caution !== null && <Callout>{caution}</Callout>}
      <div className="policy-diff">
        <p className="muted small truncate" title={file}>
          {file}
        </p>
        {removed.map((line, index) => (
          <pre key={index} data-tone="warning">
            - {line}
          </pre>
        ))}
        {added.map((line, index) => (
          <pre key={index} data-tone="ok">
            + {line}
          </pre>
        ))}
      </div>
      {outlook && changes.length === 0 ? (
        <OutlookTable outlook={outlook} maxRows={5} />
      ) : (
        <DataTable
          label="Verdict changes"
          rows={changes}
          columns={COLUMNS}
          rowId={({ user, command, from, to }) => [user, command, from, to].join('\n')}
          maxRows={6}
          toolbar={<h2>The verdict changes for {plural(processCount, 'process')}</h2>}
          empty={
            <EmptyState title="No verdict changes now">
              The edit applies to whatever runs from now on.
            </EmptyState>
          }
        />
      )}
    </>
  );
}

interface PolicyEditDialogProps {
  title: string;
  /** Null while its fields are not filled in. */
  edit: PolicyEdit | null;
  /** Kept as a comment beside the new line. */
  note?: string;
  /** The fields that shape the edit. */
  children?: ReactNode;
}

/** Shows what an edit would do to the verdicts and to the file, and writes it only after that. */
export function PolicyEditDialog({ title, edit, note, children }: PolicyEditDialogProps): ReactElement {
  const readOnly = useReadOnly();
  const preview = useQuery(
    'policy.preview',
    { edit: edit ?? NO_EDIT },
    { intervalMs: false, enabled: edit !== null },
  );
  const shown = edit ? preview.data : undefined;
  async function submit(): Promise<string | null> {
    if (!edit) return null;
    const reply = await send('policy.apply', {
      edit,
      revision: preview.data?.revision,
      note: note?.trim() || undefined,
    });
    // The file may have changed under the preview.
    if (!reply.ok) await preview.askAgain();
    return failureOf(reply);
  }
  return (
    <FormDialog
      title={title}
      wide
      submitLabel="Write to the policy"
      ready={!readOnly && shown !== undefined && !preview.superseded && preview.error === null}
      submit={submit}
    >
      {children}
      {readOnly && <Callout>{explainObstacle('Read-only')}</Callout>}
      {shown ? (
        <Preview preview={shown} />
      ) : (
        edit && preview.error === null && <Loading>Judging with the edit…</Loading>
      )}
      <Failure message={edit && preview.error} />
    </FormDialog>
  );
}

import { CircleCheck, CircleDashed, Clock, Send, TriangleAlert } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { type Delivery, GIVE_UP_MS, NOTICE_KINDS } from '../../../shared/contract/notices';
import { formatDateTime, plural } from '../../../shared/format';
import { describeDelivery } from '../../../shared/notices';
import { send } from '../../client/send';
import { useQuery } from '../../client/use-query';
import { useReadOnly } from '../../client/use-session';
import { useText } from '../../state/choices';
import { openDialog } from '../../state/dialog';
import { navigate } from '../../state/navigation';
import { showToast } from '../../state/toasts';
import { ActionButton } from '../../ui/action-button';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Segmented, TextField } from '../../ui/fields';
import { FormDialog } from '../../ui/form-dialog';
import { Page, Panel } from '../../ui/panel';
import { PlainText } from '../../ui/plain-text';
import { Callout, EmptyState, Loaded } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';

const KINDS = NOTICE_KINDS.map((value) => ({ value, label: value.charAt(0).toUpperCase() + value.slice(1) }));

const LOOKS = {
  sent: { tone: 'ok', icon: CircleCheck, quiet: true },
  simulated: { icon: CircleDashed, quiet: true },
  waiting: { icon: Clock },
  failed: { tone: 'warning', icon: TriangleAlert },
} as const;

const COLUMNS: Column<Delivery>[] = [
  { id: 'at', header: 'Time', width: 160, value: ({ createdAt }) => formatDateTime(createdAt) },
  { id: 'kind', header: 'Kind', width: 76, value: ({ kind }) => kind },
  { id: 'user', header: 'User', width: 112, phoneWidth: 112, roomyOnly: true, value: ({ user }) => user },
  { id: 'to', header: 'To', width: 190, grow: 1, value: ({ to, channel }) => to ?? channel },
  {
    id: 'state',
    header: 'State',
    width: 108,
    phoneWidth: 108,
    value: ({ state }) => state,
    cell: ({ state }) => <Badge {...LOOKS[state]}>{state}</Badge>,
  },
  {
    id: 'what',
    header: 'Subject, or why not',
    width: 220,
    grow: 4,
    value: (row) => row.detail ?? row.subject,
  },
];

const isHeldUp = ({ state, detail, kind, at }: Delivery): boolean =>
  kind !== 'test' &&
  (state === 'failed' ? Date.now() - at < GIVE_UP_MS : state === 'waiting' && detail !== null);

function TestDialog(): ReactElement {
  const [user, setUser] = useState('');
  async function submit(): Promise<string | null> {
    const reply = await send('notices.test', { user: user.trim() || undefined });
    if (!reply.ok) return reply.message;
    const results = reply.value.map(describeDelivery).join('\n');
    if (reply.value.some(({ state }) => state === 'failed' || state === 'waiting')) return results;
    showToast('ok', results);
    return null;
  }
  return (
    <FormDialog title="Send a test message" submitLabel="Send" ready submit={submit}>
      <TextField label="User" hint="Leave it empty for the admins." value={user} onChange={setUser} />
    </FormDialog>
  );
}

function Preview(): ReactElement {
  const [chosen, choose] = useText('preview');
  const kind = NOTICE_KINDS.find((each) => each === chosen) ?? 'warning';
  return (
    <Panel
      title="Preview"
      actions={<Segmented label="Kind" value={kind} options={KINDS} onChange={choose} />}
    >
      <Loaded query={useQuery('notices.preview', { kind }, { intervalMs: 10_000 })}>
        {({ goesTo, subject, body }) => (
          <PlainText>{`To: ${goesTo.join('; ') || 'nobody'}\nSubject: ${subject}\n\n${body}`}</PlainText>
        )}
      </Loaded>
    </Panel>
  );
}

export function NoticesScreen(): ReactElement {
  const query = useQuery('notices.list', {}, { intervalMs: 2000 });
  const canTest = !useReadOnly() && Boolean(query.data?.channels.length);
  return (
    <Page
      title="Notices"
      subtitle={<span className="truncate">Mail and chat messages to owners and admins</span>}
      actions={
        <Button icon={Send} disabled={!canTest} onClick={() => openDialog(<TestDialog />)}>
          Send a test…
        </Button>
      }
    >
      <Loaded query={query}>
        {({ channels, rows, more }) => (
          <>
            {channels.length === 0 && (
              <Callout>
                Owners are told only on their terminals. Add <code>notify.mail</code> or{' '}
                <code>notify.chat</code> to the policy file.
              </Callout>
            )}
            {rows.some(isHeldUp) && (
              <Callout
                action={
                  <ActionButton route="notices.retry" input={{}}>
                    Try again now
                  </ActionButton>
                }
              >
                {plural(rows.filter(isHeldUp).length, 'notice')} did not get through.
              </Callout>
            )}
            <DataTable
              label="Notices"
              rows={rows}
              columns={COLUMNS}
              rowId={({ id }) => id}
              onOpen={(row) => row.user !== null && navigate('users', row.user)}
              primary
              filterable
              maxRows={10}
              footer={more ? `The last ${rows.length}. A user’s page has their earlier ones.` : undefined}
              empty={<EmptyState title="No notices yet">A warning, a limit or a reap sends one.</EmptyState>}
            />
            <Preview />
          </>
        )}
      </Loaded>
    </Page>
  );
}

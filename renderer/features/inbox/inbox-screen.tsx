import type { ReactElement } from 'react';
import { useReadOnly } from '../../client/use-session';
import { setChoices, useChoice, useText } from '../../state/choices';
import { useCommands } from '../../state/commands';
import { openDialog } from '../../state/dialog';
import { Button } from '../../ui/button';
import { Segmented } from '../../ui/fields';
import { Page } from '../../ui/panel';
import { ScopeDialog } from '../reap/scope-dialog';
import { InboxTable } from './inbox-table';
import { OutsideJobsNotice, OutsideJobsTable } from './outside-jobs';
import { SnoozeTable } from './snooze-table';
import { StillPaused } from './still-paused';

const TABS = [
  { value: 'inbox', label: 'Inbox' },
  { value: 'snoozed', label: 'Snoozed' },
  { value: 'outside', label: 'Outside jobs' },
] as const;

export function InboxScreen(): ReactElement {
  const [tab] = useChoice('tab', TABS);
  // The lists have different filters.
  const setTab = (next: typeof tab): void =>
    setChoices({ tab: next === 'inbox' ? undefined : next, q: undefined, sort: undefined });
  const [query, setQuery] = useText('q');
  const readOnly = useReadOnly();
  const reapBy = (): void => openDialog(<ScopeDialog where={tab === 'inbox' ? query : ''} />);
  useCommands('Rogue', [
    { id: 'reap.scope', title: 'Reap by user, job, nodes or search…', keys: ['R'], run: reapBy },
    {
      id: 'inbox.tab',
      title: 'Inbox or snoozed',
      keys: ['v'],
      run: () => setTab(tab === 'inbox' ? 'snoozed' : 'inbox'),
    },
  ]);
  return (
    <Page
      title="Rogues"
      subtitle={<Segmented label="List" value={tab} options={TABS} onChange={setTab} />}
      actions={
        <Button disabled={readOnly} onClick={reapBy}>
          Reap by…
        </Button>
      }
    >
      <StillPaused />
      {tab === 'inbox' && <OutsideJobsNotice onShow={() => setTab('outside')} />}
      {tab === 'inbox' && <InboxTable query={query} onQuery={setQuery} />}
      {tab === 'snoozed' && <SnoozeTable />}
      {tab === 'outside' && <OutsideJobsTable />}
    </Page>
  );
}

import type { ReactElement } from 'react';
import { setChoices, useChoice, useText } from '../../state/choices';
import { useCommands } from '../../state/commands';
import { openDialog } from '../../state/dialog';
import { RouteButton } from '../../ui/action-button';
import { Segmented } from '../../ui/fields';
import { Page } from '../../ui/panel';
import { ScopeDialog } from '../reap/scope-dialog';
import { InboxTable } from './inbox-table';
import { OutsideJobsNotice, OutsideJobsTable } from './outside-jobs';
import { SnoozeTable } from './snooze-table';
import { StillPaused } from './still-paused';
import { TimeRequests } from './time-requests';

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
        <RouteButton route="reap.run" onClick={reapBy}>
          Reap by…
        </RouteButton>
      }
    >
      <StillPaused />
      <TimeRequests />
      {tab === 'inbox' && <OutsideJobsNotice onShow={() => setTab('outside')} />}
      {tab === 'inbox' && <InboxTable query={query} onQuery={setQuery} />}
      {tab === 'snoozed' && <SnoozeTable />}
      {tab === 'outside' && <OutsideJobsTable />}
    </Page>
  );
}

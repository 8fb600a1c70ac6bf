import { CalendarOff } from 'lucide-react';
import type { ReactElement } from 'react';
import { useQuery } from '../../client/use-query';
import { navigate, type ScreenProps } from '../../state/navigation';
import { Button } from '../../ui/button';
import { Page } from '../../ui/panel';
import { EmptyState } from '../../ui/states';
import { JobPage } from './job-page';
import { JobTable } from './job-table';

function JobList(): ReactElement {
  const mode = useQuery('fleet.summary', {}).data?.schedulerMode;
  return (
    <Page title="Jobs" subtitle="What each job uses, against what it was granted">
      {mode === 'none' || mode === 'undecided' ? (
        <EmptyState
          icon={CalendarOff}
          title="No scheduler is being asked"
          action={<Button onClick={() => navigate('users')}>See users instead</Button>}
        >
          Jobs are listed once the policy names a scheduler, or one is found on the nodes.
        </EmptyState>
      ) : (
        <JobTable />
      )}
    </Page>
  );
}

export function JobsScreen({ subject }: ScreenProps): ReactElement {
  return subject === null ? <JobList /> : <JobPage id={subject} />;
}

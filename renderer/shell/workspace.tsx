import { type ReactElement, useEffect } from 'react';
import type { Session } from '../../shared/contract/session';
import { forgetCluster } from '../client/query-client';
import { useQuery } from '../client/use-query';
import { useShowsAllClusters } from '../client/use-session';
import { ChooseCluster } from '../features/clusters/choose-cluster';
import { undoAllReaps } from '../features/reap/quick-reaps';
import { useNavigation } from '../state/address-bar';
import { closeDialog } from '../state/dialog';
import { resetNavigation, useViewedCluster } from '../state/navigation';
import { Button } from '../ui/button';
import { Sourced } from '../ui/known';
import { EmptyState } from '../ui/states';
import { Banners } from './banners';
import { ErrorBoundary } from './error-boundary';
import { SCREENS } from './screens';
import { Sidebar } from './sidebar';
import { StatusBar } from './status-bar';

/** Nothing that was meant for one cluster may reach the next. */
function dropPending(): void {
  undoAllReaps();
  closeDialog();
}

function leaveCluster(): void {
  dropPending();
  resetNavigation();
  forgetCluster();
}

useNavigation.subscribe((now, before) => now.place.cluster !== before.place.cluster && dropPending());

function CurrentScreen(): ReactElement {
  const id = useNavigation(({ place }) => place.screen);
  const subject = useNavigation(({ place }) => place.subject);
  const screen = SCREENS.find((candidate) => candidate.id === id);
  const Component = useShowsAllClusters() ? (screen?.forAllClusters ?? ChooseCluster) : screen?.component;
  if (Component === undefined)
    return (
      <EmptyState title={`There is no screen called ${id}`}>
        The link may be cut off or mistyped. Choose a screen.
      </EmptyState>
    );
  return (
    <ErrorBoundary key={`${id} ${subject}`}>
      <Component subject={subject} />
    </ErrorBoundary>
  );
}

function Frame({ session, children }: { session: Session; children: ReactElement }): ReactElement {
  const summary = useQuery('fleet.summary', {});
  return (
    <div className="workspace">
      <Sidebar session={session} summary={summary.data} />
      <main>
        <Banners session={session} summary={summary} />
        <Sourced query={summary} ownGaps={false}>
          {children}
        </Sourced>
      </main>
      <StatusBar session={session} summary={summary} />
    </div>
  );
}

export function Workspace({ session }: { session: Session }): ReactElement {
  useEffect(() => leaveCluster, []);
  const viewed = useViewedCluster();
  const isGone = viewed !== undefined && !session.clusters?.includes(viewed);
  if (isGone)
    return (
      <EmptyState
        title={`No cluster called ${viewed} is open here`}
        action={<Button onClick={resetNavigation}>Show what is open</Button>}
      >
        The link may be another console’s.
      </EmptyState>
    );
  return (
    <Frame key={viewed} session={session}>
      <CurrentScreen />
    </Frame>
  );
}

import { type ReactElement, useEffect } from 'react';
import type { Session } from '../../shared/contract/session';
import { forgetCluster } from '../client/query-client';
import { useQuery } from '../client/use-query';
import { undoAllReaps } from '../features/reap/quick-reaps';
import { closeDialog } from '../state/dialog';
import { resetNavigation, useNavigation } from '../state/navigation';
import { setCursor } from '../state/time';
import { Banners } from './banners';
import { ErrorBoundary } from './error-boundary';
import { SCREENS } from './screens';
import { Sidebar } from './sidebar';
import { StatusBar } from './status-bar';

/** Nothing that was meant for one cluster may reach the next. */
function leaveCluster(): void {
  undoAllReaps();
  closeDialog();
  resetNavigation();
  setCursor(null);
  forgetCluster();
}

function CurrentScreen(): ReactElement | null {
  const id = useNavigation(({ place }) => place.screen);
  const subject = useNavigation(({ place }) => place.subject);
  const screen = SCREENS.find((candidate) => candidate.id === id);
  if (screen === undefined) return null;
  return (
    <ErrorBoundary key={`${id} ${subject}`}>
      <screen.component subject={subject} />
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
        {children}
      </main>
      <StatusBar session={session} summary={summary} />
    </div>
  );
}

export function Workspace({ session }: { session: Session }): ReactElement {
  useEffect(() => leaveCluster, []);
  return (
    <Frame session={session}>
      <CurrentScreen />
    </Frame>
  );
}

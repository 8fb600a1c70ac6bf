import { CircleQuestionMark, History, OctagonPause, RotateCw, Unplug } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { FleetSummary } from '../../shared/contract/fleet';
import { POLICY_PROBLEM_KEY } from '../../shared/contract/policy';
import type { Notice, Session } from '../../shared/contract/session';
import { formatDateTime, formatTime } from '../../shared/format';
import { type Query, useQuery } from '../client/use-query';
import { TimeRequestBanner } from '../features/inbox/time-requests';
import { PolicyProblemsBanner } from '../features/policy/policy-problems-banner';
import { SchedulerChoiceDialog } from '../features/policy/scheduler-choice-dialog';
import { useNavigation } from '../state/address-bar';
import { openDialog } from '../state/dialog';
import { navigate } from '../state/navigation';
import { setCursor, useTime } from '../state/time';
import { RouteButton } from '../ui/action-button';
import { Button } from '../ui/button';
import { Callout } from '../ui/states';
import { SCREENS } from './screens';

function PastBanner(): ReactElement | null {
  const cursor = useTime((time) => time.cursor);
  const place = useNavigation((navigation) => navigation.place);
  if (cursor === null) return null;
  const travels = SCREENS.find(({ id }) => id === place.screen)?.showsPast?.(place.subject);
  return (
    <Callout
      tone="accent"
      icon={History}
      action={
        <Button small onClick={() => setCursor(null)}>
          Back to now
        </Button>
      }
    >
      {travels
        ? `Showing ${formatDateTime(cursor)}.`
        : `This screen is live; the time cursor is at ${formatDateTime(cursor)}.`}
    </Callout>
  );
}

function CrashBanner(): ReactElement | null {
  const crashedAt = useQuery('desktop.state', {}).data?.crashedAt ?? null;
  const [dismissed, setDismissed] = useState<number | null>(null);
  if (crashedAt === null || crashedAt === dismissed) return null;
  return (
    <Callout
      icon={RotateCw}
      action={
        <Button small onClick={() => setDismissed(crashedAt)}>
          Dismiss
        </Button>
      }
    >
      The engine stopped at {formatTime(crashedAt)} and restarts by itself. The audit log has the outcome of
      any reap that was under way.
    </Callout>
  );
}

function BreakerBanner(): ReactElement | null {
  const breaker = useQuery('enforcement.status', {}, { intervalMs: 3000 }).data?.breaker;
  const onItsScreen = useNavigation(({ place }) => place.screen === 'enforcement');
  if (!breaker || onItsScreen) return null;
  return (
    <Callout
      tone="danger"
      icon={OctagonPause}
      action={
        <Button small onClick={() => navigate('enforcement')}>
          Review
        </Button>
      }
    >
      Automatic reaping is halted: {breaker.cause}
    </Callout>
  );
}

const isPolicyProblem = ({ key }: Notice): boolean => key.startsWith(POLICY_PROBLEM_KEY);

export function Banners({
  session,
  summary,
}: {
  session: Session;
  summary: Query<FleetSummary>;
}): ReactElement {
  // The breaker has a banner of its own, which consoles other than the enforcer show too.
  const notices = session.notices.filter(
    (notice) => !/^breaker(?: |$)/.test(notice.key) && !isPolicyProblem(notice),
  );
  const failing = summary.data?.schedulers.filter(({ state }) => state !== 'complete' && state !== 'pending');
  return (
    <div className="banners stack tight" aria-live="polite">
      {summary.stale && (
        <Callout icon={Unplug}>
          <strong>What you see is stale, and nothing can be reaped.</strong>{' '}
          {summary.error ?? 'The engine is slow to answer'}. The console keeps trying.
        </Callout>
      )}
      <CrashBanner />
      {notices.map(({ key, message }) => (
        <Callout key={key}>{message}</Callout>
      ))}
      <PolicyProblemsBanner problems={session.notices.filter(isPolicyProblem)} />
      {failing?.map(({ label, state, cause }) => (
        <Callout
          key={label}
          action={
            <Button small onClick={() => navigate('doctor')}>
              Run the doctor
            </Button>
          }
        >
          <strong>
            {label} is {state}, so what it would decide stays unknown.
          </strong>{' '}
          {cause}
        </Callout>
      ))}
      {summary.data?.schedulerMode === 'undecided' && !summary.data.clusters && (
        <Callout
          icon={CircleQuestionMark}
          action={
            <RouteButton route="policy.apply" small onClick={() => openDialog(<SchedulerChoiceDialog />)}>
              Choose a scheduler…
            </RouteButton>
          }
        >
          <strong>No scheduler was found.</strong> Users’ processes stay unknown until you say who may be on
          these nodes.
        </Callout>
      )}
      <BreakerBanner />
      <TimeRequestBanner />
      <PastBanner />
    </div>
  );
}

import { CircleCheck, CircleDashed, FlaskConical, Lock, TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { FleetSummary } from '../../shared/contract/fleet';
import type { Session } from '../../shared/contract/session';
import { describeCoverage } from '../../shared/coverage';
import type { SchedulerMode, SchedulerStatus } from '../../shared/scheduler';
import type { Query } from '../client/use-query';
import { Badge } from '../ui/badge';
import { SignedIn } from '../ui/signed-in';

const MODES: Record<SchedulerMode, string | null> = {
  none: 'Reservations only',
  searching: 'Looking for a scheduler',
  undecided: 'No scheduler found',
  asking: null,
};

function SchedulerBadge({ status: { label, state, cause, via } }: { status: SchedulerStatus }): ReactElement {
  if (state === 'pending')
    return (
      <Badge quiet icon={CircleDashed}>
        Asking {label}
      </Badge>
    );
  if (state === 'complete')
    return (
      <Badge quiet tone="ok" icon={CircleCheck} title={via ? `Asked through ${via}` : undefined}>
        {label}
      </Badge>
    );
  return (
    <Badge tone="warning" icon={TriangleAlert} title={cause ?? undefined}>
      {label} {state}
    </Badge>
  );
}

function describePace({ intervalMs, backgroundIntervalMs }: FleetSummary): string {
  const pace = `Sampled every ${intervalMs / 1000} s`;
  if (backgroundIntervalMs <= intervalMs) return pace;
  return `${pace}; nodes not on screen every ${Math.round(backgroundIntervalMs / 1000)} s`;
}

export function StatusBar({
  session,
  summary,
}: {
  session: Session;
  summary: Query<FleetSummary>;
}): ReactElement {
  const { data, stale } = summary;
  const isSimulated = data?.clusters?.every(({ simulated }) => simulated) ?? session.cluster?.simulated;
  return (
    <footer className="status-bar row muted" aria-label="Status">
      {isSimulated && (
        <Badge tone="accent" icon={FlaskConical}>
          Simulated
        </Badge>
      )}
      {session.access && <SignedIn access={session.access} />}
      {session.readOnly && <Badge icon={Lock}>Read-only</Badge>}
      <span className="truncate grow">
        {data && `${stale ? 'Last known: ' : ''}${describeCoverage(data)}`}
      </span>
      {data && !data.clusters && !stale && (
        <>
          {MODES[data.schedulerMode]}
          {data.schedulers.map((status) => (
            <SchedulerBadge key={status.label} status={status} />
          ))}
          <span>{describePace(data)}</span>
        </>
      )}
    </footer>
  );
}

import { Eye, EyeOff, HeartPulse, Unplug, Wrench, CircleQuestionMark } from 'lucide-react';
import type { ReactElement } from 'react';
import type { NodeDetail } from '../../../../shared/contract/fleet';
import { formatDateTime, printable } from '../../../../shared/format';
import { useQuery } from '../../../client/use-query';
import { openDialog } from '../../../state/dialog';
import { navigate } from '../../../state/navigation';
import { ActionButton, RouteButton } from '../../../ui/action-button';
import { Button } from '../../../ui/button';
import { Callout } from '../../../ui/states';
import { LoginNodeDialog } from '../../policy/login-node-dialog';
import { explainObstacle } from '../../reap/obstacle';

export function NodeNotices({ detail: { summary, report } }: { detail: NodeDetail }): ReactElement {
  const { name, state, error, sampledAt, partlyVisible, privilege, suggestedLoginNode } = summary;
  const maintenance = useQuery('enforcement.status', {}, { intervalMs: 3000 }).data?.maintenance.find(
    ({ host }) => host === name,
  );
  const doctor = (
    <Button small onClick={() => navigate('doctor', name)}>
      Run the doctor
    </Button>
  );
  return (
    <>
      {(state === 'stale' || state === 'offline') && (
        <Callout
          icon={Unplug}
          action={
            <>
              <ActionButton route="fleet.reconnect" input={{}}>
                Try again
              </ActionButton>
              {doctor}
            </>
          }
        >
          <strong>{printable(error ?? `The node is ${state}`)}</strong>
          {sampledAt !== null &&
            ` · This is how it was at ${formatDateTime(sampledAt)}, and nothing here can be reaped.`}
        </Callout>
      )}
      {partlyVisible !== null && (
        <Callout icon={EyeOff} action={doctor}>
          <strong>Partly visible.</strong> {partlyVisible}
        </Callout>
      )}
      {privilege === 'none' && (
        <Callout tone="neutral" icon={Eye} action={doctor}>
          <strong>View-only.</strong> {explainObstacle('View-only')}
        </Callout>
      )}
      {suggestedLoginNode && (
        <Callout
          icon={CircleQuestionMark}
          action={
            <RouteButton
              route="policy.apply"
              small
              onClick={() => openDialog(<LoginNodeDialog host={name} />)}
            >
              Say which it is…
            </RouteButton>
          }
        >
          <strong>Is this a login node?</strong> It runs the scheduler’s controller too. Until you say, it is
          kept out of bulk and automatic reaping.
        </Callout>
      )}
      {report?.health && (
        <Callout tone={report.drained ? 'warning' : 'neutral'} icon={HeartPulse}>
          <strong>The scheduler reports:</strong> {printable(report.health)}
          {report.healthAt !== null && ` (${formatDateTime(report.healthAt)})`}
        </Callout>
      )}
      {maintenance && (
        <Callout
          tone="neutral"
          icon={Wrench}
          action={
            maintenance.operator !== null && (
              <ActionButton route="enforcement.endMaintenance" input={{ hosts: [name] }}>
                End maintenance
              </ActionButton>
            )
          }
        >
          <strong>In maintenance, with no automatic action:</strong> {maintenance.reason}
        </Callout>
      )}
    </>
  );
}

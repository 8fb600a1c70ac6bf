import { BellOff, Clock } from 'lucide-react';
import type { ReactElement } from 'react';
import type { OwnRogue } from '../../../shared/contract/own';
import { formatDateTime, plural, printable } from '../../../shared/format';
import { placeOf } from '../../../shared/in-cluster';
import { openDialog } from '../../state/dialog';
import { RouteButton } from '../../ui/action-button';
import { Badge } from '../../ui/badge';
import { CommandLine } from '../../ui/detail-pane';
import { Panel } from '../../ui/panel';
import { describePeriod } from '../../ui/periods';
import { AskForTimeDialog, EndDialog } from './own-dialogs';

function describeRequest({ seconds, at, answer }: NonNullable<OwnRogue['request']>): string {
  const asked = `You asked for ${describePeriod(seconds)} at ${formatDateTime(at)}.`;
  if (!answer) return `${asked} No answer yet.`;
  const verdict = answer.until === null ? 'Declined' : `Granted until ${formatDateTime(answer.until)}`;
  return `${asked} ${verdict}${answer.note ? `: ${printable(answer.note)}` : '.'}`;
}

export function OwnRoguePanel({ rogue }: { rogue: OwnRogue }): ReactElement {
  const { pid, args, processCount, why, deadline, snoozedUntil, obstacle, request } = rogue;
  return (
    <Panel title={`PID ${pid} on ${placeOf(rogue)}`} hint={plural(processCount, 'process')}>
      <div className="stack tight">
        <CommandLine args={args} />
        <p>
          {why} {obstacle}
        </p>
        {request && <p>{describeRequest(request)}</p>}
        <div className="row own-actions">
          <RouteButton route="own.askForTime" onClick={() => openDialog(<AskForTimeDialog rogue={rogue} />)}>
            Ask for more time…
          </RouteButton>
          <RouteButton
            route="own.end"
            variant="danger-quiet"
            disabled={obstacle !== null}
            onClick={() => openDialog(<EndDialog rogue={rogue} />)}
          >
            End…
          </RouteButton>
          {deadline !== null && (
            <Badge tone="danger" icon={Clock}>
              Deadline {formatDateTime(deadline)}
            </Badge>
          )}
          {snoozedUntil !== null && (
            <Badge tone="ok" icon={BellOff}>
              May run until {formatDateTime(snoozedUntil)}
            </Badge>
          )}
        </div>
      </div>
    </Panel>
  );
}

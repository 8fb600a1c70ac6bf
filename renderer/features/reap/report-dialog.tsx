import { BellRing } from 'lucide-react';
import type { ReactElement } from 'react';
import type { ReapReport, ReapResult } from '../../../shared/contract/reap';
import { formatDateTime } from '../../../shared/format';
import { splitQualified } from '../../../shared/in-cluster';
import { describeRemaining } from '../../../shared/remaining';
import { wasTold } from '../../../shared/told';
import { closeDialog, openDialog } from '../../state/dialog';
import { showCluster } from '../../state/navigation';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Callout } from '../../ui/states';
import { DrainDialog } from './node-action-dialogs';
import { ResultTable } from './result-table';

const MOST_OWNERS = 5;

function ownersOf(results: readonly ReapResult[]): string {
  const owners = [...new Set(results.map(({ user, host }) => `${user} on ${host}`))];
  return owners.length > MOST_OWNERS
    ? `${owners.slice(0, MOST_OWNERS).join(', ')} and ${owners.length - MOST_OWNERS} more`
    : owners.join(', ');
}

function Warned({ results, deadline }: { results: ReapResult[]; deadline: number }): ReactElement {
  const warned = results.filter(({ outcome }) => outcome === 'warned');
  if (warned.length === 0)
    return <Callout>Nobody was warned, and no deadline is set. The table says why.</Callout>;
  const told = warned.filter(({ detail }) => wasTold(detail));
  const unreached = warned.filter(({ detail }) => !wasTold(detail));
  return (
    <Callout tone={unreached.length > 0 ? 'warning' : 'accent'} icon={BellRing}>
      {told.length > 0 && `Told on a terminal: ${ownersOf(told)}. `}
      {unreached.length > 0 && <strong>Reached on no terminal: {ownersOf(unreached)}. </strong>}
      What was warned and is still rogue at {formatDateTime(deadline)} is reaped then, unless you cancel it
      under Enforcement.
    </Callout>
  );
}

export function ReportDialog({
  report: { results, deadline, drainable, failures, remaining = 0 },
}: {
  report: ReapReport;
}): ReactElement {
  const drain = (): void => {
    const places = drainable.map(splitQualified);
    const { cluster } = places[0] ?? {};
    if (cluster !== undefined) showCluster(cluster, 'nodes');
    const hosts = places.filter((place) => place.cluster === cluster).map(({ id }) => id);
    openDialog(<DrainDialog hosts={hosts} suggestedReason="A process survived KILL" />);
  };
  return (
    <Dialog
      title="Outcome"
      wide
      onClose={closeDialog}
      footer={
        <Button variant="primary" data-autofocus onClick={closeDialog}>
          Done
        </Button>
      }
    >
      {failures?.map((failure) => (
        <Callout key={failure}>No outcome from {failure}</Callout>
      ))}
      {deadline !== null && <Warned results={results} deadline={deadline} />}
      {remaining > 0 && <Callout>{describeRemaining(remaining)}.</Callout>}
      {drainable.length > 0 && (
        <Callout
          action={
            <Button small onClick={drain}>
              Drain…
            </Button>
          }
        >
          A process survived KILL on {drainable.join(', ')}. Draining keeps new jobs away from it.
        </Callout>
      )}
      <ResultTable label="Processes" results={results} maxRows={12} />
    </Dialog>
  );
}

import { BellRing } from 'lucide-react';
import type { ReactElement } from 'react';
import type { ReapReport } from '../../../shared/contract/reap';
import { formatTime } from '../../../shared/format';
import { splitQualified } from '../../../shared/in-cluster';
import { closeDialog, openDialog } from '../../state/dialog';
import { showCluster } from '../../state/navigation';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Callout } from '../../ui/states';
import { DrainDialog } from './node-action-dialogs';
import { ResultTable } from './result-table';

export function ReportDialog({
  report: { results, deadline, drainable, failures },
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
      {deadline !== null && (
        <Callout tone="accent" icon={BellRing}>
          The owners have been told. What is still rogue at {formatTime(deadline, { seconds: true })} is
          reaped then, unless you cancel it under Enforcement.
        </Callout>
      )}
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

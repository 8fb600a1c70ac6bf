import { CircleCheck, Info, OctagonAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { FleetSummary } from '../../../shared/contract/fleet';
import { describeCoverage, isAllClear } from '../../../shared/coverage';

export function Coverage({ summary }: { summary: FleetSummary }): ReactElement {
  const [Icon, tone] =
    summary.counts.rogue > 0
      ? [OctagonAlert, 'danger']
      : isAllClear(summary)
        ? [CircleCheck, 'ok']
        : [Info, 'warning'];
  return (
    <>
      <Icon className="toned" data-tone={tone} />
      <output className="truncate" aria-label="Coverage" aria-live="off">
        {describeCoverage(summary)}
      </output>
    </>
  );
}

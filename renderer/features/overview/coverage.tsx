import { CircleCheck, Clock, Info, OctagonAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { FleetSummary } from '../../../shared/contract/fleet';
import { describeCoverage, isAllClear } from '../../../shared/coverage';
import { useKnown } from '../../ui/known';

export function Coverage({ summary }: { summary: FleetSummary }): ReactElement {
  const isOld = useKnown().known === 'old';
  const [Icon, tone] = isOld
    ? [Clock, 'warning']
    : summary.counts.rogue > 0
      ? [OctagonAlert, 'danger']
      : isAllClear(summary)
        ? [CircleCheck, 'ok']
        : [Info, 'warning'];
  return (
    <>
      <Icon className="toned" data-tone={tone} />
      <output className="truncate" aria-label="Coverage" aria-live="off">
        {isOld && 'Last known: '}
        {describeCoverage(summary)}
      </output>
    </>
  );
}

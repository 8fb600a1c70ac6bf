import { Clock, Eye, LoaderCircle, Lock, TriangleAlert, Undo2 } from 'lucide-react';
import { type ReactElement, useEffect } from 'react';
import { create } from 'zustand';
import { openDialog } from '../../state/dialog';
import { showToast } from '../../state/toasts';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { explainObstacle, type Obstacle } from './obstacle';
import { OutcomeBadge, tally } from './outcome-badge';
import { type QuickReap, undoReap, useQuickReaps } from './quick-reaps';
import './reap.css';
import { ReportDialog } from './report-dialog';

/** Wide enough for the countdown, so that no column moves when it starts. */
export const REAP_COLUMN = { id: 'reap', header: 'Reap', width: 112, numeric: true };

const OBSTACLE_ICONS = { 'Read-only': Lock, Stale: Clock, 'View-only': Eye };

/** The reaps whose row is drawn. The tray shows the others, so that Undo is always within reach. */
export const useShownInPlace = create<readonly string[]>(() => []);

export function ReapProgress({ reap }: { reap: QuickReap }): ReactElement {
  switch (reap.phase) {
    case 'counting':
      return (
        <Button small icon={Undo2} data-countdown onClick={() => undoReap(reap.target.id)}>
          Undo <span className="countdown-seconds">{reap.secondsLeft} s</span>
        </Button>
      );
    case 'running':
      return (
        <span className="row muted">
          <LoaderCircle className="spin" />
          Reaping…
        </span>
      );
    case 'failed':
      return (
        <Badge tone="warning" icon={TriangleAlert} title={reap.message}>
          Failed
        </Badge>
      );
    case 'done': {
      const [worst, ...others] = tally(reap.report.results);
      return (
        <button
          type="button"
          className="row outcome"
          title="Show each process"
          onClick={() => openDialog(<ReportDialog report={reap.report} />)}
        >
          {worst && <OutcomeBadge {...worst} />}
          {others.length > 0 && <span className="muted">…</span>}
        </button>
      );
    }
  }
}

interface ReapControlProps {
  id: string;
  obstacle: Obstacle | null;
  /** Null where there is nothing to reap; a reap that is under way is shown all the same. */
  onReap: (() => void) | null;
  label?: string;
}

/** A row's Reap button, then its countdown, then its outcome. */
export function ReapControl({ id, obstacle, onReap, label = 'Reap' }: ReapControlProps): ReactElement | null {
  const reap = useQuickReaps((reaps) => reaps.get(id));
  const underWay = reap !== undefined;
  useEffect(() => {
    if (!underWay) return undefined;
    useShownInPlace.setState((ids) => [...ids, id], true);
    return () => useShownInPlace.setState((ids) => ids.filter((other) => other !== id), true);
  }, [id, underWay]);

  if (reap) return <ReapProgress reap={reap} />;
  if (onReap === null) return null;
  if (obstacle)
    return (
      <Badge quiet icon={OBSTACLE_ICONS[obstacle]} title={explainObstacle(obstacle)}>
        {obstacle}
      </Badge>
    );
  return (
    // The second half of a double click on Undo lands here, and must not start the reap again.
    <Button small variant="danger-quiet" onClick={({ detail }) => detail > 1 || onReap()}>
      {label}
    </Button>
  );
}

/** What a row's key does, which has no button to take away. */
export function unlessObstructed(obstacle: Obstacle | null, act: () => void): void {
  if (obstacle) showToast('warning', explainObstacle(obstacle));
  else act();
}

import { Clock, Eye, Info, LoaderCircle, Lock, TriangleAlert, Undo2 } from 'lucide-react';
import { type ReactElement, useEffect, useRef } from 'react';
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

const OBSTACLE_ICONS = { 'Read-only': Lock, Stale: Clock, 'View-only': Eye, 'No process': Info };

const IN_SIGHT = 0.9;

/** The reaps whose progress is in sight in their row. The tray shows the others, so that Undo is always within reach. */
export const useShownInPlace = create<readonly string[]>(() => []);

export function ReapProgress({ reap }: { reap: QuickReap }): ReactElement {
  switch (reap.phase) {
    case 'counting':
      return (
        // The second half of a double click on Reap lands here.
        <Button
          small
          icon={Undo2}
          data-countdown
          onClick={({ detail }) => detail > 1 || undoReap(reap.target.id)}
        >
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
          {reap.isKnown ? 'Failed' : 'Not known'}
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

function ProgressInPlace({ reap }: { reap: QuickReap }): ReactElement {
  const { id } = reap.target;
  const place = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    const setShown = (isShown: boolean): void =>
      useShownInPlace.setState(
        (ids) => [...ids.filter((other) => other !== id), ...(isShown ? [id] : [])],
        true,
      );
    const observer = new IntersectionObserver(
      (entries) => setShown((entries.at(-1)?.intersectionRatio ?? 0) >= IN_SIGHT),
      { threshold: IN_SIGHT },
    );
    setShown(true);
    if (place.current) observer.observe(place.current);
    return () => {
      observer.disconnect();
      setShown(false);
    };
  }, [id]);
  return (
    <span ref={place} className="row">
      <ReapProgress reap={reap} />
    </span>
  );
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
  if (reap) return <ProgressInPlace reap={reap} />;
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

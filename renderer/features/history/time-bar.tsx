import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { formatAgo, formatDateTime } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { useCommands } from '../../state/commands';
import { setCursor, useTime } from '../../state/time';
import { Button, IconButton } from '../../ui/button';
import { useKnown } from '../../ui/known';
import './history.css';
import { readMoment } from './read-moment';

const STEP_MS = 10_000;
const STEPS_IN_RANGE = 15;
/** A drag moves the thumb at once, and the screens this often. */
const FOLLOW_MS = 120;

/** Drags the time cursor through all that is recorded. Its right end is now. */
export function TimeBar(): ReactElement {
  const status = useQuery('history.status', {}, { intervalMs: 2000 }).data;
  const cursor = useTime((time) => time.cursor);
  const rangeMs = useTime((time) => time.rangeMs);
  const isOld = useKnown().known === 'old';
  const [dragged, setDragged] = useState<{ to: number | null } | null>(null);
  useEffect(() => {
    if (dragged === null) return undefined;
    const timer = setTimeout(
      () => {
        setCursor(dragged.to);
        setDragged(null);
      },
      FOLLOW_MS - (performance.now() % FOLLOW_MS),
    );
    return () => clearTimeout(timer);
  }, [dragged]);

  const now = status?.now ?? 0;
  const last = now - (now % STEP_MS);
  const first = Math.min(last, (status?.oldestAt ?? last) + STEP_MS);
  const shown = dragged ? dragged.to : cursor;
  const moveTo = (at: number): void =>
    setDragged({ to: at >= last || first === last ? null : Math.max(first, at) });
  const step = (by: number): void =>
    moveTo((shown ?? last) + by * Math.max(STEP_MS, rangeMs / STEPS_IN_RANGE));
  useCommands('Time', [
    { id: 'time.back', title: 'Step back in time', keys: ['['], run: () => step(-1) },
    { id: 'time.forward', title: 'Step forward in time', keys: [']'], run: () => step(1) },
    { id: 'time.now', title: 'Back to now', keys: ['.'], run: () => moveTo(Infinity) },
  ]);

  return (
    <fieldset className="time-bar row" aria-label="Time" disabled={first === last}>
      <span className="muted small time-bar-start">
        {first === last ? 'History is starting' : formatAgo(first, last)}
      </span>
      <input
        type="range"
        className="grow"
        aria-label="Moment on show"
        aria-valuetext={shown === null ? 'Now' : formatDateTime(shown)}
        min={Math.min(first, last - STEP_MS)}
        max={last}
        step={STEP_MS}
        value={shown ?? last}
        onChange={({ target }) => moveTo(target.valueAsNumber)}
      />
      <IconButton small icon={ChevronLeft} label="Step back" onClick={() => step(-1)} />
      <IconButton small icon={ChevronRight} label="Step forward" onClick={() => step(1)} />
      <GoToTime shown={shown} onPick={(at) => moveTo(Math.min(at, last - 1))} />
      <Button small variant={shown === null ? 'ghost' : 'primary'} onClick={() => moveTo(Infinity)}>
        <i className="time-bar-dot" data-live={shown === null && !isOld} />
        {shown === null && isOld ? 'Stale' : 'Live'}
      </Button>
    </fieldset>
  );
}

function GoToTime({ shown, onPick }: { shown: number | null; onPick: (at: number) => void }): ReactElement {
  return (
    <input
      key={shown}
      className="input small time-bar-field"
      aria-label="Go to a time"
      placeholder="Go to, such as 03:00"
      defaultValue={shown === null ? '' : formatDateTime(shown)}
      onInput={({ currentTarget }) => currentTarget.setCustomValidity('')}
      onKeyDown={({ key, currentTarget: field }) => {
        if (key === 'Escape') field.blur();
        if (key !== 'Enter') return;
        const at = readMoment(field.value, Date.now());
        field.setCustomValidity(at === null ? 'Write a time as 03:00 or 2027-01-31 03:00.' : '');
        if (field.reportValidity() && at !== null) onPick(at);
      }}
    />
  );
}

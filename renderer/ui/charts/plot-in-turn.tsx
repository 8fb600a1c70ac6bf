import { type ReactElement, useEffect, useState } from 'react';
import { Plot, type PlotProps } from './plot';

const TURN_MS = 50;

/** In the order of asking, each with its newest data. */
const waiting = new Map<(props: PlotProps) => void, PlotProps>();
let nextTurn: number | undefined;

function takeTurn(): void {
  const [first] = waiting;
  nextTurn = first && window.setTimeout(takeTurn, TURN_MS);
  if (!first) return;
  const [draw, props] = first;
  waiting.delete(draw);
  draw(props);
}

/** Drawing a plot blocks the page, so plots draw one at a time, and after the rest of their screen. */
export function PlotInTurn({ lines, unit, from, to }: PlotProps): ReactElement {
  const [drawn, draw] = useState<PlotProps | null>(null);
  useEffect(() => {
    waiting.set(draw, { lines, unit, from, to });
    nextTurn ??= window.setTimeout(takeTurn, TURN_MS);
  }, [lines, unit, from, to]);
  useEffect(() => () => void waiting.delete(draw), []);
  return drawn ? <Plot {...drawn} /> : <div />;
}

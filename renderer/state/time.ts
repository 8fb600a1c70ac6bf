import { create } from 'zustand';

interface Time {
  /** The moment on show, in wall-clock milliseconds; null is now. */
  cursor: number | null;
  /** How far back the charts reach. */
  rangeMs: number;
}

export const useTime = create<Time>(() => ({ cursor: null, rangeMs: 15 * 60_000 }));

export function setCursor(cursor: number | null): void {
  useTime.setState({ cursor });
}

export function setRange(rangeMs: number): void {
  useTime.setState({ rangeMs });
}

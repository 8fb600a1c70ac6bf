import { amend, useNavigation } from './address-bar';
import type { Place } from './place';

export function useTime<Value>(read: (time: Pick<Place, 'cursor' | 'rangeMs'>) => Value): Value {
  return useNavigation(({ place }) => read(place));
}

export function setCursor(cursor: number | null): void {
  amend({ cursor });
}

export function setRange(rangeMs: number): void {
  amend({ rangeMs });
}

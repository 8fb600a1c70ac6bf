import { useSyncExternalStore } from 'react';

const WIDE = matchMedia('(min-width: 1560px)');

function watch(onChange: () => void): () => void {
  WIDE.addEventListener('change', onChange);
  return () => WIDE.removeEventListener('change', onChange);
}

/** Whether the window has more room than a laptop's. */
export function useWideWindow(): boolean {
  return useSyncExternalStore(watch, () => WIDE.matches);
}

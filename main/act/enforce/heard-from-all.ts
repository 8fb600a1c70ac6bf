import type { Fleet } from '../../fleet/fleet';

/** Monotonic. The breaker must have heard from every live node before the first of them is acted on. */
export function heardFromAllAt({ nodes }: Fleet): number {
  let at = Infinity;
  for (const { state, snapshot } of nodes.values())
    if (state === 'live') at = Math.min(at, snapshot?.requestedAt ?? 0);
  return at;
}

import type { SlotAd } from './ads';

/** "slot1_2@n01" is a part of "slot1@n01". */
function parentOf(slot: string): string | null {
  const parent = slot.replace(/^([^@]*)_\d+@/, '$1@');
  return parent === slot ? null : parent;
}

function startdOf(slot: string): string {
  return slot.replace(/^[^@]*@/, '');
}

function countBy(
  names: Iterable<string>,
  keyOf: (name: string) => string | null,
): Map<string | null, number> {
  const counts = new Map<string | null, number>();
  for (const key of Array.from(names, keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/**
 * Why a machine must have slots that neither the collector nor a running job names, by machine.
 * Each slot is advertised on its own, so one can be late, lost or hidden while the others count it.
 */
export function missingSlots(slots: readonly SlotAd[], inUse: readonly string[]): Map<string, string> {
  const known = new Set([...slots.map(({ Name }) => Name), ...inUse]);
  const byParent = countBy(known, parentOf);
  const byStartd = countBy(known, startdOf);
  // The ads differ in age, and an old one still counts slots that have gone, so the least total is taken.
  const totals = new Map<string, number>();
  for (const { Name, TotalSlots } of slots) {
    totals.set(startdOf(Name), Math.min(TotalSlots ?? 0, totals.get(startdOf(Name)) ?? Infinity));
  }

  const missing = new Map<string, string>();
  for (const { Name, Machine, NumDynamicSlots } of slots) {
    const parts = byParent.get(Name) ?? 0;
    const listed = byStartd.get(startdOf(Name)) ?? 0;
    const total = totals.get(startdOf(Name)) ?? 0;
    if ((NumDynamicSlots ?? 0) > parts) {
      missing.set(Machine, `HTCondor counts ${NumDynamicSlots} dynamic slots in ${Name}, but lists ${parts}`);
    } else if (total > listed && !missing.has(Machine)) {
      missing.set(Machine, `HTCondor counts ${total} slots on ${Machine}, but lists ${listed}`);
    }
  }
  return missing;
}

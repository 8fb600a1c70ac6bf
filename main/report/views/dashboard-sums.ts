/** The sum of what was measured; null if nothing was. */
export function sumKnown<Item>(
  items: Iterable<Item>,
  read: (item: Item) => number | null | undefined,
): number | null {
  let sum: number | null = null;
  for (const item of items) {
    const value = read(item) ?? null;
    if (value !== null) sum = (sum ?? 0) + value;
  }
  return sum;
}

export function coresOf(cpuPercent: number | null | undefined): number | null {
  return cpuPercent === null || cpuPercent === undefined ? null : cpuPercent / 100;
}

export function percentOf(part: number | null | undefined, whole: number | null | undefined): number | null {
  return part === null || part === undefined || !whole
    ? null
    : Math.min(100, Math.round((100 * part) / whole));
}

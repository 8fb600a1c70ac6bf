import { isIP } from 'node:net';

interface ListIndex {
  whole: Set<string>;
  /** The first labels of the entries that have a domain. */
  labels: Set<string>;
}

const indexes = new WeakMap<ReadonlySet<string>, ListIndex>();

export function normalHostName(name: string): string {
  return name.toLowerCase().replace(/\.$/, '');
}

/** A name without its domain. An address stays whole. */
export function shortHostName(name: string): string {
  const normal = normalHostName(name);
  return isIP(normal) ? normal : normal.replace(/\..*/, '');
}

function indexOf(list: ReadonlySet<string>): ListIndex {
  let index = indexes.get(list);
  if (!index) {
    const whole = new Set([...list].map(normalHostName));
    indexes.set(list, (index = { whole, labels: new Set([...whole].map(shortHostName)) }));
  }
  return index;
}

/**
 * The one way in which a host list names a node that goes by `names`: in any letter case, and with a domain on
 * either side or on neither. Two different domains do not match. The list must not change afterwards.
 */
export function listsNode(list: ReadonlySet<string>, names: readonly string[]): boolean {
  if (list.size === 0) return false;
  const { whole, labels } = indexOf(list);
  return names.some((name) => {
    const normal = normalHostName(name);
    return whole.has(shortHostName(normal)) || whole.has(normal) || labels.has(normal);
  });
}

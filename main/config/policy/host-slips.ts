import { InputError } from '../../../shared/errors';
import { expandPattern } from '../../../shared/hosts/host-pattern';
import { listsNode, normalHostName, shortHostName } from '../inventory/host-match';
import type { PolicyEntry } from './entries';
import { slipBetween, wildcardIn } from './near-miss';
import type { Policy } from './policy';

export interface NamedNode {
  /** The inventory's name first. */
  names: readonly string[];
  /** The inventory's groups, which a host list cannot name. */
  groups?: readonly string[];
  /** Whether a name is that of any node of the cluster, and so no slip for this one's. */
  isKnownHost?: (name: string) => boolean;
}

export interface HostSlip {
  entry: PolicyEntry;
  typed: string;
}

/** A name as its letters and its numbers, whatever its case, domain, punctuation and leading zeros. */
interface Shape {
  letters: string;
  numbers: string;
}

interface Index {
  byNumbers: Map<string, (HostSlip & Shape)[]>;
  wildcards: (HostSlip & { matches: (name: string) => boolean })[];
}

const MAX_RANGE = 10_000;
const indexes = new WeakMap<readonly PolicyEntry[], Index>();

function shapeOf(name: string): Shape {
  const short = shortHostName(name);
  const numbers = (short.match(/\d+/g) ?? []).map((digits) => digits.replace(/^0+(?=\d)/, ''));
  return { letters: short.replaceAll(/[^a-z]/g, ''), numbers: numbers.join(' ') };
}

/** The names of `n01-04`, `n01-n04`, `n{01..04}` or `n(01-04)`. */
function rangeIn(name: string): string[] {
  const [, stem, first, last] = /^(.{0,64}?[a-z_-])[{(]?(\d+)(?:-|\.\.)(?:\1)?(\d+)[})]?$/.exec(name) ?? [];
  if (stem === undefined || Number(last) - Number(first) > MAX_RANGE) return [];
  try {
    return expandPattern(`${stem}[${first}-${last}]`);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** Without an account or a port; with digits for the letters that look like them; and without a suffix such as -ib. */
function readingsOf(typed: string, mayBeRange: boolean): Set<string> {
  const name = normalHostName(typed)
    .replace(/^.*@/, '')
    .replace(/^([^:]+):\d*$/, '$1');
  const withDigits = name.replaceAll(/o(?=o?\d)|(?<=\do?)o/g, '0').replace(/(?<=\d)l/, '1');
  const range = mayBeRange ? rangeIn(name) : [];
  return new Set([name, withDigits, name.replace(/(?<=\d)-[a-z]+\d?$/, ''), ...range]);
}

function indexOf(entries: readonly PolicyEntry[]): Index {
  const known = indexes.get(entries);
  if (known) return known;
  const index: Index = { byNumbers: new Map(), wildcards: [] };
  let ranges = 0;
  for (const entry of entries) {
    for (const typed of entry.hosts ?? []) {
      const isAlone = entry.hosts?.length === 1;
      const matches = isAlone && wildcardIn(typed.replace(/^@?all$/i, '*'));
      if (matches) index.wildcards.push({ entry, typed, matches });
      const readings = matches ? [] : [...readingsOf(typed, isAlone && ranges < 10 * MAX_RANGE)];
      if (readings.length > 3) ranges += readings.length;
      for (const shape of readings.map(shapeOf)) {
        const alike = index.byNumbers.get(shape.numbers) ?? [];
        index.byNumbers.set(shape.numbers, alike);
        alike.push({ entry, typed, ...shape });
      }
    }
  }
  indexes.set(entries, index);
  return index;
}

/** Another first or last letter is no slip, since that is how cpu01 and gpu01, or racka1 and rackb1, are named. */
function areAlike(typed: string, meant: string): boolean {
  if (typed === meant) return true;
  const slip = Math.max(typed.length, meant.length) >= 3 ? slipBetween(typed, meant) : null;
  return slip !== null && (slip.kind !== 'replaced' || (slip.at > 0 && slip.at < meant.length - 1));
}

/** The hosts in a policy that name no node, and that were plainly meant for this one. */
export function hostSlipsFor(
  { entries }: Policy,
  { names, groups = [], isKnownHost }: NamedNode,
): HostSlip[] {
  const { byNumbers, wildcards } = indexOf(entries);
  if (byNumbers.size + wildcards.length === 0) return [];
  const listedLike = ({ letters, numbers }: Shape, test = areAlike): HostSlip[] =>
    (byNumbers.get(numbers) ?? []).filter((listed) => test(listed.letters, letters));
  const shapes = names.map(shapeOf);
  // "gpu" for gpu01 and gpu02.
  const families = shapes.flatMap(({ letters }) => (letters === '' ? [] : [{ letters, numbers: '' }]));
  const candidates = [
    ...wildcards.filter(({ matches }) => names.some(matches)),
    ...shapes.flatMap((shape) => listedLike(shape)),
    ...[...families, ...groups.map(shapeOf)].flatMap((shape) => listedLike(shape, Object.is)),
  ];
  const slips = new Map<PolicyEntry, HostSlip>();
  for (const { entry, typed } of candidates) {
    const isThisNode = listsNode(new Set([typed]), names);
    // An exclusion is compared letter for letter, so even one that names the node may have failed.
    if (isThisNode ? entry.excludes : !isKnownHost?.(typed)) slips.set(entry, { entry, typed });
  }
  return [...slips.values()];
}

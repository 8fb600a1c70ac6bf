import { closest, distance } from 'fastest-levenshtein';
import { RE2JS } from 're2js';

function plain(word: string): string {
  return word.toLowerCase().replaceAll(/[-_\s]/g, '');
}

/** The known word that this one is probably a slip for. */
export function nearMiss(word: string, known: readonly string[]): string | null {
  const typed = plain(word.slice(0, 100));
  const best = closest(typed, known.map(plain));
  const meant = known.find((candidate) => plain(candidate) === best);
  return meant !== undefined && distance(typed, best) <= (typed.length > 3 ? 2 : 1) ? meant : null;
}

/** The one slip of the fingers that turns a word into another, with what was typed and meant at that place. */
export function slipBetween(
  typed: string,
  meant: string,
): { kind: 'swapped' | 'replaced' | 'added-or-dropped'; at: number; characters: string } | null {
  if (typed === meant || Math.abs(typed.length - meant.length) > 1) return null;
  let at = 0;
  while (typed[at] === meant[at]) at++;
  const characters = typed.charAt(at) + meant.charAt(at);
  const rest = (word: string, other: string): string => word.slice(word.length < other.length ? at : at + 1);
  if (rest(typed, meant) === rest(meant, typed))
    return { kind: typed.length === meant.length ? 'replaced' : 'added-or-dropped', at, characters };
  const swapped = typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2);
  return swapped === meant ? { kind: 'swapped', at, characters } : null;
}

/** A test for what a text with `*` or `?` would stand for in a shell. Null if it has neither. */
export function wildcardIn(text: string): ((name: string) => boolean) | null {
  if (!/[*?]/.test(text) || text.length > 500) return null;
  const parts = text.replace(/^\^|\$$/g, '').split(/(\.?\*|\?)/);
  const source = parts.map((part, index) =>
    index % 2 === 0 ? RE2JS.quote(part) : part === '?' ? '.' : '.*',
  );
  const pattern = RE2JS.compile(source.join(''), RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL);
  return (name) => pattern.testExact(name);
}

interface Outline {
  /** Without letter case, a domain or punctuation. */
  text: string;
  /** Also without the difference between O and 0, or l and 1. */
  look: string;
}

const MAX_OUTLINES = 100_000;
/** Every name of a policy may be compared with every name on each node. */
const outlines = new Map<string, Outline>();

function outlineOf(name: string): Outline {
  const known = outlines.get(name);
  if (known) return known;
  const text = name
    .slice(0, 256)
    .normalize('NFKD')
    .toLowerCase()
    .replace(/^.*\\/, '')
    .replace(/(?<=.)@.*/, '')
    .replaceAll(/[^\p{L}\p{N}]/gu, '');
  const outline = { text, look: text.replaceAll('o', '0').replaceAll('l', '1') };
  if (outlines.size >= MAX_OUTLINES) outlines.clear();
  outlines.set(name, outline);
  return outline;
}

/**
 * Makes a test for the names that one which does not exist was plainly meant to be. Another digit is no such
 * slip: accounts are numbered in series, and those that are closed stay in policies.
 */
export function namesLike(text: string): (name: string) => boolean {
  const wildcard = wildcardIn(text.replace(/(?<=^.{7,})\+$/, '*')); // ps cuts a long name short with a plus.
  if (wildcard) return wildcard;
  const typed = outlineOf(text);
  return (name) => {
    const { text: meant, look } = outlineOf(name);
    if (typed.look === look) return meant !== '';
    const slip = Math.max(typed.text.length, meant.length) > 3 ? slipBetween(typed.text, meant) : null;
    return slip !== null && !(slip.kind === 'replaced' && /^\d\d$/.test(slip.characters));
  };
}

import { closest, distance } from 'fastest-levenshtein';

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

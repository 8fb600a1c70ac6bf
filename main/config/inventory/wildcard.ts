/** Whether a name fits a pattern with `*` and `?`. It backtracks to one star only, so it cannot hang. */
export function fitsWildcard(name: string, pattern: string): boolean {
  let [at, next, star, resume] = [0, 0, -1, 0];
  while (at < name.length) {
    if (pattern[next] === '*') [star, resume] = [next++, at];
    else if (pattern[next] === '?' || pattern[next] === name[at]) [at, next] = [at + 1, next + 1];
    else if (star === -1) return false;
    else [next, at] = [star + 1, ++resume];
  }
  return /^\**$/.test(pattern.slice(next));
}

/** Whether a name fits an OpenSSH pattern with `*` and `?`. It backtracks to one star only, so it cannot hang. */
function fits(name: string, pattern: string): boolean {
  let [at, next, star, resume] = [0, 0, -1, 0];
  while (at < name.length) {
    if (pattern[next] === '*') [star, resume] = [next++, at];
    else if (pattern[next] === '?' || pattern[next] === name[at]) [at, next] = [at + 1, next + 1];
    else if (star === -1) return false;
    else [next, at] = [star + 1, ++resume];
  }
  return /^\**$/.test(pattern.slice(next));
}

function fitsList(name: string, patterns: readonly string[]): boolean {
  return (
    patterns.some((pattern) => !pattern.startsWith('!') && fits(name, pattern)) &&
    !patterns.some((pattern) => pattern.startsWith('!') && fits(name, pattern.slice(1)))
  );
}

/** Values under lists of OpenSSH host patterns. Plain names cost one look-up, however many there are. */
export class PatternIndex<Value> {
  private readonly plain = new Map<string, Value[]>();
  private readonly wild: { patterns: readonly string[]; value: Value }[] = [];

  add(patterns: readonly string[], value: Value): void {
    if (patterns.some((pattern) => /[*?!]/.test(pattern))) {
      this.wild.push({ patterns, value });
      return;
    }
    for (const name of patterns) {
      const values = this.plain.get(name);
      if (values) values.push(value);
      else this.plain.set(name, [value]);
    }
  }

  matching(name: string): Value[] {
    const wild = this.wild.filter(({ patterns }) => fitsList(name, patterns)).map(({ value }) => value);
    return [...(this.plain.get(name) ?? []), ...wild];
  }
}

import { fitsWildcard } from '../../../config/inventory/wildcard';

function fitsList(name: string, patterns: readonly string[]): boolean {
  return (
    patterns.some((pattern) => !pattern.startsWith('!') && fitsWildcard(name, pattern)) &&
    !patterns.some((pattern) => pattern.startsWith('!') && fitsWildcard(name, pattern.slice(1)))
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

const ESCAPES: Record<string, string> = { n: '\n', '0': '\0' };

/** Undoes the collector's escaping of names, arguments and cgroup text. */
export function unescapeText(text: string): string {
  return text.includes('\\')
    ? text.replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter)
    : text;
}

/** Names the skipped tests, and says whether the run may still pass. */
export function acceptSkips(names: string[]): boolean {
  if (names.length === 0) return true;
  const heading = process.env.CI ? 'Skipped, which in CI is a failure:' : 'Skipped:';
  console.log([`\n${heading}`, ...names].join('\n  '));
  return !process.env.CI;
}

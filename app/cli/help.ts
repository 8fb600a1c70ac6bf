/** The closing part of a command's help, from pairs of arguments and what they do. */
export function examples(...pairs: [args: string, purpose: string][]): string {
  return `\nExamples:\n${pairs.map(([args, purpose]) => `  # ${purpose}\n  rackwarden ${args}`).join('\n\n')}`;
}

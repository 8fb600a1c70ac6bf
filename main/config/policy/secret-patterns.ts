import { RE2JS } from 're2js';
import { MASK, maskUsualSecrets } from '../../../shared/secrets';
import { oncePerObject } from '../../base/memoise';

export type Masker = (text: string) => string;

/** With a group, only what that holds is the secret. */
function maskMatches(pattern: RE2JS, text: string): string {
  const group = pattern.groupCount() > 0 ? 1 : 0;
  let [masked, at] = ['', 0];
  const matcher = pattern.matcher(text);
  while (matcher.find()) {
    const [start, end] = [matcher.start(group), matcher.end(group)];
    if (start < at || end <= start) continue;
    masked += text.slice(at, start) + MASK;
    at = end;
  }
  return masked + text.slice(at);
}

/** The usual secrets, and those that the policy's `secrets.patterns` describe. */
export const maskerOf = oncePerObject((sources: readonly string[]): Masker => {
  const patterns = sources.map((source) => RE2JS.compile(source, RE2JS.DOTALL));
  return (text) => maskUsualSecrets(patterns.reduce((masked, pattern) => maskMatches(pattern, masked), text));
});

/** For a viewer's search of stored text: the command lines among these that it must not look into, as JSON. */
export function holdingSecrets(commands: readonly (string | null)[], sources: readonly string[]): string {
  const mask = maskerOf(sources);
  return JSON.stringify(commands.filter((command) => command !== null && mask(command) !== command));
}

/** SQL for the column `args`, without those that `holdingSecrets` has given as its parameter. */
export const ARGS_WITHOUT_SECRETS = "iif(args IN (SELECT value FROM json_each(?)), '', args)";

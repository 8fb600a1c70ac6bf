import type { z } from 'zod';
import { quoted } from '../../../shared/hosts/limits';
import { policyJsonSchema, type JsonSchema } from './json-schema';
import { nearMiss } from './near-miss';
import { withoutSecretUrls } from './notify-settings';

const TYPE_NAMES: Record<string, string> = {
  object: 'keys with values, such as "key: value"',
  record: 'keys with values, such as "key: value"',
  array: 'a list',
  string: 'text',
  number: 'a number',
};

/** Every key of a schema, as `exempt.users`; a list adds nothing to a path. */
function keyPaths(schema: JsonSchema | boolean | undefined, parent: readonly string[]): string[][] {
  if (typeof schema !== 'object') return [];
  const alternatives = [schema.anyOf, schema.oneOf, schema.items].flat();
  return [
    ...alternatives.flatMap((alternative) => keyPaths(alternative, parent)),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, value]) => [
      [...parent, key],
      ...keyPaths(value, [...parent, key]),
    ]),
  ];
}

function unknownKey(key: string, parent: string): string {
  const known = keyPaths(policyJsonSchema(), []).map((path) => ({
    parent: path.slice(0, -1).join('.'),
    key: path.at(-1) ?? '',
  }));
  const siblings = [...new Set(known.filter((entry) => entry.parent === parent).map((entry) => entry.key))];
  const unknown = `unknown key ${quoted(withoutSecretUrls(key))}`;
  const meant = nearMiss(
    key,
    siblings.filter((sibling) => sibling !== key),
  );
  if (meant !== null) return `${unknown}; did you mean "${meant}"?`;
  if (siblings.includes(key)) return `the key "${key}" does not apply to this kind`;
  const home = known.find((entry) => entry.key === key)?.parent;
  if (home !== undefined)
    return `${unknown}; it belongs ${home === '' ? 'at the top, unindented' : `under "${home}"`}`;
  if (/[:=]/.test(key)) return `${unknown}; write "key: value", with a space after the colon`;
  return `${unknown}; the keys here are ${siblings.join(', ')}`;
}

/** A fault in words, with the path of the value whose line to name. */
export function explainIssue(
  issue: z.core.$ZodIssue,
  isPresent: boolean,
): { path: PropertyKey[]; cause: string } {
  const { path } = issue;
  const name = path.filter((step) => typeof step === 'string').join('.');
  const about = (cause: string): string => (name === '' ? cause : `${name}: ${cause}`);
  if (issue.code === 'unrecognized_keys') {
    const [key = ''] = issue.keys;
    return { path: [...path, key], cause: about(unknownKey(key, name)) };
  }
  if (!isPresent && issue.code !== 'custom') {
    return { path, cause: `${name} is missing` };
  }
  if (issue.message.startsWith('Invalid')) {
    if (issue.code === 'invalid_type')
      return { path, cause: about(`expected ${TYPE_NAMES[issue.expected] ?? issue.expected}`) };
    if (issue.code === 'invalid_value')
      return { path, cause: about(`expected one of ${issue.values.map(String).join(', ')}`) };
  }
  return { path, cause: about(issue.message) };
}

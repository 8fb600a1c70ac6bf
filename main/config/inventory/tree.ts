import { InputError, messageOf } from '../../../shared/errors';
import { checkLimit, MAX_NESTING, MAX_VALUES } from '../../../shared/hosts/limits';
import { at, errorAt, type Place } from './place';
import type { Source } from './source';

/** A YAML or JSON value that knows where it was written. Scalars stay text, so that `007` keeps its zeros. */
export interface Tree extends Place {
  value: string | null | Tree[] | Map<string, Tree>;
}

export function mapOf(tree: Tree | undefined, what: string): ReadonlyMap<string, Tree> {
  if (tree === undefined || tree.value === null) return new Map();
  if (tree.value instanceof Map) return tree.value;
  throw errorAt(tree, `${what} must be a map of "key: value" lines`);
}

/** One text, or a list of them. */
export function textsOf(tree: Tree): (Place & { text: string })[] {
  return (Array.isArray(tree.value) ? tree.value : [tree]).flatMap(({ value, ...place }) => {
    if (value === null) return [];
    if (typeof value === 'string') return [{ ...place, text: value }];
    throw errorAt(place, 'expected a name or a list of names');
  });
}

function fromJson(json: unknown, file: string, depth: number): Tree {
  checkLimit(depth, MAX_NESTING, 'levels of nesting');
  const tree = (value: Tree['value']): Tree => ({ file, line: null, value });
  const child = (item: unknown): Tree => fromJson(item, file, depth + 1);
  if (json === null || typeof json === 'string') return tree(json);
  if (typeof json !== 'object') return tree(JSON.stringify(json));
  if (Array.isArray(json)) return tree(json.map(child));
  // Ansible wraps text that came from a dynamic source.
  if ('__ansible_unsafe' in json) return child(json.__ansible_unsafe);
  return tree(new Map(Object.entries(json).map(([key, item]) => [key, child(item)])));
}

export function parseJsonTree({ file, text }: Source): Tree {
  try {
    return at({ file, line: null }, () => {
      checkLimit(text.split(/[[{,]/, MAX_VALUES + 1).length, MAX_VALUES, 'values');
      return fromJson(JSON.parse(text), file, 0);
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    const offset = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = offset === undefined ? null : text.slice(0, Number(offset)).split('\n').length;
    throw errorAt({ file, line }, `not valid JSON: ${messageOf(error)}`);
  }
}

import { z } from 'zod';
import { messageOf } from '../../shared/errors';

/** Parses and checks a scheduler's JSON. `source` names it in the error. */
export function readJson<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  source: string,
): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(text.trim());
  } catch (error) {
    throw new Error(`${source} is not JSON: ${messageOf(error)}`, { cause: error });
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Error(
    `${source} is wrong at ${z.core.toDotPath(issue?.path ?? []) || 'its top'}: ${issue?.message}`,
  );
}

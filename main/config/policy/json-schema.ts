import { z } from 'zod';
import { policySchema } from './schema';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What the file may hold, for editors and for suggesting keys. */
export function policyJsonSchema(): JsonSchema {
  return z.toJSONSchema(policySchema, {
    io: 'input',
    override: ({ zodSchema, jsonSchema }) => {
      // A part that brings a schema of its own must not declare a dialect again.
      for (const part of jsonSchema.anyOf ?? []) delete part.$schema;
      // `listOf` also takes one item by itself, which its inner array does not show.
      const takesOne = zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform;
      const { items } = jsonSchema;
      if (!takesOne || typeof items !== 'object' || Array.isArray(items)) return;
      jsonSchema.anyOf = [items, { type: 'array', items }];
      delete jsonSchema.type;
      delete jsonSchema.items;
    },
  });
}

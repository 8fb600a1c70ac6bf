import { z } from 'zod';
import { ENFORCEMENT_MODES } from '../../../shared/contract/enforcement';
import { booleanSchema } from './values';

export const epilogSettingsSchema = z
  .strictObject({
    mode: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(ENFORCEMENT_MODES))
      .optional()
      .meta({
        description: 'By default as enforcement.mode; enforce if the policy has neither a mode nor rules',
        examples: [...ENFORCEMENT_MODES],
      }),
    drain: booleanSchema.prefault(false).describe('Drain a node on which a leftover survives KILL'),
  })
  .prefault({})
  .describe('What `rackwarden epilog` does with the processes that a job left');

export type EpilogSettings = z.output<typeof epilogSettingsSchema>;

import { z } from 'zod';
import { LEAST_MEMORY_BYTES, LONGEST_LIMIT_SECONDS, MOST_CPU_PERCENT } from '../../../shared/limits';
import { booleanSchema, durationSchema, listOf, percentSchema, sizeSchema } from './values';

const timeUpTo = (days: number): z.ZodType<number, string | number> =>
  durationSchema.pipe(
    z
      .number()
      .min(1000, 'expected 1s or more')
      .max(days * 86_400_000, `expected ${days}d or less`),
  );

/** Milliseconds. */
export const limitTimeSchema = timeUpTo(LONGEST_LIMIT_SECONDS / 86_400);

export const capFields = {
  cpuPercent: percentSchema
    .pipe(z.number().min(1, 'expected 1 or more').max(MOST_CPU_PERCENT))
    .optional()
    .describe('The cap on CPU; 100 is one core'),
  memory: sizeSchema
    .pipe(z.number().min(LEAST_MEMORY_BYTES, 'expected 32MiB or more'))
    .optional()
    .describe('The cap on memory'),
};

export type EscalationStep =
  | { action: 'notify' | 'reap' }
  | { action: 'warn'; deadlineMs: number }
  | {
      action: 'limit';
      share: number | null;
      cpuPercent: number | null;
      memory: number | null;
      forMs: number;
    };

const STEP_FORMS = 'expected notify, { limit: 50%, for: 1h }, { warn: 15m } or reap';

const stepMap = z.strictObject({
  action: z.enum(['notify', 'limit', 'warn', 'reap'], { error: STEP_FORMS }).optional(),
  limit: percentSchema
    .pipe(z.number().min(1, 'expected 1% or more').max(100, 'expected 100% or less of the allowance'))
    .optional()
    .describe("The caps, as a share of the user's allowance in loginNodes"),
  ...capFields,
  for: limitTimeSchema.optional().describe('How long the limit lasts'),
  warn: timeUpTo(7).optional().describe('Warn the user, and reap after this long'),
});

const stepSchema = z
  .union([z.string(), stepMap], { error: STEP_FORMS })
  .transform((given, context): EscalationStep => {
    const step =
      typeof given === 'string'
        ? (stepMap.safeParse({ action: given.trim().toLowerCase() }).data ?? {})
        : given;
    const { limit = null, cpuPercent = null, memory = null, for: forMs, warn } = step;
    const hasCaps = (limit ?? cpuPercent ?? memory) !== null;
    const action = step.action ?? (warn === undefined ? 'limit' : 'warn');
    if (action === 'limit' && hasCaps && forMs !== undefined && warn === undefined)
      return { action, share: limit, cpuPercent, memory, forMs };
    if (action !== 'limit' && !hasCaps && forMs === undefined) {
      if (action === 'warn') return { action, deadlineMs: warn ?? 900_000 };
      if (warn === undefined) return { action };
    }
    context.addIssue({ code: 'custom', message: STEP_FORMS });
    return z.NEVER;
  });

export const escalationSchema = z
  .strictObject({
    steps: listOf(stepSchema).prefault([]).describe('What each offence brings; the last one repeats'),
    mustReach: booleanSchema.prefault(false).describe('End nothing unless the warning reached the owner'),
    fade: timeUpTo(366).prefault('3h').describe('Each such time with no offence takes a user one step back'),
  })
  .prefault({})
  .describe("What happens to users who stay over a login node's allowance");

import { z } from 'zod';
import { ENFORCEMENT_MODES, EVENT_NAMES } from '../../../shared/contract/enforcement';
import { DEFAULT_GRACE_SECONDS } from '../../../shared/contract/reap';
import { ROGUE_REASONS } from '../../../shared/verdict';
import { escalationSchema } from './escalation-settings';
import {
  booleanSchema,
  durationSchema,
  hostSetSchema,
  listOf,
  nameListSchema,
  nameSchema,
  percentSchema,
  sizeSchema,
} from './values';

const HOUR_MS = 3_600_000;

function anyOf<const Names extends readonly string[]>(names: Names): z.ZodType<Names[number][]> {
  const word = z.string().toLowerCase().pipe(z.enum(names));
  return nameListSchema.pipe(z.array(word).min(1));
}

function oneOf<const Names extends readonly string[]>(names: Names): z.ZodType<Names[number], string> {
  return z.string().trim().toLowerCase().pipe(z.enum(names));
}

const ruleSchema = z
  .strictObject({
    name: nameSchema.optional().describe('What events and the audit log call the rule'),
    reasons: anyOf(ROGUE_REASONS).optional().describe('Rogues with one of these reasons'),
    flags: anyOf(['outside-job-limits']).optional().describe("Not rogues, but work outside its owner's job"),
    hosts: hostSetSchema.optional().describe('Rogues on these nodes'),
    users: nameListSchema.optional().describe("These users' rogues"),
    olderThan: durationSchema.optional().describe('Rogues that started at least this long ago'),
    cpuPercent: percentSchema.optional().describe('Trees that use at least this much; 100 is one core'),
    memory: sizeSchema.optional().describe('Trees that hold at least this much memory'),
    gpu: booleanSchema.optional().describe('Trees that hold a GPU, or that hold none'),
    action: oneOf(['notify', 'warn', 'reap']).describe('Report it; warn the owner, then reap; or reap now'),
    deadline: durationSchema
      .pipe(
        z
          .number()
          .min(1000, 'expected 1s or more')
          .max(168 * HOUR_MS, 'expected 7d or less'),
      )
      .prefault('15m')
      .describe('How long the owner has after a warning'),
  })
  .refine((rule) => rule.action === 'notify' || !rule.reasons?.includes('predates-allocation'), {
    path: ['reasons'],
    error: 'predates-allocation is never reaped automatically; use it with action: notify',
  })
  .refine((rule) => rule.flags === undefined || (rule.action === 'notify' && rule.reasons === undefined), {
    path: ['flags'],
    error: 'work outside a job is not rogue; use flags with action: notify, and with no reasons',
  });

const hookSchema = z
  .strictObject({
    webhook: z
      .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
      .optional()
      .describe('Each event is POSTed here as JSON'),
    command: z
      .string()
      .min(1)
      .optional()
      .describe('A shell command on this machine; it reads one event as JSON on its input'),
    events: anyOf(EVENT_NAMES).optional().describe('The events that it gets; by default all'),
  })
  .refine((hook) => (hook.webhook === undefined) !== (hook.command === undefined), {
    error: 'a hook needs either webhook or command',
  });

const count = z.int({ error: 'expected a whole number' }).min(1, 'expected 1 or more');

export const enforcementPolicySchema = z
  .strictObject({
    mode: oneOf(ENFORCEMENT_MODES)
      .prefault('shadow')
      .describe('In shadow, rules only record what they would have done'),
    rules: listOf(ruleSchema).prefault([]).describe('The first rule that matches a rogue tree decides'),
    escalation: escalationSchema,
    grace: durationSchema
      .pipe(z.number().max(HOUR_MS, 'expected 1h or less'))
      .prefault(DEFAULT_GRACE_SECONDS)
      .describe('The time between TERM and KILL'),
    breaker: z
      .strictObject({
        nodes: count.default(10),
        users: count.default(5),
        within: durationSchema.prefault('5m'),
      })
      .prefault({})
      .describe('Halts automatic action when more nodes or users than this turn rogue within the time'),
    respawn: z
      .strictObject({ limit: count.default(3), within: durationSchema.prefault('1d') })
      .prefault({})
      .describe('A command that comes back after this many reaps is reported and left alone'),
    maintenance: hostSetSchema.optional().describe('Nodes that get no automatic action'),
    hooks: listOf(hookSchema).prefault([]).describe('Where events go'),
  })
  .transform((settings) => ({
    ...settings,
    mode: settings.rules.length + settings.escalation.steps.length === 0 ? ('off' as const) : settings.mode,
    rules: settings.rules.map((rule, index) => ({ ...rule, name: rule.name ?? `rule ${index + 1}` })),
  }))
  .prefault({});

export type EnforcementSettings = z.output<typeof enforcementPolicySchema>;
export type Rule = EnforcementSettings['rules'][number];
export type Hook = EnforcementSettings['hooks'][number];

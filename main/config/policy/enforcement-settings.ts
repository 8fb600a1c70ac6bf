import { z } from 'zod';
import { ENFORCEMENT_MODES, EVENT_NAMES, RULE_ACTIONS } from '../../../shared/contract/enforcement';
import { DEFAULT_GRACE_SECONDS } from '../../../shared/contract/reap';
import { ROGUE_REASONS } from '../../../shared/verdict';
import { capFields, escalationSchema, limitTimeSchema } from './escalation-settings';
import type { Clause } from './query/parse-query';
import { fluctuates, leavesOut, ruleWhereSchema, subjectOfRule, type Where } from './query/where';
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

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;

function anyOf<const Names extends readonly string[]>(names: Names): z.ZodType<Names[number][]> {
  const word = z.string().toLowerCase().pipe(z.enum(names));
  return nameListSchema.pipe(z.array(word).min(1));
}

function oneOf<const Names extends readonly string[]>(names: Names): z.ZodType<Names[number], string> {
  return z.string().trim().toLowerCase().pipe(z.enum(names));
}

export function endsWork({ action }: { action: string }): boolean {
  return action === 'warn' || action === 'reap';
}

/** One frame shows neither that something is idle, nor that a load is more than a burst. */
function needsTime({ action, where }: { action: string; where?: Where }): boolean {
  if (!endsWork({ action })) return action === 'limit';
  return where?.clauses.some((clause) => fluctuates(clause) && leavesOut(clause)) ?? false;
}

const LIMIT_FORM = 'expected caps and a time, as in limit: { cpuPercent: 100, memory: 4GiB, for: 1h }';

const ruleSchema = z
  .strictObject({
    name: nameSchema.optional().describe('What events and the audit log call the rule'),
    where: ruleWhereSchema.optional().describe('A search, such as origin:editor age>8h'),
    reasons: anyOf(ROGUE_REASONS).optional().describe('Rogues with one of these reasons'),
    hosts: hostSetSchema.optional().describe('Rogues on these nodes'),
    users: nameListSchema.optional().describe("These users' rogues"),
    olderThan: durationSchema.optional().describe('Rogues that started at least this long ago'),
    cpuPercent: percentSchema.optional().describe('Trees that use at least this much; 100 is one core'),
    memory: sizeSchema.optional().describe('Trees that hold at least this much memory'),
    gpu: booleanSchema.optional().describe('Trees that hold a GPU, or that hold none'),
    for: durationSchema.optional().describe('How long it must have matched without a break'),
    silent: booleanSchema.prefault(false).describe('The owner gets no message; it is still audited'),
    action: oneOf(RULE_ACTIONS).describe('Report it; warn the owner, then reap; reap now; or cap the owner'),
    limit: z
      .strictObject({ ...capFields, for: limitTimeSchema.describe('How long the limit lasts') })
      .refine(({ cpuPercent, memory }) => (cpuPercent ?? memory) !== undefined, { error: LIMIT_FORM })
      .optional()
      .describe('For action: limit, the caps on the owner'),
    mustReach: booleanSchema
      .prefault(false)
      .describe('For action: warn, end nothing unless the warning reached the owner'),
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
  .superRefine((rule, context) => {
    const fault = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [key], message });
    const { action, where, reasons, silent } = rule;
    const subject = subjectOfRule(rule);
    const predates = ({ negated, names }: Clause): boolean =>
      !negated && names.includes('predates-allocation');
    if (action !== 'notify' && where?.clauses.some(predates))
      fault('where', 'predates-allocation is never reaped automatically; use it with action: notify');
    if (subject === 'jobs' && action !== 'notify')
      fault('action', "a job is the scheduler's to end or limit; use action: notify");
    if (subject === 'outside-jobs' && endsWork(rule))
      fault('action', "work outside its job's limits is not rogue, so no rule ends it; use notify or limit");
    if (reasons && (subject === 'jobs' || subject === 'outside-jobs'))
      fault('reasons', 'these are the reasons of rogues, and where: asks for something else');
    if (action === 'limit' && !rule.limit) fault('limit', LIMIT_FORM);
    if (action !== 'limit' && rule.limit) fault('limit', 'it goes only with action: limit');
    if (rule.mustReach && action !== 'warn') fault('mustReach', 'it goes only with action: warn');
    if (silent && action === 'warn')
      fault('silent', 'a warning is a message; to say nothing, use action: reap');
  })
  .transform((rule) => ({ ...rule, for: rule.for ?? (needsTime(rule) ? MINUTE_MS : 0) }));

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
      .optional()
      .meta({ description: 'In shadow, rules only record what they would have done', default: 'shadow' }),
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
    mode:
      settings.rules.length + settings.escalation.steps.length === 0
        ? ('off' as const)
        : (settings.mode ?? 'shadow'),
    writtenMode: settings.mode,
    rules: settings.rules.map((rule, index) => ({ ...rule, name: rule.name ?? `rule ${index + 1}` })),
  }))
  .prefault({});

export type EnforcementSettings = z.output<typeof enforcementPolicySchema>;
export type Rule = EnforcementSettings['rules'][number];
export type Hook = EnforcementSettings['hooks'][number];

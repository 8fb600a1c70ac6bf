import { z } from 'zod';
import type { SchedulerKind } from '../../../shared/scheduler';
import { parseHosts } from '../inventory/inventory';
import { durationSchema, readWith } from './values';

const text = z.string().trim().min(1);

const common = {
  host: text
    .transform(readWith((list: string) => parseHosts(list)))
    .optional()
    .describe('The host or hosts to ask through, in the inventory or not'),
  interval: durationSchema
    .pipe(z.number().min(1000, 'expected 1s or more').max(3_600_000, 'expected 1h or less'))
    .optional()
    .describe('The time between questions while replies are prompt'),
  nodeNames: z
    .record(text, text)
    .optional()
    .describe("The inventory's name for each node that cannot be matched otherwise, by the scheduler's name"),
};

const client = {
  ...common,
  path: text.optional().describe("The folder of the scheduler's commands, if it is not on the PATH"),
};

const slurm = z.strictObject({ kind: z.literal('slurm'), ...client });
const pbs = z.strictObject({ kind: z.literal('pbs'), ...client });
const htcondor = z.strictObject({ kind: z.literal('htcondor'), ...client });
const gridengine = z.strictObject({
  kind: z.literal('gridengine'),
  ...client,
  settingsFile: text.optional().describe("The cell's settings.sh, if the login does not have its variables"),
});

const yarn = z.strictObject({
  kind: z.literal('yarn'),
  ...common,
  urls: z
    .array(z.url({ protocol: /^https?$/ }))
    .min(1)
    .optional()
    .describe("Every ResourceManager's web address; by default, those in a node's yarn-site.xml"),
  via: z
    .enum(['direct', 'tunnel', 'curl'])
    .optional()
    .describe('From this machine, through SSH, or by `curl --negotiate` on a node'),
});

const script = text.describe('A shell command that prints allocations as JSON; it runs here, or on `host`');

const ducc = z.strictObject({ kind: z.literal('ducc'), ...common, command: script.optional() });

const command = z.strictObject({
  kind: z.literal('command'),
  ...common,
  command: script,
  name: text.optional().describe('What the console calls this scheduler'),
  containers: z
    .enum(['lsf', 'pbs', 'slurm', 'ducc'])
    .optional()
    .describe('The kind of job cgroup whose ids the script prints'),
});

const adapterSettingsSchema = z.discriminatedUnion('kind', [
  slurm,
  yarn,
  ducc,
  pbs,
  htcondor,
  gridengine,
  command,
]);

export type AdapterSettings<Kind extends SchedulerKind = SchedulerKind> = Extract<
  z.output<typeof adapterSettingsSchema>,
  { kind: Kind }
>;
export type SchedulerSettings = 'auto' | 'none' | AdapterSettings[];

const keyword = z.enum(['auto', 'none', 'slurm', 'yarn', 'ducc', 'pbs', 'htcondor', 'gridengine'], {
  error: 'expected auto, none, slurm, yarn, ducc, pbs, htcondor, gridengine, or a list of maps with `kind`',
});

/** The policy's `scheduler` key. The value's shape picks the schema, so that an error names the key at fault. */
export const schedulerSettingsSchema = z
  .unknown()
  .transform((value, context): SchedulerSettings => {
    const result =
      typeof value === 'string'
        ? keyword.safeParse(value.toLowerCase())
        : (Array.isArray(value) ? z.array(adapterSettingsSchema).min(1) : adapterSettingsSchema).safeParse(
            value,
          );
    if (!result.success) {
      for (const issue of result.error.issues) context.addIssue({ ...issue });
      return z.NEVER;
    }
    const { data } = result;
    if (typeof data !== 'string') return [data].flat();
    return data === 'auto' || data === 'none' ? data : [{ kind: data }];
  })
  .meta({
    anyOf: [keyword, z.array(adapterSettingsSchema)].map((schema) => z.toJSONSchema(schema, { io: 'input' })),
  })
  .default('auto');

import { z } from 'zod';
import type { SchedulerKind } from '../../shared/scheduler';

const text = z.string().trim().min(1);

const common = {
  /** The host to ask through, in the inventory or not. Without it, any live node. */
  host: text.optional(),
  /** Seconds between questions while replies are prompt. */
  intervalSeconds: z.number().min(1).max(3600).optional(),
  /** The scheduler's name for a node -> the inventory's, where they cannot be matched otherwise. */
  nodeNames: z.record(text, text).optional(),
};

const slurm = z.strictObject({ kind: z.literal('slurm'), ...common });
const pbs = z.strictObject({ kind: z.literal('pbs'), ...common });
const htcondor = z.strictObject({ kind: z.literal('htcondor'), ...common });

const yarn = z.strictObject({
  kind: z.literal('yarn'),
  ...common,
  /** Every ResourceManager. Without it, they are read from a node's yarn-site.xml. */
  urls: z
    .array(z.url({ protocol: /^https?$/ }))
    .min(1)
    .optional(),
  via: z.enum(['direct', 'tunnel', 'curl']).optional(),
});

/** DUCC's reservations come from a script, which prints what the command adapter reads. */
const ducc = z.strictObject({ kind: z.literal('ducc'), ...common, command: text.optional() });

const command = z.strictObject({
  kind: z.literal('command'),
  ...common,
  /** Run by `sh` on `host`, or on any live node. */
  command: text,
  name: text.optional(),
  /** The kind of job cgroup whose ids the script prints. */
  containers: z.enum(['lsf', 'pbs', 'slurm', 'ducc']).optional(),
});

const adapterSettingsSchema = z.discriminatedUnion('kind', [slurm, yarn, ducc, pbs, htcondor, command]);

export type AdapterSettings<Kind extends SchedulerKind = SchedulerKind> = Extract<
  z.output<typeof adapterSettingsSchema>,
  { kind: Kind }
>;
export type SchedulerSettings = 'auto' | 'none' | AdapterSettings[];

const keyword = z.enum(['auto', 'none', 'slurm', 'yarn', 'ducc', 'pbs', 'htcondor'], {
  error: 'expected auto, none, slurm, yarn, ducc, pbs, htcondor, or a list of maps with `kind`',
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

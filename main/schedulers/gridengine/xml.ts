import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';

const LISTS = new Set([
  'Queue-List',
  'job_list',
  'hard_request',
  'hard_req_queue',
  'host',
  'hostvalue',
  'queue',
  'queuevalue',
]);

const parser = new XMLParser({
  ignoreAttributes: (name) => name !== 'name',
  attributeNamePrefix: '',
  parseTagValue: false,
  isArray: (tag) => LISTS.has(tag),
});

/** An element with no children is read as an empty text. */
function orEmpty<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => (value === '' ? {} : value), z.object(shape));
}

/** `<value name="a">1</value>`, by name. */
const namedValues = z
  .array(z.object({ name: z.string(), '#text': z.string().default('') }))
  .default([])
  .transform((values) => new Map(values.map((value) => [value.name, value['#text']])));

const slots = z.string().regex(/^\d+$/).transform(Number);

const jobRow = z.object({
  JB_job_number: z.string().regex(/^\d+$/),
  // Version 8.1.9 misspells this entity.
  JB_name: z.string().transform((name) => name.replaceAll('%lt;', '<')),
  JB_owner: z.string().min(1),
  state: z.string(),
  JAT_start_time: z.string().optional(),
  JB_submission_time: z.string().optional(),
  slots,
  tasks: z.string().optional(),
  granted_pe: z.object({ name: z.string() }).optional(),
  hard_request: namedValues,
  hard_req_queue: z.array(z.string()).default([]),
});
export type JobRow = z.output<typeof jobRow>;

const jobRows = z.array(jobRow).default([]);
const queueInstance = z.object({ name: z.string().includes('@'), slots_used: slots, job_list: jobRows });
export type QueueInstance = z.output<typeof queueInstance>;

const qstatSchema = z.object({
  job_info: z.object({
    queue_info: orEmpty({ 'Queue-List': z.array(queueInstance).default([]) }),
    job_info: orEmpty({ job_list: jobRows }),
  }),
});

const host = z.object({
  name: z.string(),
  hostvalue: namedValues,
  queue: z.array(z.object({ name: z.string(), queuevalue: namedValues })).default([]),
});
export type HostRow = z.output<typeof host>;

const qhostSchema = z.object({ qhost: z.object({ host: z.array(host) }) });

/** The parser takes a cut-off document for a whole one, so its `end` is looked for first. */
function readXml<Schema extends z.ZodType>(
  text: string,
  end: RegExp,
  schema: Schema,
  command: string,
): z.output<Schema> {
  if (!end.test(text.trimEnd().slice(-100))) throw new Error(`${command}'s output is not whole XML`);
  const result = schema.safeParse(parser.parse(text));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Error(
    `${command}'s output is wrong at ${z.core.toDotPath(issue?.path ?? [])}: ${issue?.message}`,
  );
}

/** `qstat -f -r -xml`. A running job has a row in each queue instance that it uses. */
export function readQstat(text: string): { instances: QueueInstance[]; pending: JobRow[] } {
  const { job_info: info } = readXml(text, /<\/job_info>\s*<\/job_info>$/, qstatSchema, 'qstat');
  return { instances: info.queue_info['Queue-List'], pending: info.job_info.job_list };
}

/** `qhost -q -xml` */
export function readQhost(text: string): HostRow[] {
  return readXml(text, /<\/qhost>$/, qhostSchema, 'qhost').qhost.host.filter(({ name }) => name !== 'global');
}

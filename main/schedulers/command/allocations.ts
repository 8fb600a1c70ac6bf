import { z } from 'zod';
import { InputError } from '../../../shared/errors';
import type { SchedulerKind } from '../../../shared/scheduler';
import { parseDate } from '../../config/policy/dates';
import { hostSetSchema, listOf, nameSchema, sizeSchema, readWith } from '../../config/policy/values';
import type { Answer, AnsweredJob, AnsweredNode } from '../adapter';
import { readJson } from '../read-json';
import { sumResources, tallyQueues } from '../resources';

const count = z.number().nonnegative();
const whole = z.int().nonnegative();
const byNode = z.record(z.string(), z.array(whole));

/** Milliseconds taken for seconds would put a booking in the far future, and its user's work at risk. */
const MAX_EPOCH_SECONDS = 1e11;

function timeSchema(edge: 'start' | 'end'): z.ZodType<number> {
  const read = (value: string | number): number => {
    if (typeof value === 'string') return parseDate(value, edge);
    if (value > MAX_EPOCH_SECONDS) throw new InputError(`expected epoch seconds, but ${value} is too large`);
    return value * 1000;
  };
  return z
    .union([z.string(), count], { error: 'expected a date or epoch seconds' })
    .transform(readWith(read));
}

// Strict, because a misspelt key would silently take a user's allocation away.
const jobSchema = z.strictObject({
  id: nameSchema,
  user: nameSchema,
  nodes: z
    .preprocess(
      (nodes) => (Array.isArray(nodes) && nodes.length === 0 ? null : nodes),
      hostSetSchema.nullish(),
    )
    .optional(),
  state: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(['pending', 'running', 'suspended', 'ended']))
    .nullish(),
  uid: whole.nullish(),
  name: z.string().nullish(),
  queue: nameSchema.nullish(),
  aliases: listOf(nameSchema).optional(),
  start: timeSchema('start').nullish(),
  end: timeSchema('end').nullish(),
  cores: count.nullish(),
  memory: z.union([count, sizeSchema]).nullish(),
  gpus: count.nullish(),
  pids: byNode.optional(),
  gpuIndexes: byNode.optional(),
});

const replySchema = z.strictObject({
  schema: z.literal(1).optional(),
  nodes: hostSetSchema,
  jobs: z.array(jobSchema),
  partial: z.string().min(1).nullish(),
});

type Row = z.output<typeof jobSchema>;

/** The script's own word decides, since a job may outrun its planned end. A booking goes by its dates. */
function phaseOf({ state, start, end }: Row, now: number): AnsweredJob['phase'] {
  if (state) return state === 'pending' || state === 'ended' ? state : 'live';
  if ((start ?? now) > now) return 'pending';
  return (end ?? Infinity) < now ? 'ended' : 'live';
}

function readJob(row: Row, scheduler: SchedulerKind, now: number): AnsweredJob {
  const phase = phaseOf(row, now);
  const nodes = [...(row.nodes ?? [])];
  if (phase === 'live' && nodes.length === 0) throw new Error(`job ${row.id} is running but names no nodes`);
  const pids = new Map(Object.entries(row.pids ?? {}));
  const gpuIndexes = new Map(Object.entries(row.gpuIndexes ?? {}));
  return {
    id: row.id,
    scheduler,
    aliases: row.aliases ?? [],
    name: row.name ?? '',
    user: row.user,
    uid: row.uid ?? null,
    queue: row.queue ?? null,
    phase,
    state: row.state ?? (phase === 'live' ? 'running' : phase),
    nodes,
    startedAt: phase === 'pending' ? null : (row.start ?? null),
    endedAt: phase === 'ended' ? (row.end ?? null) : null,
    timeLimitSeconds: row.start && row.end ? (row.end - row.start) / 1000 : null,
    allocated: { cores: row.cores ?? null, memoryBytes: row.memory ?? null, gpus: row.gpus ?? null },
    details: {},
    shares: new Map(nodes.map((node) => [node, { pids: pids.get(node), gpuIndexes: gpuIndexes.get(node) }])),
  };
}

function coveredNode(name: string, busy: boolean): AnsweredNode {
  const unmeasured = { cores: null, memoryBytes: null, gpus: null };
  return {
    name,
    otherNames: [],
    doubt: null,
    state: busy ? 'allocated' : 'idle',
    drained: false,
    rack: null,
    partitions: [],
    health: null,
    healthAt: null,
    total: unmeasured,
    allocated: busy ? unmeasured : sumResources([]),
    containers: null,
  };
}

/** Reads what an admin's script prints: the nodes that it speaks for, and who may be on them. */
export function readAllocations(text: string, scheduler: SchedulerKind, now: number): Answer {
  const reply = readJson(text, replySchema, "the script's output");
  const jobs = reply.jobs.map((row) => readJob(row, scheduler, now));
  const busy = new Set(jobs.flatMap((job) => (job.phase === 'live' ? job.nodes : [])));
  const nodes = Array.from(reply.nodes, (name) => coveredNode(name, busy.has(name)));
  const stray = [...busy].find((name) => !reply.nodes.has(name));
  const misnamed = stray === undefined ? null : `a job is on ${stray}, which is not among its nodes`;
  return {
    now,
    partial: reply.partial ?? misnamed,
    jobs,
    reservations: [],
    nodes,
    queues: tallyQueues(jobs, nodes),
    vitals: null,
  };
}

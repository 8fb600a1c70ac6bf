import type { Resources } from '../../../shared/scheduler';
import type { AnsweredJob } from '../adapter';
import { countTasks, durationInSeconds, figure, sizeInBytes, sumResources } from '../resources';
import type { JobRow, QueueInstance } from './xml';

/** The queue of a pending job that does not ask for just one. */
const ANY_QUEUE = 'any queue';
/** Sites differ in which of these a job asks for its memory by. Each is for one slot. */
const MEMORY_REQUESTS = ['m_mem_free', 'mem_free', 'virtual_free', 'h_rss', 'h_vmem'];

/** A pending array is one job, which stands for `tasks` of them. */
export interface PendingJob {
  job: AnsweredJob;
  tasks: number;
}

/** "batch.q@n01" */
export function splitInstance(name: string): { queue: string; host: string } {
  const [queue = '', host = ''] = name.split('@');
  return { queue, host };
}

function timeOf(text: string | undefined): number | null {
  return Date.parse(`${text}Z`) || null;
}

export function resourcesOf({ slots, hard_request: requests }: JobRow, tasks = 1): Resources {
  const memory = sizeInBytes(MEMORY_REQUESTS.map((name) => requests.get(name)).find(Boolean));
  return { cores: slots * tasks, memoryBytes: memory && memory * slots * tasks, gpus: null };
}

function jobOf(row: JobRow, phase: 'live' | 'pending', queue: string): AnsweredJob {
  const { JB_job_number: number, tasks, granted_pe: environment } = row;
  const limit = row.hard_request.get('h_rt');
  return {
    id: tasks === undefined ? number : `${number}.${tasks}`,
    scheduler: 'gridengine',
    aliases: tasks === undefined ? [] : [number],
    name: row.JB_name,
    user: row.JB_owner,
    uid: null,
    queue,
    phase,
    state: row.state,
    nodes: [],
    submittedAt: timeOf(row.JB_submission_time),
    startedAt: timeOf(row.JAT_start_time),
    endedAt: null,
    timeLimitSeconds: figure(limit) ?? durationInSeconds(limit),
    allocated: resourcesOf(row),
    oneLauncher: environment === undefined,
    details: environment === undefined ? {} : { 'Parallel environment': environment.name },
  };
}

/** Whatever its state, a job that is in a queue instance holds that host. */
export function liveJobs(instances: readonly QueueInstance[]): AnsweredJob[] {
  const jobs = new Map<string, AnsweredJob>();
  for (const { name, job_list: rows } of instances) {
    const { queue, host } = splitInstance(name);
    for (const row of rows) {
      const part = jobOf(row, 'live', queue);
      const job = jobs.get(part.id) ?? part;
      if (job !== part) job.allocated = sumResources([job.allocated, part.allocated]);
      if (!job.nodes.includes(host)) job.nodes.push(host);
      jobs.set(job.id, job);
    }
  }
  return [...jobs.values()];
}

export function pendingJob(row: JobRow): PendingJob {
  const [only, ...others] = new Set(row.hard_req_queue.map((name) => splitInstance(name).queue));
  const queue = only !== undefined && others.length === 0 && /^[\w.-]+$/.test(only) ? only : ANY_QUEUE;
  const tasks = countTasks(row.tasks ?? '1');
  return {
    job: { ...jobOf(row, 'pending', queue), allocated: resourcesOf(row, tasks), ...(tasks > 1 && { tasks }) },
    tasks,
  };
}

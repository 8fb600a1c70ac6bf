import type { Job, Resources } from '../../../shared/scheduler';
import type { AnsweredJob } from '../adapter';
import { countTasks, durationInSeconds, figure } from '../resources';
import { readNodeList, readTime, readTres } from './fields';

/** squeue's `--Format` names. `JobID` is the raw id; `JobArrayID` is the one people see: 42, 42_7 or 42+1. */
export const JOB_FIELDS = [
  'JobID',
  'JobArrayID',
  'UserName',
  'UserID',
  'Partition',
  'State',
  'NodeList',
  'StartTime',
  'EndTime',
  'TimeLimit',
  'tres-alloc',
  'Account',
  'Reason',
  'Name',
] as const;

/** All but the first are flags on a pending job. */
const PENDING = new Set([
  'PENDING',
  'RESV_DEL_HOLD',
  'REQUEUE_FED',
  'REQUEUE_HOLD',
  'SPECIAL_EXIT',
  'EXPEDITING',
]);
const FINISHED = new Set([
  'BOOT_FAIL',
  'CANCELLED',
  'COMPLETED',
  'COMPLETING',
  'DEADLINE',
  'FAILED',
  'NODE_FAIL',
  'OUT_OF_MEMORY',
  'PREEMPTED',
  'REVOKED',
  'TIMEOUT',
]);

/** A state that a later Slurm adds is taken to hold its nodes. */
function phaseOf(state: string): Job['phase'] {
  if (PENDING.has(state)) return 'pending';
  return FINISHED.has(state) || state === 'REQUEUED' ? 'ended' : 'live';
}

/** squeue lists the waiting tasks of an array once, as `42_[1-50%4]`, with what one of them asks for. */
function resourcesOf(id: string, ofOne: Resources): Pick<Job, 'allocated' | 'tasks'> {
  const list = /_\[([\d,:-]+)/.exec(id)?.[1];
  if (list === undefined) return { allocated: ofOne };
  const tasks = countTasks(list);
  const { cores, memoryBytes, gpus } = ofOne;
  const ofAll = (amount: number | null): number | null => amount && amount * tasks;
  return { tasks, allocated: { cores: ofAll(cores), memoryBytes: ofAll(memoryBytes), gpus: ofAll(gpus) } };
}

function readJob(values: string[], names: readonly string[]): AnsweredJob {
  const field = (name: (typeof JOB_FIELDS)[number] | 'Sluid' | 'SubmitTime'): string =>
    values[names.indexOf(name)] ?? '';
  const rawId = field('JobID').trim();
  if (!/^\d+$/.test(rawId)) throw new Error('squeue printed something other than the fields asked for');
  const id = field('JobArrayID');
  const state = field('State');
  const phase = phaseOf(state);
  const details = Object.entries({ Account: field('Account'), Reason: field('Reason') });
  return {
    id,
    scheduler: 'slurm',
    aliases: [rawId, field('Sluid')].filter((alias) => alias !== '' && alias !== id),
    name: field('Name'),
    user: field('UserName'),
    uid: figure(field('UserID')),
    // A pending job may name several partitions; the first is its first choice.
    queue: field('Partition').split(',')[0] || null,
    phase,
    state,
    nodes: phase === 'pending' ? [] : readNodeList(field('NodeList')),
    // Until they have happened, Slurm gives its forecasts of these.
    startedAt: phase === 'pending' ? null : readTime(field('StartTime')),
    endedAt: FINISHED.has(state) ? readTime(field('EndTime')) : null,
    submittedAt: readTime(field('SubmitTime')),
    timeLimitSeconds: durationInSeconds(field('TimeLimit')),
    ...resourcesOf(id, readTres(field('tres-alloc'))),
    details: Object.fromEntries(details.filter(([, value]) => !['', '(null)', 'None'].includes(value))),
  };
}

/** Each field ends with the marker, since a job's name may hold newlines and any other separator. */
export function readJobs(
  text: string,
  marker: string,
  withSluid: boolean,
  withSubmitTime = false,
): AnsweredJob[] {
  const names = [...JOB_FIELDS, ...(withSluid ? ['Sluid'] : []), ...(withSubmitTime ? ['SubmitTime'] : [])];
  const width = names.length;
  const values = text.split(`|${marker}|`);
  if (values.pop()?.trim() !== '' || values.length % width !== 0) {
    throw new Error('squeue printed something other than the fields asked for');
  }
  return Array.from({ length: values.length / width }, (_, row) =>
    readJob(values.slice(row * width, (row + 1) * width), names),
  );
}

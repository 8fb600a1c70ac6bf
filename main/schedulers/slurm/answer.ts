import type { Answer } from '../adapter';
import { figure, tallyQueues } from '../resources';
import { clockOf, type Sections } from '../sections';
import { addGpuShares } from './gpus';
import { readJobs } from './jobs';
import { readNodes, readThreads } from './nodes';
import { readReservations } from './reservations';
import { readControllerTime, readVitals } from './sdiag';
import { checkTotals } from './totals';

/** Slurm hides nothing from root, SlurmUser, operators and administrators. */
function hiddenByPrivateData(reply: Sections): string | null {
  const config = reply.get('config');
  const setting = /^PrivateData +=(.*)$/m.exec(config)?.[1];
  if (setting === undefined) return 'scontrol does not say whether PrivateData is set';
  const hidden = setting.match(/jobs|nodes|reservations/g);
  const uid = reply.get('uid').trim();
  const privileged =
    uid === '0' ||
    uid === /^SlurmUser +=.*\((\d+)\)/m.exec(config)?.[1] ||
    /^(?:Operator|Administrator)$/m.test(reply.optional('adminlevel') ?? '');
  if (hidden === null || privileged) return null;
  return `PrivateData hides other users' ${hidden.join(' and ')}; log in as root, SlurmUser or a Slurm operator`;
}

function secondsIn(config: string, key: string): number {
  return figure(new RegExp(`^${key} += (\\d+)`, 'm').exec(config)?.[1], 1000) ?? 0;
}

export function readAnswer(reply: Sections): Answer {
  const now = readControllerTime(reply.get('sdiag')) ?? clockOf(reply);
  const printed = (name: string): boolean => !!reply.optional(name)?.trim();
  const jobs = readJobs(reply.get('jobs'), reply.marker, printed('sluid'), printed('submitted'));
  // A job's end is when it gets TERM. KILL follows after KillWait.
  const killWaitMs = secondsIn(reply.get('config'), 'KillWait');
  for (const job of jobs) if (job.state === 'COMPLETING') job.windDownMs = killWaitMs;
  const gpus = reply.optional('gpus');
  if (gpus !== null) addGpuShares(gpus, jobs);
  const nodes = readNodes(reply.get('nodes'));
  const { reservations, unlisted } = readReservations(reply.get('reservations'));
  for (const node of nodes) {
    const name = unlisted.get(node.name);
    if (name !== undefined)
      node.doubt = `Slurm's reservation ${name} holds this node and does not list its users`;
  }
  const threads = readThreads(reply.get('nodes'));
  const filtered = checkTotals(jobs, nodes, { before: reply.get('busy'), threads, now });
  return {
    now,
    partial: hiddenByPrivateData(reply) ?? filtered,
    jobs,
    recallMs: secondsIn(reply.get('config'), 'MinJobAge'),
    waitsForEpilog: !/^CompleteWait += 0\b/m.test(reply.get('config')),
    reservations,
    nodes,
    queues: tallyQueues(jobs, nodes),
    vitals: readVitals(reply.get('sdiag')),
  };
}

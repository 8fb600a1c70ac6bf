import type { Job } from '../../../shared/scheduler';
import type { Answer, AnsweredNode } from '../adapter';
import { figure, tallyQueues } from '../resources';
import { clockOf, type Sections } from '../sections';
import { addGpuShares } from './gpus';
import { readJobs } from './jobs';
import { readNodes } from './nodes';
import { readReservations } from './reservations';
import { readControllerTime, readVitals } from './sdiag';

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

/** Catches whatever else filters the jobs, such as a site's wrapper around squeue. */
function hiddenByFilter(reply: Sections, jobs: Job[], nodes: AnsweredNode[], now: number): string | null {
  const busyBefore = new Set(reply.get('busy').split('\n'));
  const holding = jobs.filter(
    ({ phase, state, endedAt }) => phase === 'live' || state === 'COMPLETING' || (endedAt ?? 0) >= now,
  );
  const explained = new Set(holding.flatMap((job) => job.nodes));
  const node = nodes.find(
    ({ name, allocated }) => allocated.cores && busyBefore.has(name) && !explained.has(name),
  );
  return node ? `${node.name} has allocated CPUs, but squeue lists no job there` : null;
}

export function readAnswer(reply: Sections): Answer {
  const now = readControllerTime(reply.get('sdiag')) ?? clockOf(reply);
  const jobs = readJobs(reply.get('jobs'), reply.marker, reply.get('sluid').trim() !== '');
  const gpus = reply.optional('gpus');
  if (gpus !== null) addGpuShares(gpus, jobs);
  const nodes = readNodes(reply.get('nodes'));
  const { reservations, unlisted } = readReservations(reply.get('reservations'));
  for (const node of nodes) {
    const name = unlisted.get(node.name);
    if (name !== undefined)
      node.doubt = `Slurm's reservation ${name} holds this node and does not list its users`;
  }
  return {
    now,
    partial: hiddenByPrivateData(reply) ?? hiddenByFilter(reply, jobs, nodes, now),
    jobs,
    recallMs: figure(/^MinJobAge += (\d+)/m.exec(reply.get('config'))?.[1], 1000) ?? 0,
    reservations,
    nodes,
    queues: tallyQueues(jobs, nodes),
    vitals: readVitals(reply.get('sdiag')),
  };
}

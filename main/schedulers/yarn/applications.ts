import { z } from 'zod';
import { formatPercent } from '../../../shared/format';
import type { AnsweredJob } from '../adapter';
import { figure, MIB } from '../resources';
import { amount, many } from './replies';

export const ACTIVE_STATES = ['NEW', 'NEW_SAVING', 'SUBMITTED', 'ACCEPTED', 'RUNNING'];
export const FINAL_STATES = ['FINISHED', 'FAILED', 'KILLED'];
const DIAGNOSTICS_LENGTH = 2000;
const RESTRICTED = 'Hidden by an ACL; ask as a YARN administrator to see them';

const note = z.string().catch('');

const listedSchema = z.object({
  id: z.string().regex(/^application_\d+_\d+$/),
  user: z.string(),
  state: z.string(),
  name: note,
  queue: note,
  finalStatus: note,
  diagnostics: note,
  applicationType: note,
  progress: amount,
  startedTime: amount,
  finishedTime: amount,
  allocatedMB: amount,
  allocatedVCores: amount,
  runningContainers: amount,
  numAMContainerPreempted: amount,
  numNonAMContainerPreempted: amount,
  memorySeconds: amount,
});

/** To a caller whom an ACL keeps out, an application's times and holdings are all 0. `memorySeconds` stays true. */
const applicationSchema = listedSchema.transform((listed) =>
  listed.startedTime === 0
    ? { ...listed, restricted: true, allocatedMB: null, allocatedVCores: null, runningContainers: null }
    : { ...listed, restricted: false },
);
export type Application = z.output<typeof applicationSchema>;

export const applicationsSchema = z
  .object({ apps: z.object({ app: many(applicationSchema) }).nullable() })
  .transform(({ apps }) => apps?.app ?? []);

/** The count is of every user's applications, even where the list is of the caller's alone. */
export const statisticsSchema = z
  .object({ appStatInfo: z.object({ statItem: many(z.object({ count: amount })) }) })
  .transform(({ appStatInfo }) => appStatInfo.statItem.reduce((sum, { count }) => sum + (count ?? 0), 0));

const attemptSchema = z.object({ id: z.int(), blacklistedNodes: note, nodesBlacklistedBySystem: note });
export type Attempt = z.output<typeof attemptSchema>;

export const lastAttemptSchema = z
  .object({ appAttempts: z.object({ appAttempt: many(attemptSchema) }) })
  .transform(({ appAttempts }) => appAttempts.appAttempt.toSorted((a, b) => a.id - b.id).at(-1));

const containerList = z.object({
  container: many(z.object({ containerId: z.string(), assignedNodeId: z.string() })),
});

/** The node of each container, by the container's id. */
export const containerNodesSchema = z
  .union([z.object({ containers: containerList }).transform(({ containers }) => containers), containerList])
  .transform(
    ({ container }) =>
      new Map(container.map((each) => [each.containerId, each.assignedNodeId.replace(/:\d+$/, '')])),
  );

export interface Placement {
  attempt: Attempt;
  /** Null if they could not be listed. */
  containers: z.output<typeof containerNodesSchema> | null;
}

/**
 * The state alone does not say: an application has containers while it is ACCEPTED after a failover or between two
 * attempts, and while it is FINISHED but its master has not yet exited.
 */
export function phaseOf(application: Application): AnsweredJob['phase'] {
  const { state, runningContainers, restricted, memorySeconds } = application;
  if (runningContainers) return 'live';
  if (FINAL_STATES.includes(state)) return 'ended';
  if (state === 'RUNNING' || !ACTIVE_STATES.includes(state)) return 'live';
  return restricted && memorySeconds !== 0 ? 'live' : 'pending';
}

export function jobOf(application: Application, placement: Placement | undefined): AnsweredJob {
  const phase = phaseOf(application);
  const { numAMContainerPreempted: masters, numNonAMContainerPreempted: others } = application;
  const nodes = phase === 'live' ? [...(placement?.containers?.values() ?? [])] : [];
  const details = Object.entries({
    Type: application.applicationType,
    Progress: application.progress === null ? '' : formatPercent(application.progress),
    'Final status': application.finalStatus === 'UNDEFINED' ? '' : application.finalStatus,
    Diagnostics: application.diagnostics.trim().slice(0, DIAGNOSTICS_LENGTH),
    Containers: application.restricted ? RESTRICTED : String(application.runningContainers ?? ''),
    'Preempted containers': others === null ? '' : String(others + (masters ?? 0)),
    'Blacklisted nodes': placement?.attempt.blacklistedNodes ?? '',
    'Nodes blacklisted by YARN': placement?.attempt.nodesBlacklistedBySystem ?? '',
  });
  return {
    id: application.id,
    scheduler: 'yarn',
    aliases: [],
    name: application.name,
    user: application.user,
    uid: null,
    queue: application.queue || null,
    phase,
    state: application.state,
    nodes: [...new Set(nodes)],
    anywhere:
      phase === 'live' && (!placement?.containers || nodes.length < (application.runningContainers ?? 0)),
    startedAt: application.startedTime || null,
    endedAt: (phase === 'ended' && application.finishedTime) || null,
    timeLimitSeconds: null,
    allocated: {
      cores: application.allocatedVCores,
      memoryBytes: figure(application.allocatedMB, MIB),
      gpus: null,
    },
    details: Object.fromEntries(details.filter(([, value]) => value !== '')),
  };
}

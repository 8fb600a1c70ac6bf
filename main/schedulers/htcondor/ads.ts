import { z } from 'zod';
import { readJson } from '../read-json';

// A user can make most attributes an expression or any other type, which must not fail the answer.
const text = z.string().nullable().catch(null);
const number = z.number().nullable().catch(null);

const slotSchema = z.object({
  Name: z.string(),
  Machine: z.string(),
  State: z.string(),
  Activity: text,
  RemoteUser: text,
  GlobalJobId: text,
  JobStart: number,
  Cpus: number,
  Memory: number,
  GPUs: number,
  TotalCpus: number,
  TotalMemory: number,
  TotalGPUs: number,
  TotalSlots: number,
  NumDynamicSlots: number,
  DrainReason: text,
  Draining: z.boolean().catch(false),
});
export type SlotAd = z.output<typeof slotSchema>;

const jobSchema = z.object({
  GlobalJobId: text,
  Owner: text,
  JobStatus: number,
  JobUniverse: number,
  QDate: number,
  JobBatchName: text,
  Cmd: text,
  AcctGroup: text,
  RemoteHost: text,
  AllRemoteHosts: text,
  JobCurrentStartDate: number,
  RequestCpus: number,
  RequestMemory: number,
  RequestGPUs: number,
});
export type JobAd = z.output<typeof jobSchema>;

export function slotsOf({ AllRemoteHosts, RemoteHost }: JobAd): string[] {
  return [...(AllRemoteHosts?.split(',') ?? []), RemoteHost ?? ''].filter(Boolean);
}

export const SLOT_ATTRIBUTES = Object.keys(slotSchema.shape);
export const JOB_ATTRIBUTES = Object.keys(jobSchema.shape);

/** With no ads the tools print no list at all, and condor_q may print one list for each schedd. */
function asOneList(output: string): string {
  return (
    output
      .replace(/^All queues are empty$/m, '')
      .trim()
      .replaceAll(/\n\]\s*\[\n/g, ',') || '[]'
  );
}

export function readSlots(output: string): SlotAd[] {
  return readJson(asOneList(output), z.array(slotSchema), "condor_status's output");
}

export function readJobAds(output: string): JobAd[] {
  const failure = /^(?:-- Failed|Error).*/m.exec(output);
  if (failure) throw new Error(failure[0]);
  return readJson(asOneList(output), z.array(jobSchema), "condor_q's output");
}

import type { ProcessFigures } from './figures';
import type { InCluster } from './in-cluster';
import type { Judgement } from './verdict';

export interface ProcessIdentity {
  host: string;
  bootId: string;
  pid: number;
  startTicks: number;
}

export function formatProcessId({ host, bootId, pid, startTicks }: ProcessIdentity): string {
  return `${host}:${bootId}:${pid}:${startTicks}`;
}

/** Reads from the right, since an IPv6 host name has colons of its own. */
export function parseProcessId(id: string): ProcessIdentity | null {
  const [, host, bootId, pid, startTicks] = /^(.+):([\w-]+):(\d{1,10}):(\d{1,15})$/.exec(id) ?? [];
  if (host === undefined || bootId === undefined) return null;
  return { host, bootId, pid: Number(pid), startTicks: Number(startTicks) };
}

/** An identity without its host, and so the same however a console spells the node. */
export function processKeyOf(id: string): string {
  const identity = parseProcessId(id);
  return identity ? `${identity.bootId}:${identity.pid}:${identity.startTicks}` : id;
}

export interface GpuUse {
  index: number;
  uuid: string;
  memoryBytes: number | null;
  /** Of the whole GPU, whoever else uses it. Absent where the driver does not say, as with MIG. */
  busyPercent?: number;
}

/** A process as every screen, export and command shows it. A figure that was not measured is null. */
export interface ProcessView extends Judgement, ProcessFigures, InCluster {
  id: string;
  host: string;
  pid: number;
  ppid: number;
  uid: number | null;
  /** The uid in digits where it has no name. */
  user: string;
  name: string;
  args: string;
  /** The kernel's letter: R, S, D, T, Z… */
  state: string;
  nice: number;
  ageSeconds: number;
  container: string | null;
  gpus: readonly GpuUse[];
}

import type { JobRow } from '../../../shared/contract/dashboard';
import type { EventName, Respawn } from '../../../shared/contract/enforcement';
import type { Caps } from '../../../shared/contract/limits';
import type { ReapResult } from '../../../shared/contract/reap';
import type { NodeState } from '../../../shared/node';
import type { ProcessView } from '../../../shared/process';
import type { SchedulerStatus } from '../../../shared/scheduler';

interface AboutUser {
  user: string;
  host: string;
  operator: string;
  reason: string;
  /** When it ends or ended, as an ISO time. */
  until: string;
}
type OfLimit = AboutUser & Caps & { id: string };

interface Details extends Record<EventName, object> {
  started: { nodes: number };
  stopped: object;
  node: { host: string; state: NodeState; error: string | null };
  scheduler: Pick<SchedulerStatus, 'kind' | 'state' | 'cause'>;
  policy: { file: string };
  problem: { key: string };
  rogue: { process: ProcessView };
  cleared: { id: string };
  /** With `silent`, the rule asks that the owner is not told. */
  notice: {
    rule: string;
    silent: boolean;
    processes: ProcessView[];
    job?: Pick<JobRow, 'id' | 'user' | 'hosts' | 'flags'>;
  };
  shadow: { rule: string; action: string; processes: ProcessView[] };
  warning: { requestId: string; host: string; user: string; deadline: string; processes: ProcessView[] };
  reaped: { requestId: string; operator: string; action: string; results: ReapResult[]; drainable: string[] };
  respawn: Respawn & { leftAlone: boolean };
  breaker: { halted: boolean };
  limit: OfLimit;
  lifted: OfLimit;
  step: AboutUser & { step: number; steps: number; action: string };
  forgiven: AboutUser;
  'time-request': { id: string; user: string; hosts: string[]; seconds: number };
}

/** `message` says the same for people. */
export type Happening = { [Name in EventName]: { event: Name; message: string } & Details[Name] }[EventName];

export type ServiceEvent = Happening & { schema: 1; time: string; cluster: string };

export type Announce = (happening: Happening) => void;

/** "4711 (python train.py)", short enough for one line. */
export function mention({ pid, args }: { pid: number; args: string | null }): string {
  return args === null ? String(pid) : `${pid} (${args.length > 80 ? `${args.slice(0, 79)}…` : args})`;
}

import type { EventEmitter } from 'node:events';
import type { Call } from '../../shared/contract';
import type { Caller, Reply } from '../../shared/contract/route';
import type { ClusterRequest, ClusterSpec, Notice } from '../../shared/contract/session';
import type { Ask } from '../../shared/prompt';
import type { Clock } from '../base/clock';
import type { ClusterContext } from '../cluster/context';
import type { Transport } from '../node/transport/transport';
import type { ThreadOptions } from './threads/engine-threads';

export interface EngineOptions extends ThreadOptions {
  home: string;
  lifetime: 'once' | 'standing';
  readOnly?: boolean;
  /** Refuses the routes that open, close or forget clusters. */
  fixedCluster?: boolean;
  /** Where to ask for secrets and host keys. By default they wait in the session for a window to answer. */
  ask?: Ask;
  clock?: Clock;
  /** In place of SSH, for tests. */
  transportFor?: (spec: ClusterSpec) => Transport;
}

export interface Engine {
  readonly events: EventEmitter<{ notice: [notice: Notice] }>;
  /** Rejects with an `InputError` for a bad site file, inventory or policy. Nodes connect in the background. */
  open(request: ClusterRequest): Promise<ClusterContext>;
  /** For callers in this process; the operator is the user who runs it. */
  call: Call;
  /** For requests from outside: checks the name, the input and read-only mode. Never rejects. */
  dispatch(name: string, input: unknown, caller?: Caller): Promise<Reply<unknown>>;
  close(): Promise<void>;
}

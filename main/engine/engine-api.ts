import type { EventEmitter } from 'node:events';
import type { Identity } from '../../shared/access';
import type { Call } from '../../shared/contract';
import type { Reply } from '../../shared/contract/route';
import type { ClusterRequest, ClusterSpec, Notice } from '../../shared/contract/session';
import type { Ask } from '../../shared/prompt';
import type { ServiceEvent } from '../act/enforce/events';
import type { Clock } from '../base/clock';
import type { ClusterContext } from '../cluster/context';
import type { AccessSettings } from '../config/site/access-settings';
import type { Transport } from '../node/transport/transport';
import type { ThreadOptions } from './threads/engine-threads';

export type { ServiceEvent };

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

export interface EngineEvents {
  notice: [notice: Notice];
  event: [event: ServiceEvent];
}

export interface Engine {
  /** Where several clusters are open, a notice's message starts with its cluster's name. */
  readonly events: EventEmitter<EngineEvents>;
  /**
   * Rejects with an `InputError` for a bad site file, inventory or policy. Nodes connect in the background. For tests
   * and benchmarks, it gives the inside of a single cluster that is watched here.
   */
  open(request: ClusterRequest): Promise<ClusterContext | null>;
  /** For a service: says that it has started, and from then on makes an event of each notice. */
  announceStart(): void;
  announceStop(message: string): void;
  /** Who may sign in, by the last good site file. */
  access(): AccessSettings;
  reloadPolicies(): Promise<void>;
  /** For callers in this process; the operator is the user who runs it. */
  call: Call;
  /** For requests from outside: checks the name, the role, read-only mode and the input. Never rejects. */
  dispatch(name: string, input: unknown, identity?: Identity): Promise<Reply<unknown>>;
  close(): Promise<void>;
}

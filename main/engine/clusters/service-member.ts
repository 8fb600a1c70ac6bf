import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import type { Role } from '../../../shared/access';
import { type ClusterRouteName, routes } from '../../../shared/contract';
import type { Caller, Reply } from '../../../shared/contract/route';
import { type SavedCluster, type Session } from '../../../shared/contract/session';
import type { Happening } from '../../act/enforce/events';
import type { Attachment } from '../attach/attach';
import { isCalled, type Member } from './member';
import type { Notices } from './notices';

export interface ServiceDependencies {
  attachment: Attachment;
  /** Which of the service's clusters, if it has several. */
  cluster: string | undefined;
  notices: Notices;
  observe(happening: Happening): void;
}

/** Later versions only add routes and fields. */
const OLDEST_CONTRACT = 2;
const LACKS_ROUTE = 'The service is an older Rackwarden that cannot do this; upgrade it';
const ASK_EVERY_MS = 2000;
const PATIENCE_MS = 8000;
const MAX_OPERATOR_LENGTH = 100;

/** Null if this engine can stand in for that service. */
function misfitOf(
  { contractVersion = 1, cluster, clusters }: Partial<Session>,
  chosen: string | undefined,
): string | null {
  if (contractVersion < OLDEST_CONTRACT)
    return `The service is an older Rackwarden, with version ${contractVersion} of the routes where ${OLDEST_CONTRACT} is needed; upgrade it`;
  if (!cluster) return 'The service has no cluster open';
  if (clusters && clusters.length > 1 && chosen === undefined)
    return `The service has several clusters; name one of ${clusters.join(', ')} as serviceCluster`;
  if (chosen !== undefined && !isCalled({ saved: cluster }, chosen))
    return `The service has no cluster ${chosen}, but ${clusters?.join(', ') ?? cluster.name}`;
  // Services that point at each other would pass a request round for ever.
  return cluster.spec.targets.kind === 'service'
    ? 'The service only passes that cluster on; name the one that watches it'
    : null;
}

/** A cluster that another `serve` watches. That service judges, reaps and keeps the audit log. */
export class ServiceMember implements Member {
  readonly watching = null;
  private session: Session | null = null;
  private problem: string | null = 'The service has not answered yet';
  private readonly closing = new AbortController();
  private readonly firstAnswer: Promise<void>;
  /** Aborted when the service falls silent, which ends the queries that wait for it. */
  private reach = new AbortController();

  constructor(
    readonly saved: SavedCluster,
    private readonly dependencies: ServiceDependencies,
    /** A single command waits for a login, which may need a person. A console shows the other clusters meanwhile. */
    private readonly waitsForLogin: boolean,
  ) {
    setMaxListeners(0, this.reach.signal);
    this.firstAnswer = this.check(waitsForLogin);
    void this.firstAnswer.then(() => this.keepChecking());
  }

  get highestRole(): Role | undefined {
    return this.session?.access?.role;
  }

  describe(): ReturnType<Member['describe']> {
    const { simulated = false, policyFile = '' } = this.session?.cluster ?? {};
    const theirs = this.problem === null ? (this.session?.notices ?? []) : [];
    return {
      cluster: { ...this.saved, simulated, policyFile },
      readOnly: this.session?.readOnly ?? false,
      notices: [...this.dependencies.notices.list(), ...theirs],
    };
  }

  async dispatch(name: ClusterRouteName, input: unknown, caller: Caller): Promise<Reply<unknown>> {
    if (this.waitsForLogin || name === 'fleet.wait') await this.firstAnswer;
    if (this.problem !== null) return { ok: false, code: 'unavailable', message: this.problem };
    const { attachment, cluster } = this.dependencies;
    // An action goes on over there, so its answer is worth waiting for.
    const signal = routes[name].effect === 'action' ? undefined : this.reach.signal;
    const chosen = this.session?.clusters ? { cluster: cluster ?? this.session.clusters[0] } : {};
    // Only `audit.query` still names its cluster, which may have another name over there.
    const renamed = Object.hasOwn(input ?? {}, 'cluster') && { cluster: this.session?.cluster?.name };
    const request = { ...(input as object), ...renamed, ...chosen };
    const operator = caller.operator.slice(0, MAX_OPERATOR_LENGTH);
    const reply = await attachment.dispatch(name, request, { signal, caller: { ...caller, operator } });
    return !reply.ok && reply.message.startsWith('No such route')
      ? { ...reply, message: LACKS_ROUTE }
      : reply;
  }

  observe(happening: Happening): void {
    this.dependencies.observe(happening);
  }

  close(): Promise<void> {
    this.closing.abort();
    this.reach.abort();
    return this.dependencies.attachment.close();
  }

  private async keepChecking(): Promise<void> {
    const { signal } = this.closing;
    while (await sleep(ASK_EVERY_MS, true, { signal }).catch(() => false)) await this.check(false);
  }

  private async check(isPatient: boolean): Promise<void> {
    const { attachment, cluster, notices } = this.dependencies;
    const giveUp = new AbortController();
    const asking = attachment.dispatch('session.get', { cluster }, { signal: giveUp.signal });
    // A patient one starts to count once it has logged in.
    if (isPatient) await attachment.find?.().catch(() => {});
    const reply = await pTimeout(asking as Promise<Reply<Session>>, {
      milliseconds: PATIENCE_MS,
      signal: this.closing.signal,
    }).catch(() => null);
    giveUp.abort();
    if (this.closing.signal.aborted) return;
    if (reply?.ok) this.session = reply.value;
    const silence = `The service did not answer within ${PATIENCE_MS / 1000} s`;
    this.problem = reply?.ok ? misfitOf(reply.value, cluster) : (reply?.message ?? silence);
    notices.notify('service', this.problem);
    if (this.problem === null) return;
    this.reach.abort();
    this.reach = new AbortController();
    setMaxListeners(0, this.reach.signal);
  }
}

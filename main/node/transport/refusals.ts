import { setMaxListeners } from 'node:events';
import { abortable } from '../../base/abortable';
import { type Destination, routeOf } from './config/destination';
import { expandTokens } from './config/tokens';
import { hasCode, NeedsOpenSshError } from './failures';
import type { LoginPenalties } from './login-penalties';
import { ConnectionError } from './transport';
import { UnknownKeyError } from './trust/host-key-review';

// The defaults of sshd's PerSourcePenalties. It shuts an address out once they add up to more than 15 s.
const REFUSED_MS = 5000;
const NO_LOGIN_TRIED_MS = 1000;
/** Leaves room for one failed login of the admin's own. */
const ALLOWED_MS = 10_000;

/** As long as a refused node waits at the least, so that a bastion is tried no more often than one node is. */
export const BASTION_REFUSAL_MS = 150_000;
export const PROXY_BASTION = 'of the ProxyCommand';
const PROVEN_FOR_MS = 10_000;
/** A trial through a proxy that takes longer may wait on a dead node. One more in this time adds no penalty up. */
const PROXY_TRIAL_MS = REFUSED_MS;

/** A login to one server, on the way to a node or at it. */
export interface Gate {
  server: string;
  /** Equal for attempts that the server would treat alike. */
  login: string;
  isProxy: boolean;
}

interface Outcome {
  at: number;
  /** Null if the login is not refused. */
  failure: Error | null;
}

export function isRefusal(error: unknown): error is ConnectionError {
  return error instanceof ConnectionError && (error.kind === 'login' || error.kind === 'host-key');
}

export function gatesOf(destination: Destination, byOpenSsh: boolean): Gate[] {
  const { user, target, proxyCommand, tokens } = destination;
  const server = routeOf({ ...destination, user: '' });
  const own = {
    server,
    login: JSON.stringify([user, target.address, target.identityFile, byOpenSsh]),
    isProxy: false,
  };
  if (proxyCommand === null) return [own];
  // Without the node that it is to reach, the command stands for its bastion.
  const bastion = expandTokens(proxyCommand.replace(/\[?%h\]?[: ]%p/, ''), tokens);
  return [own, { server: bastion, login: '', isProxy: true }];
}

function isOfProxy(error: unknown): boolean {
  if (error instanceof UnknownKeyError) return error.isOfProxy;
  return error instanceof ConnectionError && error.details.bastion === PROXY_BASTION;
}

function penaltyFor(error: unknown): number {
  if (error instanceof UnknownKeyError) return NO_LOGIN_TRIED_MS;
  if (error instanceof NeedsOpenSshError) return REFUSED_MS;
  if (!(error instanceof ConnectionError)) return 0;
  if (error.kind === 'host-key') return NO_LOGIN_TRIED_MS;
  // PAM refuses an account by closing the connection.
  return error.kind === 'login' || hasCode(error, 'dropped') ? REFUSED_MS : 0;
}

function keyOf({ server, login }: Gate): string {
  return `${server} ${login}`;
}

/**
 * Keeps refused logins from getting this machine, or its bastion, shut out. A login that is not known to work is
 * tried alone, and only once the server has forgotten enough. Its refusal is the answer for all that waited on it.
 */
export class Refusals {
  private readonly outcomes = new Map<string, Outcome>();
  private readonly trials = new Map<string, Promise<unknown>>();
  private openQuestions = 0;
  private readonly closing = new AbortController();

  constructor(private readonly penalties: LoginPenalties) {
    setMaxListeners(0, this.closing.signal);
  }

  /** If `attempt` has to wait for its turn, it calls its argument again before it connects. */
  async pass<Link>(
    gates: Gate[],
    signal: AbortSignal,
    attempt: (throwIfRefused: () => void) => Promise<Link>,
  ): Promise<Link> {
    const earlier = gates.map((gate) => this.outcomes.get(keyOf(gate)));
    let isShared = false;
    const throwIfRefused = (): void => {
      for (const [index, gate] of gates.entries()) {
        const outcome = this.outcomes.get(keyOf(gate));
        if (!outcome?.failure) continue;
        const stands =
          gate.isProxy && isRefusal(outcome.failure) && performance.now() - outcome.at < BASTION_REFUSAL_MS;
        isShared = stands || outcome !== earlier[index];
        if (isShared) throw outcome.failure;
      }
    };
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    try {
      for (const gate of gates) await this.awaitTurn(gate, ended, signal, throwIfRefused);
      const link = await attempt(throwIfRefused);
      for (const gate of gates) this.outcomes.set(keyOf(gate), { at: performance.now(), failure: null });
      return link;
    } catch (error) {
      if (!isShared && !signal.aborted) this.record(gates, error);
      throw error;
    } finally {
      end();
    }
  }

  /** While a person is being asked, a trial waits on them and not on a dead node. */
  async whileAsking<Result>(question: Promise<Result>): Promise<Result> {
    this.openQuestions++;
    try {
      return await question;
    } finally {
      this.openQuestions--;
    }
  }

  /** The penalties stay: the servers have not forgotten. */
  forget(): void {
    this.outcomes.clear();
  }

  close(): void {
    this.closing.abort(new ConnectionError('network', 'closed'));
    this.penalties.close();
  }

  private async awaitTurn(
    gate: Gate,
    ended: Promise<void>,
    signal: AbortSignal,
    throwIfRefused: () => void,
  ): Promise<void> {
    const isSettled = (): boolean => {
      throwIfRefused();
      const outcome = this.outcomes.get(keyOf(gate));
      return outcome?.failure === null && performance.now() - outcome.at < PROVEN_FOR_MS;
    };
    if (isSettled()) return;
    // Each waits for the one before it, so that the end of a trial wakes one login and not all.
    const before = this.trials.get(gate.server);
    let over = (): void => {};
    const trial: Promise<unknown> = Promise.all([
      before,
      new Promise<void>((resolve) => (over = resolve)),
    ]).then(() => this.trials.get(gate.server) === trial && this.trials.delete(gate.server));
    this.trials.set(gate.server, trial);
    void ended.then(over);
    if (before) await abortable(before, signal);
    if (isSettled()) return over();
    // Other commands may add to it meanwhile.
    for (let ms; (ms = this.penalties.remainingMs(gate.server) + REFUSED_MS - ALLOWED_MS) > 0;)
      await abortable(this.sleep(ms), signal);
    if (!gate.isProxy) return;
    const lease = setInterval(() => this.openQuestions > 0 || over(), PROXY_TRIAL_MS);
    void trial.then(() => clearInterval(lease));
  }

  private sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout;
    const over = new Promise<void>((resolve) => (timer = setTimeout(resolve, ms)));
    return abortable(over, this.closing.signal).finally(() => clearTimeout(timer));
  }

  private record(gates: Gate[], error: unknown): void {
    const [at, penalty] = [performance.now(), penaltyFor(error)];
    for (const gate of gates) {
      if (gate.isProxy !== isOfProxy(error)) {
        if (gate.isProxy) this.outcomes.set(keyOf(gate), { at, failure: null });
        continue;
      }
      if (penalty > 0) this.penalties.add(gate.server, penalty);
      // Those that wait would each sit out the same silence.
      const isSilent = hasCode(error, 'timedOut');
      if ((penalty > 0 || isSilent) && error instanceof Error)
        this.outcomes.set(keyOf(gate), { at, failure: error });
      else this.outcomes.delete(keyOf(gate));
    }
  }
}

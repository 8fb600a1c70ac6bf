import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { type Destination, routeOf } from './config/destination';

/** sshd's default MaxStartups starts to drop at 10 logins in progress. Some are left for other people. */
const LOGINS_PER_SERVER = 6;
const STARTS_PER_TURN = 4;
const PROCESS_STARTS = 32;
/** After this long, a login that holds one of a shared limit's places is taken to be waiting on a dead host. */
const PROCESS_LEASE_MS = 250;
const PROXY_LEASE_MS = 3000;

/**
 * Spreads logins out. Dead and silent hosts delay nobody: the only lasting limit is per server. Across servers,
 * a few logins start in each turn of the event loop, so the pace falls by itself while this process is busy.
 */
export class Pacer {
  private readonly servers = new Map<string, LimitFunction>();
  private readonly turns = pLimit(STARTS_PER_TURN);
  private readonly processes = pLimit(PROCESS_STARTS);
  // What a proxy command logs in to cannot be known, so all are taken to share one bastion.
  private readonly proxies = pLimit(LOGINS_PER_SERVER);
  private openQuestions = 0;
  private answeredAt = -Infinity;

  /** `forks` is for a login made by another process, whose work the event loop does not feel. */
  run<Result>(destination: Destination, forks: boolean, login: () => Promise<Result>): Promise<Result> {
    const server = routeOf({ ...destination, user: '' });
    const limit = this.servers.get(server) ?? pLimit(LOGINS_PER_SERVER);
    this.servers.set(server, limit);
    return limit(async () => {
      await this.turns(() => nextTurn());
      if (destination.proxyCommand) return this.leased(this.proxies, PROXY_LEASE_MS, login);
      return forks ? this.leased(this.processes, PROCESS_LEASE_MS, login) : login();
    });
  }

  /** While a person is being asked, logins wait on them and not on dead hosts, so no lease runs out. */
  async whileAsking<Result>(question: Promise<Result>): Promise<Result> {
    this.openQuestions++;
    try {
      return await question;
    } finally {
      this.openQuestions--;
      this.answeredAt = performance.now();
    }
  }

  private leased<Result>(limit: LimitFunction, ms: number, login: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve) => {
      void limit(
        () =>
          new Promise<void>((release) => {
            const end = (): void => {
              clearInterval(lease);
              release();
            };
            const lease = setInterval(() => {
              if (this.openQuestions === 0 && performance.now() - this.answeredAt >= ms) end();
            }, ms);
            const result = login();
            result.then(end, end);
            resolve(result);
          }),
      );
    });
  }
}

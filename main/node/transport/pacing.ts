import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { type Destination, routeOf } from './config/destination';
import { LeasedLimit } from './leased-limit';

/** sshd's default MaxStartups starts to drop at 10 logins in progress. Some are left for other people. */
const LOGINS_PER_SERVER = 6;
const STARTS_PER_TURN = 4;
const PROCESS_STARTS = 32;
const PROCESS_LEASE_MS = 250;
const PROXY_LEASE_MS = 3000;

/**
 * Spreads logins out. Dead and silent hosts delay nobody: the only lasting limit is per server. Across servers,
 * a few logins start in each turn of the event loop, so the pace falls by itself while this process is busy.
 */
export class Pacer {
  private readonly servers = new Map<string, LimitFunction>();
  private readonly turns = pLimit(STARTS_PER_TURN);
  private openQuestions = 0;
  private answeredAt = -Infinity;
  private readonly waitsOnPerson = (leaseMs: number): boolean =>
    this.openQuestions > 0 || performance.now() - this.answeredAt < leaseMs;
  private readonly processes = new LeasedLimit(PROCESS_STARTS, PROCESS_LEASE_MS, this.waitsOnPerson);
  // What a proxy command logs in to cannot be known, so all are taken to share one bastion.
  private readonly proxies = new LeasedLimit(LOGINS_PER_SERVER, PROXY_LEASE_MS, this.waitsOnPerson);

  /** `forks` is for a login made by another process, whose work the event loop does not feel. */
  run<Result>(destination: Destination, forks: boolean, login: () => Promise<Result>): Promise<Result> {
    const server = routeOf({ ...destination, user: '' });
    const limit = this.servers.get(server) ?? pLimit(LOGINS_PER_SERVER);
    this.servers.set(server, limit);
    return limit(async () => {
      await this.turns(() => nextTurn());
      if (destination.proxyCommand) return this.proxies.run(login);
      return forks ? this.processes.run(login) : login();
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
}

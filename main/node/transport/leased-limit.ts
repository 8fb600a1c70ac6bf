import pLimit, { type LimitFunction } from 'p-limit';

/** A limit on logins to many hosts. One that outlasts its lease is taken to wait on a dead host, and gives way. */
export class LeasedLimit {
  private readonly limit: LimitFunction;

  /** While `isHeld` is true, no lease runs out. */
  constructor(
    places: number,
    private readonly leaseMs: number,
    private readonly isHeld: (leaseMs: number) => boolean = () => false,
  ) {
    this.limit = pLimit(places);
  }

  run<Result>(login: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve) => {
      void this.limit(() => {
        // One that throws at once would otherwise never settle.
        const result = Promise.resolve().then(login);
        resolve(result);
        return this.lease(result);
      });
    });
  }

  private lease(login: Promise<unknown>): Promise<void> {
    return new Promise((release) => {
      const end = (): void => {
        clearInterval(timer);
        release();
      };
      const timer = setInterval(() => this.isHeld(this.leaseMs) || end(), this.leaseMs);
      login.then(end, end);
    });
  }
}

import { type Destination, routeOf } from './config/destination';
import { atBastion, isBastionFailure } from './failures';
import { BASTION_REFUSAL_MS, isRefusal } from './refusals';
import { type Connection, ConnectionError } from './transport';

/** Every node behind a bastion that has failed keeps retrying; the bastion must not feel them all. */
const FAILURE_LIFETIME_MS = 5000;

/** One connection to each jump host, shared by everything behind it. */
export class Bastions<Link extends Connection> {
  private readonly links = new Map<string, Promise<Link>>();
  private readonly failed = new Set<string>();

  constructor(private readonly connect: (bastion: Destination) => Promise<Link>) {}

  async through(bastion: Destination): Promise<Link> {
    const route = routeOf(bastion);
    try {
      return await (this.links.get(route) ?? this.open(route, bastion));
    } catch (error) {
      if (!(error instanceof ConnectionError) || isBastionFailure(error)) throw error;
      throw atBastion(bastion.target.address, error);
    }
  }

  forgetFailures(): void {
    for (const route of this.failed) this.links.delete(route);
    this.failed.clear();
  }

  private open(route: string, bastion: Destination): Promise<Link> {
    const link = this.connect(bastion);
    this.links.set(route, link);
    const over = link.then(
      ({ closed }) => closed,
      (error: unknown) => {
        this.failed.add(route);
        return new Promise((resolve) =>
          setTimeout(resolve, isRefusal(error) ? BASTION_REFUSAL_MS : FAILURE_LIFETIME_MS).unref(),
        );
      },
    );
    void over.then(() => {
      if (this.links.get(route) !== link) return;
      this.links.delete(route);
      this.failed.delete(route);
    });
    return link;
  }
}

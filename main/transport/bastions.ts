import { setTimeout as delay } from 'node:timers/promises';
import { type Destination, routeOf } from './config/destination';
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
      if (!(error instanceof ConnectionError) || error.message.startsWith('bastion ')) throw error;
      throw new ConnectionError(error.kind, `bastion ${bastion.target.address}: ${error.message}`, error.fix);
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
      () => {
        this.failed.add(route);
        return delay(FAILURE_LIFETIME_MS, '', { ref: false });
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

import { messageOf } from '../../shared/errors';
import { type Host, hostNamed } from '../../shared/host';
import { createLocalTransport } from '../node/transport/local-transport';
import type { Connection, Transport } from '../node/transport/transport';
import type { SchedulersOptions } from './schedulers';

/** A question moves on to another host only while the failures have been quick. */
const FAILOVER_MS = 5000;
const MAX_TRIES = 5;

interface Gateway {
  name: string;
  connect(): Promise<Connection>;
}

export interface GatewayChoice {
  /** The policy's host list, if it has one. */
  hosts: readonly Host[] | undefined;
  local: boolean;
  /** Whether a node has the scheduler's daemon or client. */
  suits(host: string): boolean;
}

/** The hosts through which one scheduler can be asked. The one that works is kept; one that fails goes last. */
export class Gateways {
  private readonly setbacks = new Map<string, number>();
  private readonly opened = new Map<string, Promise<Connection>>();
  private readonly closing = new AbortController();
  private setbackCount = 0;
  /** The last host that was tried. */
  via: string | null = null;

  constructor(
    private readonly options: SchedulersOptions,
    private readonly choice: GatewayChoice,
  ) {}

  get needsNode(): boolean {
    return this.choice.hosts === undefined && !this.choice.local;
  }

  /** `tries` is 1 for a request that changes something, which must not be sent twice. */
  async use<Result>(
    request: (connection: Connection) => Promise<Result>,
    tries = MAX_TRIES,
  ): Promise<Result> {
    const { clock } = this.options;
    const deadline = clock.monotonic() + FAILOVER_MS;
    const order = (gateway: Gateway): number => this.setbacks.get(gateway.name) ?? 0;
    const gateways = this.candidates().sort((a, b) => order(a) - order(b));
    let cause = 'no node is live';
    for (const gateway of gateways.slice(0, tries)) {
      this.via = gateway.name;
      try {
        return await request(await gateway.connect());
      } catch (error) {
        cause = messageOf(error);
        this.demote();
        if (clock.monotonic() > deadline || this.closing.signal.aborted) break;
      }
    }
    throw new Error(cause);
  }

  /** The next question starts at another host. */
  demote(): void {
    if (this.via !== null) this.setbacks.set(this.via, ++this.setbackCount);
  }

  close(): void {
    this.closing.abort();
    for (const opening of this.opened.values())
      opening.then((connection) => connection.close()).catch(() => {});
  }

  private candidates(): Gateway[] {
    const { choice, options } = this;
    if (choice.hosts === undefined && choice.local) {
      return [
        { name: 'this machine', connect: () => this.open(hostNamed('localhost'), createLocalTransport()) },
      ];
    }
    const live = options
      .liveNodes()
      .map(({ host, connection }) => ({ name: host.name, connect: () => Promise.resolve(connection) }));
    if (choice.hosts === undefined) {
      const suited = live.filter(({ name }) => choice.suits(name));
      return suited.length > 0 ? suited : live;
    }
    return choice.hosts.map((named) => {
      const host = options.hosts().find(({ name }) => name === named.name) ?? named;
      const own = { name: host.name, connect: () => this.open(host, options.transport) };
      return live.find(({ name }) => name === host.name) ?? own;
    });
  }

  private open(host: Host, transport: Pick<Transport, 'connect'>): Promise<Connection> {
    let opening = this.opened.get(host.name);
    if (opening === undefined) {
      opening = transport.connect(host, this.closing.signal);
      this.opened.set(host.name, opening);
      const forget = (): boolean => this.opened.delete(host.name);
      opening.then((connection) => connection.closed).then(forget, forget);
    }
    return opening;
  }
}

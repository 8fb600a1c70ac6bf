import type { Clock } from '../../base/clock';
import { connectRpc, type Remote } from '../../base/rpc';
import type { Port } from '../../base/threads';
import { policyFromPlain } from '../../config/policy/plain-policy';
import { createTransport } from '../../node/transport/create-transport';
import { SharedConnections } from '../../node/transport/shared-connections';
import type { Transport } from '../../node/transport/transport';
import { KnownHosts } from '../known-hosts';
import type { ShardQuery } from '../shard-query';
import type { NodePublisher } from './node-publisher';
import type { CoordinatorApi, ShardApi, ShardSettings } from './protocol';
import { Shard } from './shard';

export interface ShardDependencies {
  clock: Clock;
  queries: readonly ShardQuery<never, unknown>[];
  /** In place of the one that the settings describe, for tests. */
  transport?: Transport;
}

function transportFor({ transport, isFirst }: ShardSettings, coordinator: Remote<CoordinatorApi>): Transport {
  if (isFirst) return createTransport({ ...transport, ask: (question) => coordinator.ask(question) });
  // The coordinator ends this shard, and moves its nodes.
  const handOver = (): Promise<never> => coordinator.needsFirstShard().then(() => new Promise(() => {}));
  return createTransport({ ...transport, ask: handOver, onBastion: handOver });
}

/** Answers the coordinator, until it says `close`. */
export function serveShard(port: Port, { clock, queries, transport }: ShardDependencies): void {
  const connections = new SharedConnections((...output) => coordinator.receiveOutput(...output));
  const closing = new AbortController();
  let shard: Shard;
  const publisherOf = (id: number): NodePublisher => {
    const publisher = shard.publishers.get(id);
    if (!publisher) throw new Error('it has left the inventory');
    return publisher;
  };

  const api: ShardApi = {
    ...connections.api,
    start(settings, policy, serial) {
      const parts = { settings, clock, connections, coordinator };
      shard = new Shard(
        { ...parts, transport: transport ?? transportFor(settings, coordinator) },
        policyFromPlain(policy),
        serial,
      );
    },
    ping() {},
    setPolicy: (policy, serial) => shard.setPolicy(policyFromPlain(policy), serial),
    setNodes(nodes, cluster) {
      shard.nodeCount = cluster.nodeCount;
      shard.affordableIntervalMs = cluster.backgroundIntervalMs;
      shard.setNodes(nodes);
    },
    setKnownHosts: (names) => void (shard.knownHosts = new KnownHosts(names)),
    setOtherNames: (id, names) => void (publisherOf(id).node.otherNames = names),
    setEvidence: (update) => shard.setEvidence(update),
    want(id, wanted) {
      const publisher = publisherOf(id);
      publisher.wanted = wanted;
      return shard.outbox.sendNow(publisher.node.snapshot ? [publisher] : []);
    },
    async refresh(id) {
      await publisherOf(id).node.refresh();
      await shard.outbox.sendNow([publisherOf(id)]);
    },
    async settle() {
      await Promise.all([...shard.nodes.values()].map((node) => node.settle()));
      await shard.outbox.flush();
    },
    traceOrigin: (id, pid) => publisherOf(id).traceOrigin(pid),
    attend: (id) => publisherOf(id).node.attend(),
    doubt(ids, cause) {
      for (const id of ids) shard.publishers.get(id)?.node.doubt(cause);
    },
    reconnect() {
      shard.transport.retry();
      for (const node of shard.nodes.values()) node.retryNow();
      return shard.outbox.flush();
    },
    startTicksOf: (id, pids) => pids.map((pid) => publisherOf(id).node.startTicksOf(pid)),
    async ask(name, input) {
      const query = queries.find((each) => each.name === name);
      if (!query) throw new Error(`a shard has no query called ${name}`);
      return query.run(shard, input as never);
    },
    connect: async (host) => connections.share(await shard.transport.connect(host, closing.signal)),
    close() {
      closing.abort();
      return shard.close();
    },
  };
  const coordinator: Remote<CoordinatorApi> = connectRpc(port, api);
}

import { pack, type PackedList } from '../base/packed-list';
import { connectRpc, type Remote } from '../base/rpc';
import type { Port } from '../base/threads';
import type { AdapterSettings } from '../config/policy/scheduler-settings';
import { RemoteConnections } from '../node/transport/remote-connections';
import type { SendOutput, SharedConnections } from '../node/transport/shared-connections';
import type { Adapter, Answer, AnsweredJob, AnsweredNode } from './adapter';
import { createAdapter } from './create-adapter';

export interface AdapterChoice {
  /** An adapter remembers things between answers, such as which manager is active. */
  id: number;
  settings: AdapterSettings;
  probing: boolean;
}

export interface AdaptersApi {
  ask(
    adapter: AdapterChoice,
    connection: number,
  ): Promise<
    Omit<Answer, 'jobs' | 'nodes'> & { jobs: PackedList<AnsweredJob>; nodes: PackedList<AnsweredNode> }
  >;
  receiveOutput: SendOutput;
}

/** Asks schedulers over the coordinator's connections, and reads what they print. */
export function serveAdapters(port: Port): void {
  const adapters = new Map<number, Adapter>();
  const connections = new RemoteConnections(() => coordinator);
  const api: AdaptersApi = {
    async ask({ id, settings, probing }, connection) {
      const adapter = adapters.get(id) ?? createAdapter(settings, { probing });
      adapters.set(id, adapter);
      const answer = await adapter.ask(connections.connection(connection, null));
      return { ...answer, jobs: pack(answer.jobs), nodes: pack(answer.nodes) };
    },
    receiveOutput: connections.receive,
  };
  const coordinator: Remote<SharedConnections['api']> = connectRpc(port, api);
}

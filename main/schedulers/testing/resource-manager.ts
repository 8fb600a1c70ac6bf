import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface TestApplication {
  id: string;
  user: string;
  state: string;
  /** The node of each running container. */
  containers: string[];
  finishedTime?: number;
  /** Left out of lists, as under `yarn.webapp.filter-entity-list-by-user`. */
  hidden?: boolean;
  /** Its containers cannot be listed, as under an ACL. */
  private?: boolean;
}

const resource = (memory: number, vCores: number) => ({ memory, vCores });

const capacityScheduler = {
  type: 'capacityScheduler',
  queueName: 'root',
  queues: {
    queue: [
      {
        queueName: 'default',
        queuePath: 'root.default',
        absoluteCapacity: 25,
        resourcesUsed: resource(2048, 2),
        minEffectiveCapacity: resource(4096, 4),
        maxEffectiveCapacity: resource(8192, 8),
        maximumAllocation: resource(1024, 1),
        resources: { resourceUsagesByPartition: [{ partitionName: '', pending: resource(1024, 1) }] },
      },
    ],
  },
};

const beans = [
  { name: 'java.lang:type=Memory', HeapMemoryUsage: { committed: 1000, init: 10, max: 4000, used: 400 } },
  {
    name: 'Hadoop:service=ResourceManager,name=CapacitySchedulerMetrics',
    AllocateNumOps: 7,
    AllocateAvgTime: 1_500_000,
  },
  {
    name: 'Hadoop:service=ResourceManager,name=GenericEventTypeMetrics for SchedulerEventType',
    NODE_UPDATE_event_count: 4,
    NODE_UPDATE_processing_time: 10,
  },
];

/** A server on loopback that gives the replies of Hadoop's ResourceManager REST API. It is not Hadoop. */
export class TestResourceManager {
  applications: TestApplication[] = [];
  nodes: Record<string, string> = { n01: 'RUNNING', n02: 'RUNNING' };
  schedulerInfo: unknown = capacityScheduler;
  /** Set on a standby: the active one's URL, or null if it knows of none. */
  standbyFor: string | null | undefined;
  /** It wants a Negotiate token, which it does not verify. */
  kerberos = false;
  readonly requests: IncomingMessage[] = [];
  private readonly server = createServer((request, response) => this.serve(request, response));

  static async start(): Promise<TestResourceManager> {
    const manager = new TestResourceManager();
    await once(manager.server.listen(0, '127.0.0.1'), 'listening');
    return manager;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private serve(request: IncomingMessage, response: ServerResponse): void {
    this.requests.push(request);
    const url = new URL(request.url!, this.url);
    if (this.kerberos && !request.headers.authorization?.startsWith('Negotiate ')) {
      response.writeHead(401, { 'WWW-Authenticate': 'Negotiate' }).end('Authentication required');
    } else if (this.standbyFor !== undefined && url.pathname !== '/jmx') {
      const headers = this.standbyFor === null ? {} : { Location: this.standbyFor + request.url };
      response.writeHead(307, headers).end('This is standby RM.');
    } else {
      const body = this.replyTo(url);
      response.writeHead(body ? 200 : 403).end(JSON.stringify(body ?? { RemoteException: {} }));
    }
  }

  private replyTo({ pathname, searchParams }: URL): unknown {
    const [resourceName, id, , attempt] = pathname.replace('/ws/v1/cluster', '').slice(1).split('/');
    const inState = this.applications.filter(({ state }) =>
      searchParams.get('states')?.split(',').includes(state),
    );
    if (resourceName === 'jmx') {
      return {
        beans: beans.filter(({ name }) => name.startsWith(searchParams.get('qry')!.replace('*', ''))),
      };
    }
    if (resourceName === 'appstatistics') {
      return { appStatInfo: { statItem: inState.map(({ state }) => ({ state, type: '*', count: 1 })) } };
    }
    if (resourceName === 'scheduler') return { scheduler: { schedulerInfo: this.schedulerInfo } };
    if (resourceName === 'nodes')
      return { nodes: { node: Object.keys(this.nodes).map((name) => this.report(name)) } };
    if (id === undefined) {
      const app = inState.filter(({ hidden }) => !hidden).map(describe);
      return { apps: app.length === 0 ? null : { app } };
    }
    if (attempt === undefined) {
      return { appAttempts: { appAttempt: [{ id: 1 }, { id: 2, blacklistedNodes: 'n09' }] } };
    }
    const application = this.applications.find((each) => each.id === id)!;
    if (application.private || attempt !== `${id.replace('application', 'appattempt')}_000002`) return null;
    const container = application.containers.map((node, index) => ({
      containerId: `${id}_${index}`,
      assignedNodeId: `${node}:45454`,
    }));
    return { container: container.length === 1 ? container[0] : container };
  }

  private report(name: string) {
    const held = this.applications
      .flatMap(({ containers }) => containers)
      .filter((node) => node === name).length;
    return {
      id: `${name}:45454`,
      nodeHostName: name,
      rack: '/rack1',
      state: this.nodes[name],
      healthReport: '',
      lastHealthUpdate: 1_800_000_000_000,
      numContainers: held,
      usedMemoryMB: held * 1024,
      availMemoryMB: (8 - held) * 1024,
      usedVirtualCores: held,
      availableVirtualCores: 8 - held,
    };
  }
}

function describe({ id, user, state, containers, finishedTime = 0, private: restricted }: TestApplication) {
  const count = restricted ? 0 : finishedTime === 0 ? containers.length : -1;
  return {
    id,
    user,
    state,
    name: 'word count',
    queue: 'default',
    finalStatus: finishedTime === 0 ? 'UNDEFINED' : 'SUCCEEDED',
    progress: 40,
    diagnostics: 'Waiting for a reducer',
    startedTime: restricted ? 0 : Date.now() - 3_600_000,
    finishedTime,
    allocatedMB: Math.max(-1, count * 1024),
    allocatedVCores: count,
    runningContainers: count,
    numAMContainerPreempted: 1,
    numNonAMContainerPreempted: 2,
  };
}

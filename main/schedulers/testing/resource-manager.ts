import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { readRecording, type Recorded, type RecordingName } from './yarn-recording';

export interface TestApplication {
  id: string;
  user: string;
  state: string;
  /** The node of each running container. */
  containers: string[];
  finishedTime?: number;
  /** Left out of lists, as under `yarn.webapp.filter-entity-list-by-user`. */
  hidden?: boolean;
  /** An ACL keeps the caller out. */
  restricted?: boolean;
}

const CONTAINER_MB = 256;
const NODE = { memoryMB: 4096, cores: 8 };

/**
 * A server on loopback that gives a real ResourceManager's recorded replies, with the test's applications and nodes
 * put in. Queues and JMX are as recorded.
 */
export class TestResourceManager {
  applications: TestApplication[] = [];
  nodes: Record<string, string> = { n01: 'RUNNING', n02: 'RUNNING' };
  /** Set on a standby: the active one's URL, or null if it knows of none. */
  standbyFor: string | null | undefined;
  /** It wants a Negotiate token, which it does not verify. */
  kerberos = false;
  /** Runs before each reply, so that a test can change the cluster between two. */
  onRequest: (path: string) => void = () => {};
  readonly requests: IncomingMessage[] = [];
  private readonly server = createServer((request, response) => this.serve(request, response));

  private constructor(private readonly recording: Map<string, Recorded>) {}

  static async start(recording: RecordingName = '3.5.0-capacity'): Promise<TestResourceManager> {
    const manager = new TestResourceManager(readRecording(recording));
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
    this.onRequest(request.url!);
    const { status, headers, body } = this.replyTo(request);
    const now: Record<string, string> = {
      Date: new Date().toUTCString(),
      Location: `${this.standbyFor}${request.url}`,
      'Content-Length': String(Buffer.byteLength(body)),
    };
    const pairs = headers.flatMap((line) => {
      const [name = '', ...value] = line.split(': ');
      return [name, now[name] ?? value.join(': ')];
    });
    response.writeHead(status, pairs).end(body);
  }

  private replyTo(request: IncomingMessage): Recorded {
    const { pathname, searchParams } = new URL(request.url!, this.url);
    if (this.kerberos && !request.headers.authorization?.startsWith('Negotiate '))
      return this.recorded('no ticket');
    if (pathname === '/jmx') return this.recorded(`jmx?qry=${searchParams.get('qry')}`);
    if (this.standbyFor !== undefined) return this.recorded(this.standbyFor ? 'standby' : 'standby, alone');

    const [resource, id, , attempt] = pathname.replace('/ws/v1/cluster/', '').split('/');
    const states = searchParams.get('states')?.split(',') ?? [];
    const inState = this.applications.filter(({ state }) => states.includes(state));
    if (resource === 'scheduler') return this.recorded('scheduler');
    if (resource === 'appstatistics') {
      const statItem = states.map((state) => ({
        ...this.sample('statistics').appStatInfo.statItem[0],
        state,
        count: inState.filter((each) => each.state === state).length,
      }));
      return this.recorded('statistics', { appStatInfo: { statItem } });
    }
    if (resource === 'nodes')
      return this.recorded('nodes', {
        nodes: { node: Object.keys(this.nodes).map((name) => this.node(name)) },
      });
    if (id === undefined) {
      const app = inState.filter(({ hidden }) => !hidden).map((each) => this.application(each));
      return app.length === 0
        ? this.recorded('no applications')
        : this.recorded('running', { apps: { app } });
    }
    if (attempt === undefined) return this.recorded('attempts');
    const application = this.applications.find((each) => each.id === id);
    if (!application || application.restricted) return this.recorded('containers, restricted');
    const container = application.containers.map((node, index) => ({
      ...this.sample('containers').container[0],
      containerId: `${id.replace('application', 'container')}_01_${String(index + 1).padStart(6, '0')}`,
      assignedNodeId: `${node}:45454`,
    }));
    return this.recorded('containers', { container });
  }

  private recorded(name: string, body?: object): Recorded {
    const reply = this.recording.get(name)!;
    return body ? { ...reply, body: JSON.stringify(body) } : reply;
  }

  private sample(name: string) {
    return JSON.parse(this.recorded(name).body);
  }

  private node(name: string): object {
    const held = this.applications
      .flatMap(({ containers }) => containers)
      .filter((node) => node === name).length;
    return {
      ...this.sample('nodes').nodes.node[0],
      id: `${name}:45454`,
      nodeHostName: name,
      state: this.nodes[name],
      numContainers: held,
      usedMemoryMB: held * CONTAINER_MB,
      availMemoryMB: NODE.memoryMB - held * CONTAINER_MB,
      usedVirtualCores: held,
      availableVirtualCores: NODE.cores - held,
    };
  }

  private application({
    id,
    user,
    state,
    containers,
    finishedTime = 0,
    restricted,
  }: TestApplication): object {
    const { length } = containers;
    const like = (name: string) => ({ ...this.sample(name).apps.app[0], id, user, state });
    const unused = length === 0 && finishedTime === 0 ? { memorySeconds: 0 } : {};
    if (restricted) return { ...like('running, restricted'), ...unused };
    const times = { startedTime: Date.now() - 3_600_000, finishedTime };
    if (finishedTime > 0 && length === 0) return { ...like('finished'), ...times };
    const held = { runningContainers: length, allocatedMB: length * CONTAINER_MB, allocatedVCores: length };
    return { ...like(finishedTime > 0 ? 'unregistered' : 'running'), ...unused, ...times, ...held };
  }
}

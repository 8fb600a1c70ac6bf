import { once } from 'node:events';
import { Duplex, PassThrough } from 'node:stream';
import type { ServerChannel } from 'ssh2';
import { type Connection, ConnectionError, type Shell } from '../../node/transport/transport';
import type { ScheduledNode } from '../../simulator/batch-system';
import type { SimulatedCluster } from '../../simulator/cluster';
import { Machine, type SimulatedProcess } from '../../simulator/machine';
import { serveShell } from '../../simulator/shell';
import { bootWorkload, servicesWorkload } from '../../simulator/system-workload';
import type { Task } from '../../simulator/workload';

const HOUR_MS = 3_600_000;
const SIZE = { cores: 8, gpus: 0, memoryMiB: 65_536 };

export const uidOf = (user: string) => Number(user.slice(1));

/** A simulated node behind in-memory links. It writes down each signal that it is asked to send. */
export class FakeMachine {
  kernel = this.boot(Date.now() - 24 * HOUR_MS);
  readonly signals: { name: string; process: SimulatedProcess; at: number }[] = [];
  /** `silent` neither answers nor refuses a login. */
  reach: 'up' | 'down' | 'silent' = 'up';
  /** Set it before a console connects. */
  gpus = 0;
  /** Called with each line that a console sends. */
  onCommand: (line: string) => void = () => {};
  private readonly links = new Set<() => void>();

  private readonly collectors: (() => void)[] = [];

  constructor(readonly hostname: string) {}

  /** A process of an hour ago, with its children, parents first. */
  start(user: string, command: string, more: Partial<Task> = {}, ageMs = HOUR_MS): SimulatedProcess[] {
    const uid = uidOf(user);
    const task = {
      command,
      uid,
      cgroup: `/user.slice/user-${uid}.slice/session-9.scope`,
      children: [],
      ...more,
    };
    return this.kernel.start({
      startedAt: Math.max(Date.now() - ageMs, this.kernel.bootedAt + 10),
      tasks: [task],
    });
  }

  /** A new child in its parent's session. */
  fork(parent: SimulatedProcess, command: string): SimulatedProcess {
    const [child] = this.start(`u${parent.uid}`, command, { memoryMiB: 500 }, 0);
    return Object.assign(child!, { ppid: parent.pid, session: parent.session });
  }

  isAlive(process: SimulatedProcess): boolean {
    return this.kernel.processes.get(process.pid) === process;
  }

  restart(): void {
    this.dropLinks();
    this.kernel = this.boot(Date.now());
  }

  dropLinks(): void {
    for (const drop of this.links) drop();
  }

  /** Leaves the links' other channels open. */
  dropCollectors(): void {
    for (const close of this.collectors.splice(0)) close();
  }

  async connect(signal: AbortSignal): Promise<Connection> {
    if (this.reach === 'silent') await once(signal, 'abort');
    signal.throwIfAborted();
    if (this.reach === 'down') throw new ConnectionError('network', 'connection refused');
    const shells = new Set<Shell>();
    const ending = new AbortController();
    const close = () => {
      this.links.delete(close);
      ending.abort();
      for (const shell of shells) shell.close();
    };
    this.links.add(close);
    return {
      closed: once(ending.signal, 'abort').then(() => 'the link dropped'),
      close,
      forward: () => Promise.reject(new Error('no forwarding')),
      openShell: async () => {
        ending.signal.throwIfAborted();
        const shell = this.openShell();
        shells.add(shell);
        return shell;
      },
    };
  }

  private boot(at: number): Machine {
    const kernel = new Machine(at, Date.now(), SIZE);
    kernel.start(bootWorkload(at));
    kernel.start(servicesWorkload(at));
    return kernel;
  }

  private openShell(): Shell {
    const { kernel } = this;
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    let isOpen = true;
    const channel = new Duplex({
      read() {},
      write(chunk, _encoding, done) {
        if (isOpen) stdout.write(chunk);
        done();
      },
    });
    stdin.on('end', () => channel.push(null));
    stdin.on('data', (chunk: Buffer) => {
      if (chunk.includes('rackwarden collect')) this.collectors.push(close);
      for (const line of chunk.toString().split('\n')) this.hear(line);
      if (isOpen) channel.push(chunk);
    });
    const plan = {
      name: this.hostname,
      partition: { ...SIZE, gpus: this.gpus },
    } as ScheduledNode;
    const node = () => (kernel.runUntil(Date.now()), { machine: kernel, plan });
    const cluster = { node, now: () => Date.now() } as unknown as SimulatedCluster;
    const errors = { write: (text: string) => isOpen && stderr.write(text) };
    const close = () => {
      if (!isOpen) return;
      isOpen = false;
      for (const stream of [stdout, stderr]) stream.end();
      channel.destroy();
    };
    const served = serveShell(
      Object.assign(channel, { stderr: errors }) as unknown as ServerChannel,
      cluster,
      plan,
    );
    const exited = served.then((status) => (isOpen ? status : null)).finally(close);
    return { stdin, stdout, stderr, exited, close };
  }

  private hear(line: string): void {
    this.onCommand(line);
    const [, name, targets = ''] =
      /^signal (\w+) \d+ (.*)$/.exec(line) ?? /^(hold) \d+ (.*)$/.exec(line) ?? [];
    for (const target of name ? targets.split(' ') : []) {
      const process = this.kernel.processes.get(Number.parseInt(target));
      if (process) this.signals.push({ name: name!, process, at: Date.now() });
    }
  }
}

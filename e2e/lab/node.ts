import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { namespaceFlags } from './availability';
import { LabCgroup, type CgroupLimits } from './cgroup';
import { below, createBelow, inCgroups, mountedIn, type Hierarchy } from './hierarchies';
import type { NodeOptions } from './options';
import { isListening } from './ports';
import { readProcess, readProcesses, type LabProcess } from './processes';
import { armTearDown } from './tear-down';
import { homeOf, type LabUser } from './users';
import { waitFor } from './wait';

export interface NodePlan {
  name: string;
  port: number;
  /** Outside the node and inside it alike. */
  dir: string;
  /** As `TYPE BASE64`. */
  hostKeys: string[];
  users: LabUser[];
  labCgroups: Hierarchy[];
  options: NodeOptions;
}

export interface RunOptions {
  /** A name or a uid. Default: root. */
  user?: string | number;
  cgroup?: LabCgroup;
}

const bootScript = fileURLToPath(new URL('boot-node.sh', import.meta.url));
const environment = { PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' };

/** Every PID that goes in or comes out is the node's own. Commands are bash, and do not pass through SSH. */
export class LabNode {
  readonly name: string;
  readonly port: number;
  readonly dir: string;
  readonly hostKeys: string[];
  private running: { unshare: ChildProcessWithoutNullStreams; initPid: number } | null = null;

  constructor(private readonly plan: NodePlan) {
    ({ name: this.name, port: this.port, dir: this.dir, hostKeys: this.hostKeys } = plan);
  }

  /** Each boot has a new boot id and empty /tmp, /run and overlays. Homes and host keys last. */
  async start(): Promise<void> {
    const { labCgroups, options } = this.plan;
    writeFileSync(join(this.dir, 'boot_id'), `${randomUUID()}\n`);
    const boot = ['unshare', ...namespaceFlags, '--fork', 'bash', bootScript, ...(options.share ?? [])];
    const unshare = spawn(...inCgroups(createBelow(labCgroups, this.name), boot), {
      detached: true,
      env: {
        ...environment,
        LAB_NODE: this.name,
        LAB_PORT: String(this.port),
        LAB_DIR: dirname(this.dir),
        LAB_NODE_DIR: this.dir,
        LAB_SETUP: options.setup ?? '',
        LAB_SERVER: options.server ?? 'exec /usr/sbin/sshd -D -e',
      },
    });
    let printed = '';
    unshare.stdout.on('data', (chunk) => (printed += chunk));
    unshare.stderr.on('data', (chunk) => writeFileSync(join(this.dir, 'node.log'), chunk, { flag: 'a' }));
    try {
      await waitFor(`port ${this.port}`, async () => {
        if (unshare.exitCode !== null) throw new Error('its PID 1 ended');
        return printed !== '' && (await isListening(this.port));
      });
    } catch (error) {
      throw new Error(`${this.name} did not boot:\n${this.log()}`, { cause: error });
    }
    this.running = { unshare, initPid: Number(printed) };
  }

  /** Like a power cut, but that its connections are closed. */
  async stop(): Promise<void> {
    this.running = null;
    await armTearDown(this.cgroups.map(({ dir }) => dir))();
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** A hung node: its connections stay open and silent. `run` and `daemon` wait until `thaw`. */
  async freeze(): Promise<void> {
    writeFileSync(this.unifiedFile('cgroup.freeze'), '1');
    await waitFor(`${this.name} to freeze`, () =>
      readFileSync(this.unifiedFile('cgroup.events'), 'utf8').includes('frozen 1'),
    );
  }

  thaw(): void {
    writeFileSync(this.unifiedFile('cgroup.freeze'), '0');
  }

  /** Ends the server's side of each connection with KILL. What they started is left to notice. */
  async dropLinks(): Promise<void> {
    const server = this.process(Number(readFileSync(this.path('/run/lab-server.pid'), 'utf8')))!;
    const links = this.processes().filter(
      ({ pid, name }) => pid !== server.pid && name.startsWith(server.name),
    );
    if (links.length > 0) await this.tryRun(`kill -KILL ${links.map(({ pid }) => pid).join(' ')}`);
  }

  /** Gives the command's output, and rejects if it fails. */
  async run(command: string, options: RunOptions = {}): Promise<string> {
    const { status, stdout, stderr } = await this.tryRun(command, options);
    if (status !== 0) throw new Error(`On ${this.name}, status ${status} from: ${command}\n${stderr}`);
    return stdout;
  }

  async tryRun(command: string, options: RunOptions = {}) {
    const child = this.spawn(['bash', '--norc', '-c', command], options);
    child.stdin.end();
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { status: child.exitCode, stdout, stderr };
  }

  /** Starts the command in a session of its own under PID 1, and gives its PID. */
  async daemon(command: string, options: RunOptions = {}): Promise<number> {
    const detach = 'echo $$; exec bash -c "$0" </dev/null >/dev/null 2>&1';
    const child = this.spawn(['setsid', '--fork', 'bash', '--norc', '-c', detach, command], options);
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    if (stdout === '') throw new Error(`On ${this.name}, could not start: ${command}\n${stderr}`);
    return Number(stdout);
  }

  /** For a command whose streams the test needs. */
  spawn(argv: string[], { user = 'root', cgroup }: RunOptions = {}): ChildProcessWithoutNullStreams {
    const account = this.plan.users.find(({ name, uid }) => name === user || uid === user);
    const id = account?.uid ?? user;
    const groups = account || typeof user === 'string' ? '--init-groups' : '--clear-groups';
    const enter = ['nsenter', `--target=${this.initPid}`, ...namespaceFlags];
    const command = [...enter, 'setpriv', `--reuid=${id}`, `--regid=${id}`, groups, ...argv];
    return spawn(...inCgroups([...this.cgroups, ...(cgroup?.hierarchies ?? [])], command), {
      env: { ...environment, HOME: account ? homeOf(account) : '/', USER: account?.name ?? String(user) },
    });
  }

  processes(): LabProcess[] {
    return readProcesses(this.path('/proc'));
  }

  process(pid: number): LabProcess | undefined {
    return readProcess(this.path('/proc'), pid);
  }

  isAlive(pid: number): boolean {
    return (this.process(pid)?.state ?? 'Z') !== 'Z';
  }

  /** `path` is as the node sees it, such as /system.slice/docker-1f.scope. It lasts until the node stops. */
  createCgroup(path: string, limits: CgroupLimits = {}): LabCgroup {
    return new LabCgroup(mountedIn(this.plan.options.cgroups ?? 'hybrid', this.cgroups), path, limits);
  }

  /** Where the test finds a file of the running node. Absolute links on the way lead out of the node. */
  path(pathOnNode: string): string {
    return join(`/proc/${this.initPid}/root`, pathOnNode);
  }

  /** What the set-up and the server have printed, over all boots. */
  log(): string {
    return readFileSync(join(this.dir, 'node.log'), 'utf8');
  }

  private get cgroups(): Hierarchy[] {
    return below(this.plan.labCgroups, this.name);
  }

  /** Once the node has ended, its PID on the machine may be another process's. */
  private get initPid(): number {
    if (!this.running || this.running.unshare.exitCode !== null || this.running.unshare.signalCode !== null)
      throw new Error(`${this.name} is not running`);
    return this.running.initPid;
  }

  private unifiedFile(name: string): string {
    return join(mountedIn('v2', this.cgroups)[0]!.dir, name);
  }
}

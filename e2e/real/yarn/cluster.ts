import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Lab, type LabNode, startLab, waitFor } from '../../lab';
import { isListening } from '../../lab/ports';
import {
  configurationFiles,
  managerAddressKeys,
  type ManagerId,
  MANAGERS,
  reserveAddresses,
  type Setup,
  WORKER_ADDRESS_KEYS,
  WORKERS,
} from './configuration';
import { fetchHadoop } from './hadoop';
import { startKerberos } from './kerberos';

export const PATIENCE_MS = 240_000;
/** Small, and quick to start. Hadoop 3.3 needs the opening on Java 17. */
export const JAVA_OPTIONS = [
  '-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData',
  '-Djava.net.preferIPv4Stack=true --add-opens=java.base/java.lang=ALL-UNNAMED',
].join(' ');

const DAEMONS = {
  resourcemanager: 'org.apache.hadoop.yarn.server.resourcemanager.ResourceManager',
  nodemanager: 'org.apache.hadoop.yarn.server.nodemanager.NodeManager',
};
const PRINCIPALS = ['u2001', 'u2002'];
const MANAGER_IDS = Object.keys(MANAGERS) as ManagerId[];

export interface ClusterOptions extends Setup {
  version: string;
  /** Whom Hadoop's daemons, and so all containers, run as. */
  account: { name: string; uid: number };
  /** HADOOP_HOME. The configuration is in its etc/hadoop. */
  home: string;
}

export interface Request {
  user?: string;
  method?: string;
  body?: unknown;
}

/** Real Hadoop: two ResourceManagers, of which rm1 starts active, and two NodeManagers, each on a lab node. */
export class YarnCluster {
  active: ManagerId = 'rm1';
  /** The PID of each node's daemon. */
  readonly daemons = new Map<string, number>();
  readonly classPath: string;
  private readonly addresses = new Map<string, Record<string, string>>();
  private secured = false;
  private kerberos: Promise<void> | undefined;

  private constructor(
    readonly lab: Lab,
    readonly account: string,
    private readonly home: string,
    hadoop: string,
  ) {
    this.classPath = `${home}/etc/hadoop:${hadoop}/classes:${hadoop}/lib/*`;
  }

  static async start({ version, account, home, ...setup }: ClusterOptions): Promise<YarnCluster> {
    const hadoop = await fetchHadoop(version);
    const nodes = [...WORKERS, ...Object.values(MANAGERS)].map((name) => ({ name }));
    // A NodeManager takes its name from the first line for its address.
    const ownNameFirst = 'sed -i "1i 127.0.0.1 $LAB_NODE" /etc/hosts';
    const lab = await startLab({ nodes, users: [account], share: [hadoop], setup: ownNameFirst });
    const cluster = new YarnCluster(lab, account.name, home, hadoop);
    try {
      await cluster.prepare();
      await cluster.configure(setup);
      await Promise.all([
        ...MANAGER_IDS.map((id) => cluster.startManager(id)),
        ...WORKERS.map((name) => cluster.startWorker(name)),
      ]);
      await cluster.activate('rm1');
      await cluster.awaitWorkers();
      return cluster;
    } catch (error) {
      await lab.close();
      throw error;
    }
  }

  urlOf(id: ManagerId): string {
    return `http://${this.addresses.get(MANAGERS[id])![`yarn.resourcemanager.webapp.address.${id}`]}`;
  }

  /** Daemons read it when they start. */
  async configure(setup: Setup): Promise<void> {
    this.secured = setup.secured ?? false;
    if (this.secured) await (this.kerberos ??= startKerberos(this.lab, [this.account, ...PRINCIPALS]));
    const ofManagers = Object.values(MANAGERS).flatMap((name) => Object.entries(this.addresses.get(name)!));
    const folder = join(this.home, 'etc/hadoop');
    for (const node of this.lab.nodes) {
      const id = MANAGER_IDS.find((each) => MANAGERS[each] === node.name);
      const site = {
        account: this.account,
        stateFolder: join(this.lab.dir, 'state'),
        addresses: {
          ...Object.fromEntries(ofManagers),
          ...this.addresses.get(node.name),
          ...(id ? { 'yarn.resourcemanager.ha.id': id } : {}),
        },
      };
      await node.run(`mkdir -p ${folder}`);
      for (const [name, text] of Object.entries(configurationFiles(site, setup)))
        writeFileSync(node.path(join(folder, name)), text);
    }
  }

  /** It starts as a standby. */
  async startManager(id: ManagerId): Promise<void> {
    const addresses = this.addresses.get(MANAGERS[id])!;
    await this.startDaemon(MANAGERS[id], 'resourcemanager', [
      addresses[`yarn.resourcemanager.admin.address.${id}`]!,
      addresses[`yarn.resourcemanager.webapp.address.${id}`]!,
    ]);
  }

  async startWorker(name: string): Promise<void> {
    await this.startDaemon(name, 'nodemanager', []);
  }

  managerLogs(): string[] {
    return Object.values(MANAGERS).map((name) => this.readLog(this.lab.node(name)));
  }

  /** Like a crash: a NodeManager's containers run on. */
  async killDaemon(name: string): Promise<void> {
    const [node, pid] = [this.lab.node(name), this.daemons.get(name)!];
    this.daemons.delete(name);
    await node.run(`kill -KILL ${pid}`);
    await waitFor(`the daemon of ${name} to end`, () => node.process(pid) === undefined);
  }

  async activate(id: ManagerId): Promise<void> {
    const tool = `org.apache.hadoop.yarn.client.cli.RMAdminCLI -transitionToActive --forceactive ${id}`;
    await this.lab
      .node(MANAGERS[id])
      .run(`CLASSPATH='${this.classPath}' java ${JAVA_OPTIONS} ${tool}`, { user: this.account });
    this.active = id;
  }

  /** For ResourceManagers that are down, and are to start with nothing to recover. */
  forgetApplications(): void {
    rmSync(join(this.lab.dir, 'state/FSRMStateRoot/RMAppRoot'), { recursive: true });
  }

  async awaitWorkers(): Promise<void> {
    const areAllIn = async () => {
      const { nodes } = await this.ask<{ nodes?: { node?: { availMemoryMB: number }[] } }>(
        'ws/v1/cluster/nodes?states=RUNNING',
      );
      return (
        [nodes?.node ?? []].flat().filter(({ availMemoryMB }) => availMemoryMB > 0).length === WORKERS.length
      );
    };
    await waitFor('both NodeManagers to register', areAllIn, PATIENCE_MS);
  }

  /** Asks the active ResourceManager with curl on its own node, apart from the product. */
  async ask<Reply>(
    path: string,
    { user = this.account, method = 'GET', body }: Request = {},
  ): Promise<Reply> {
    const url = new URL(path, this.urlOf(this.active));
    if (!this.secured && method !== 'GET') url.searchParams.set('user.name', user);
    const words = [
      'curl --silent --show-error --fail-with-body --globoff --negotiate --user :',
      `--header 'Accept: application/json' --request ${method} '${url.href}'`,
      body === undefined ? '' : `--json @- <<'BODY'\n${JSON.stringify(body)}\nBODY`,
    ];
    const { status, stdout, stderr } = await this.lab
      .node(MANAGERS[this.active])
      .tryRun(words.join(' '), { user });
    if (status !== 0) throw new Error(`${method} ${path}: ${stderr}${stdout}`);
    return JSON.parse(stdout || 'null') as Reply;
  }

  private async prepare(): Promise<void> {
    for (const id of MANAGER_IDS)
      this.addresses.set(MANAGERS[id], await reserveAddresses(MANAGERS[id], managerAddressKeys(id)));
    for (const name of WORKERS) this.addresses.set(name, await reserveAddresses(name, WORKER_ADDRESS_KEYS));
    for (const folder of ['state', 'logs', 'marks'].map((name) => join(this.lab.dir, name))) {
      mkdirSync(folder);
      chmodSync(folder, 0o777);
    }
  }

  private logOf({ name }: LabNode): string {
    return join(this.lab.dir, 'logs', `${name}.log`);
  }

  private readLog(node: LabNode): string {
    const log = this.logOf(node);
    return existsSync(log) ? readFileSync(log, 'utf8') : '';
  }

  /** Maven Central has no `yarn` script. This command line has the marks that the script gives a daemon. */
  private async startDaemon(name: string, kind: keyof typeof DAEMONS, addresses: string[]): Promise<void> {
    const node = this.lab.node(name);
    const log = this.logOf(node);
    const command = `/usr/bin/java -Dproc_${kind} ${JAVA_OPTIONS} -Dhadoop.home.dir=${this.home} ${DAEMONS[kind]}`;
    const pid = await node.daemon(`CLASSPATH='${this.classPath}' exec ${command} >>${log} 2>&1`, {
      user: this.account,
    });
    this.daemons.set(name, pid);
    for (const address of addresses) {
      const isUp = () => {
        if (node.isAlive(pid)) return isListening(Number(address.split(':')[1]));
        throw new Error(`The ${kind} ended:\n${this.readLog(node).slice(-5000)}`);
      };
      await waitFor(`the ${kind} at ${address}`, isUp, PATIENCE_MS);
    }
  }
}

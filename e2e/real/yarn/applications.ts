import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../lab';
import { uniqueSleep } from '../../lab/marked-work';
import { JAVA_OPTIONS, PATIENCE_MS, type YarnCluster } from './cluster';
import { WORKERS } from './configuration';

const LOGS = '1><LOG_DIR>/stdout 2><LOG_DIR>/stderr';

interface Submission {
  user: string;
  queue?: string;
}

/** Submits an application whose master is `command`, and gives its id. */
export async function submit(
  cluster: YarnCluster,
  command: string,
  submission: Submission,
  environment: Record<string, string> = {},
): Promise<string> {
  for (;;) {
    const id = await post(cluster, command, submission, environment);
    if (!(await hasLostMaster(cluster, id))) return id;
    console.warn(`Hadoop has lost the master's container of ${id}, so it is submitted anew.`);
    await kill(cluster, id);
  }
}

/**
 * Hadoop drops a master's container if a heartbeat grants it during the very call that asks for it (`ScheduleTransition`).
 * It is then acquired before the attempt is SCHEDULED. Only the log tells, as 3.3's API has no state of an attempt.
 */
async function hasLostMaster(cluster: YarnCluster, id: string): Promise<boolean> {
  const number = id.replace('application', '');
  const scheduled = `appattempt${number}_000001 State change from SUBMITTED to SCHEDULED`;
  const findLog = () => cluster.managerLogs().find((log) => log.includes(scheduled));
  const log = await waitFor(`${id} to ask for its master`, findLog, PATIENCE_MS);
  const acquired = `${number}_01_000001 Container Transitioned from ALLOCATED to ACQUIRED`;
  return log.slice(0, log.indexOf(scheduled)).includes(acquired);
}

async function post(
  cluster: YarnCluster,
  command: string,
  { user, queue = 'default' }: Submission,
  environment: Record<string, string>,
): Promise<string> {
  const { 'application-id': id } = await cluster.ask<{ 'application-id': string }>(
    'ws/v1/cluster/apps/new-application',
    { user, method: 'POST' },
  );
  const body = {
    'application-id': id,
    'application-name': 'word count',
    'application-type': 'LAB',
    queue,
    'max-app-attempts': 1,
    resource: { memory: 256, vCores: 1 },
    'am-container-spec': {
      commands: { command: `${command} ${LOGS}` },
      environment: { entry: Object.entries(environment).map(([key, value]) => ({ key, value })) },
    },
  };
  await cluster.ask('ws/v1/cluster/apps', { user, method: 'POST', body });
  return id;
}

export async function stateOf(cluster: YarnCluster, id: string): Promise<string> {
  return (await cluster.ask<{ app: { state: string } }>(`ws/v1/cluster/apps/${id}`)).app.state;
}

export async function awaitState(cluster: YarnCluster, id: string, wanted: string): Promise<void> {
  const describe = async () =>
    (await cluster.ask<{ app: { state: string; diagnostics: string } }>(`ws/v1/cluster/apps/${id}`)).app;
  const isSettled = async () => [wanted, 'FAILED'].includes(await stateOf(cluster, id));
  await waitFor(`${id} to be ${wanted}`, isSettled, PATIENCE_MS).catch(async (error: unknown) => {
    throw new Error(`${String(error)}: ${JSON.stringify(await describe())}`);
  });
  const { state, diagnostics } = await describe();
  if (state === 'FAILED' && wanted !== state) throw new Error(`${id} has failed: ${diagnostics}`);
}

export async function kill(cluster: YarnCluster, id: string): Promise<void> {
  await cluster.ask(`ws/v1/cluster/apps/${id}/state`, { method: 'PUT', body: { state: 'KILLED' } });
  await awaitState(cluster, id, 'KILLED');
}

export interface Placed {
  host: string;
  pid: number;
}

/** Waits for the process that runs exactly `command`, on whichever node YARN puts it. */
export function findProcess(cluster: YarnCluster, command: string, hosts = WORKERS): Promise<Placed> {
  const find = () =>
    hosts.flatMap((host) =>
      cluster.lab
        .node(host)
        .processes()
        .flatMap(({ pid, args }) => (args === command ? { host, pid } : [])),
    )[0];
  return waitFor(command, find, PATIENCE_MS);
}

interface Plan extends Submission {
  /** It asks for one container on each; a node that does not exist leaves a demand. Default: both workers. */
  nodes?: string[];
}

/** Starts Master.java, and waits until its containers run. */
export async function startApplication(cluster: YarnCluster, plan: Plan) {
  const { nodes = WORKERS } = plan;
  const work = uniqueSleep();
  const name = randomUUID();
  const signals = join(cluster.lab.dir, name);
  const java = `/usr/bin/java ${JAVA_OPTIONS} -Dname=${name} Master ${nodes.join(' ')}`;
  const id = await submit(cluster, java, plan, {
    CLASSPATH: cluster.classPath,
    WORK: work,
    SIGNALS: signals,
  });
  await awaitState(cluster, id, 'RUNNING');
  const master = await findProcess(cluster, java);
  const workers = await Promise.all(
    nodes.filter((host) => WORKERS.includes(host)).map((host) => findProcess(cluster, work, [host])),
  );
  /** YARN then calls it FINISHED, while its containers run on. */
  const unregister = async () => {
    writeFileSync(`${signals}.finish`, '');
    await awaitState(cluster, id, 'FINISHED');
  };
  return {
    id,
    master,
    workers,
    processes: [master, ...workers],
    unregister,
    async finish() {
      writeFileSync(`${signals}.exit`, '');
      await unregister();
      const isGone = ({ host, pid }: Placed) => !cluster.lab.node(host).isAlive(pid);
      await waitFor(`the containers of ${id} to end`, () => [master, ...workers].every(isGone), PATIENCE_MS);
    },
  };
}

export type Application = Awaited<ReturnType<typeof startApplication>>;

import { spawn } from 'node:child_process';
import { expect, vi } from 'vitest';
import type { Input, Output, RouteName } from '../../../shared/contract';
import type { ProcessView } from '../../../shared/process';
import { watchLab } from '../../engine/testing/watch-lab';
import { uniqueSleep } from '../../lab/marked-work';
import { findProcess, type Placed } from './applications';
import { PATIENCE_MS, type YarnCluster } from './cluster';

export const PATIENTLY = { timeout: PATIENCE_MS, interval: 250 };

/** With no minimum age and no grace, only the evidence protects a container. */
export const STRICT = 'minAge: 0s\njobEndGrace: 0s\nscheduler: [{ kind: yarn, interval: 2s }]';

/** A standing engine, with no policy file unless one is given, that remembers every verdict that it gave. */
export async function watchYarn(cluster: YarnCluster, policy?: string) {
  const watched = await watchLab(cluster.lab, {
    ...(policy === undefined ? { policyFile: undefined } : { policy }),
    intervalSeconds: 1,
  });
  const accused = new Map<string, string>();
  const managedJobs = new Set<string>();
  watched.fleet.events.on('judged', (node) => {
    for (const [{ pid, args }, { verdict, explanation, job }] of node.judgements) {
      if (verdict === 'rogue') accused.set(`${node.host.name}:${pid}`, `${args}: ${explanation}`);
      if (verdict === 'managed' && job) managedJobs.add(job);
    }
  });
  const view = ({ host, pid }: Placed) => watched.viewOf(host, pid);
  const scheduler = () => watched.fleet.schedulers.views()[0];

  return {
    ...watched,
    managedJobs,
    view,
    scheduler,
    /** Each process that was ever rogue, other than those that deserve it. */
    accusedBut: (rogues: Placed[]) =>
      [...accused].filter(([key]) => !rogues.some(({ host, pid }) => key === `${host}:${pid}`)),
    async expectViews(processes: Placed[], fields: Partial<ProcessView>) {
      const wanted = processes.map(() => fields);
      await vi.waitFor(() => expect(processes.map(view)).toMatchObject(wanted), PATIENTLY);
    },
    async expectState(state: string) {
      await expect.poll(() => scheduler()?.status, PATIENTLY).toMatchObject({ state });
    },
    async call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
      const reply = await watched.engine.call(name, input);
      if (!reply.ok) throw new Error(`${reply.code}: ${reply.message}`);
      return reply.value;
    },
  };
}

export type Watcher = Awaited<ReturnType<typeof watchYarn>>;

/** What a user leaves running after `ssh NODE`. */
export async function startBySsh(cluster: YarnCluster, user: string, host: string): Promise<Placed> {
  const command = uniqueSleep();
  const remote = `setsid --fork ${command} </dev/null >/dev/null 2>&1`;
  spawn('ssh', ['-F', cluster.lab.sshConfigFor(user), host, remote], { stdio: 'ignore' });
  return findProcess(cluster, command, [host]);
}

export function daemonsOf(cluster: YarnCluster): Placed[] {
  return Array.from(cluster.daemons, ([host, pid]) => ({ host, pid }));
}

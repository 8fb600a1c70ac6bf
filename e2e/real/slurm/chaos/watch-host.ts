import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { ServiceEvent } from '../../../../main/act/enforce/events';
import type { AuditEntry } from '../../../../shared/contract/reap';
import { waitFor, type Lab } from '../../../lab';
import { builtCli } from '../../../support/command-line';

export type WatchHost = Awaited<ReturnType<typeof startWatchHost>>;

/** Runs the built `watch` with a small data disk and a wall clock of its own. Neither touches the machine's. */
export async function startWatchHost(lab: Lab, args: string[]) {
  const home = join(lab.dir, 'data');
  mkdirSync(home);
  const mounts = `mount -t tmpfs -o size=48m data ${home} && mount -t tmpfs shm /dev/shm && echo && exec cat`;
  const namespace = spawn('unshare', ['--mount', 'sh', '-c', mounts]);
  await once(namespace.stdout, 'data');
  const inside = ['--mount', `--target=${namespace.pid}`, 'env', `RACKWARDEN_HOME=${home}`];
  const filler = `/proc/${namespace.pid}/root${home}/filler`;
  const faketime = [
    `LD_PRELOAD=${execFileSync('faketime', ['-m', 'now', 'printenv', 'LD_PRELOAD'], { encoding: 'utf8' }).trim()}`,
    `FAKETIME_TIMESTAMP_FILE=${lab.write('clock', '+0')}`,
    'FAKETIME_CACHE_DURATION=1',
    'FAKETIME_DONT_FAKE_MONOTONIC=1',
  ];
  const events: ServiceEvent[] = [];
  let watch: ChildProcess | undefined;

  async function stop(signal: NodeJS.Signals) {
    if (watch?.exitCode !== null || watch.signalCode !== null)
      throw new Error('the watch had ended by itself');
    watch.kill(signal);
    await once(watch, 'close');
    return watch.exitCode;
  }

  return {
    events,
    stop,
    async start() {
      const command = [...inside, ...faketime, ...builtCli, 'watch', '--json', ...args];
      watch = spawn('nsenter', command, { stdio: ['ignore', 'pipe', 'inherit'] });
      const from = events.length;
      createInterface({ input: watch.stdout! }).on('line', (line) => events.push(JSON.parse(line)));
      await waitFor('the watch to start', () => events.slice(from).some(({ event }) => event === 'started'));
    },
    setClock: (offsetSeconds: number) =>
      lab.write('clock', `${offsetSeconds < 0 ? '' : '+'}${offsetSeconds}`),
    fillDisk() {
      try {
        appendFileSync(filler, Buffer.alloc(statfsSync(join(filler, '..')).bavail * 4096 + 1));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
    freeDisk: () => rmSync(filler),
    audit(): AuditEntry[] {
      const command = [...inside, ...builtCli, 'audit', '--json'];
      return JSON.parse(execFileSync('nsenter', command, { encoding: 'utf8', maxBuffer: 2 ** 28 })).entries;
    },
    async close() {
      await stop('SIGKILL').catch(() => {});
      namespace.stdin.end();
    },
  };
}

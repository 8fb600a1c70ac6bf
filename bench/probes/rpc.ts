import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type BirpcReturn, createBirpc } from 'birpc';

export function serveProbe(functions: object, close: () => Promise<void>): void {
  createBirpc(functions, {
    post: (data: unknown) => process.send?.(data),
    on: (listen) => process.on('message', listen),
  });
  process.on('disconnect', () => void close().finally(() => process.exit()));
}

export interface RunningProbe<Functions> extends AsyncDisposable {
  remote: BirpcReturn<Functions>;
}

/** Starts a built probe with a data folder of its own. */
export function startProbe<Functions extends object>(
  folder: string,
  name: 'engine' | 'simulator',
): RunningProbe<Functions> {
  const home = mkdtempSync(join(tmpdir(), 'rackwarden-bench-'));
  const child = fork(`${folder}/${name}.js`, {
    execArgv: process.env.BENCH_NODE_OPTIONS?.split(' ') ?? [],
    env: { ...process.env, RACKWARDEN_HOME: home },
    // As JSON, a probe's error would arrive empty.
    serialization: 'advanced',
  });
  const remote = createBirpc<Functions>(
    {},
    { post: (data: object) => child.send(data), on: (listen) => child.on('message', listen), timeout: -1 },
  );
  const exited = once(child, 'exit').then(() => remote.$close(new Error(`The ${name} probe ended`)));
  return {
    remote,
    async [Symbol.asyncDispose]() {
      if (child.connected) child.disconnect();
      await exited;
      rmSync(home, { recursive: true });
    },
  };
}

import { spawn } from 'node:child_process';
import { Duplex, Writable } from 'node:stream';
import tether from './tether.sh?raw';
import type { Shell } from './transport';

export interface TetheredProcess extends Shell {
  /** Like `close`, but the program gets no time to finish. */
  kill(): void;
}

/** A local program in a process group of its own, which cannot outlive the console, even one ended with KILL. */
export function spawnTethered(
  command: readonly string[],
  env: NodeJS.ProcessEnv = process.env,
): TetheredProcess {
  const child = spawn('/bin/sh', ['-c', tether, 'rackwarden', ...command], {
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  const { stdin, stdout, stderr } = child;
  const lifeline = child.stdio[3];
  // Out of descriptors, spawn gives no pipes and reports the cause later.
  child.on('error', () => {});
  if (!(lifeline instanceof Writable)) throw new Error(`cannot start ${command[0]}: too many open files`);
  for (const pipe of [stdin, stdout, stderr, lifeline]) pipe.on('error', () => {});

  const ended = [stdout, stderr].map((output) => new Promise((resolve) => output.once('close', resolve)));
  const status = new Promise<number | null>((resolve) => {
    child.once('exit', resolve).once('error', () => resolve(null));
  });
  const exited = Promise.all([status, ...ended]).then(([code]) => {
    if (!lifeline.destroyed) lifeline.end('done\n');
    return code;
  });

  const close = (): void => {
    if (lifeline.writableEnded) return;
    for (const pipe of [stdin, stdout, stderr, lifeline]) pipe.destroy();
    child.unref();
  };
  const kill = (): void => {
    child.kill();
    close();
  };
  return { stdin, stdout, stderr, exited, close, kill };
}

/** A program's stdin and stdout as one stream; destroying it ends the program. */
export function streamOf(program: TetheredProcess): Duplex {
  const stream = Duplex.from({ readable: program.stdout, writable: program.stdin });
  // Its exit can be reported before its last words are read, which takes one more whole turn of the event loop.
  const killSoon = (): unknown => setImmediate(() => setImmediate(() => program.kill()));
  stream.on('error', () => {}).once('close', killSoon);
  void program.exited.then(() => stream.end());
  return stream;
}

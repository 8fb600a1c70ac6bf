import { spawn } from 'node:child_process';
import { Duplex, Writable } from 'node:stream';
import tether from './tether.sh?raw';
import type { Shell } from './transport';

/** A local program in a process group of its own, which cannot outlive the console, even one ended with KILL. */
export function spawnTethered(command: readonly string[], env: NodeJS.ProcessEnv = process.env): Shell {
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

  return {
    stdin,
    stdout,
    stderr,
    exited,
    close() {
      if (lifeline.writableEnded) return;
      for (const pipe of [stdin, stdout, stderr, lifeline]) pipe.destroy();
      child.unref();
    },
  };
}

/** A program's stdin and stdout as one stream; destroying it ends the program. */
export function streamOf(program: Shell): Duplex {
  const stream = Duplex.from({ readable: program.stdout, writable: program.stdin });
  stream.on('error', () => {}).once('close', () => program.close());
  void program.exited.then(() => stream.end());
  return stream;
}

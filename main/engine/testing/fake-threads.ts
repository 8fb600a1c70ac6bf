import type { Thread } from '../../base/threads';
import type { ThreadOptions } from '../threads/engine-threads';

export interface FakeThread extends Thread {
  /** No message passes until `resume`. */
  hang(): void;
  resume(): void;
  crash(): void;
}

/** Shards that count as workers, though they run in this thread, and that can be made to fail. */
export function fakeThreads(count: number): ThreadOptions & { started: FakeThread[] } {
  const started: FakeThread[] = [];
  return {
    started,
    shardThreads: (usual) => ({
      ...usual,
      maxWorkers: count,
      minNodesForWorker: 0,
      nodesPerWorker: 1,
      start() {
        started.push(failable(usual.start(false)));
        return started.at(-1)!;
      },
    }),
  };
}

function failable({ port }: Thread): FakeThread {
  let held: (() => void)[] | null = null;
  let end = (_cause: string) => {};
  const pass = (deliver: () => void) => (held ? held.push(deliver) : deliver());
  return {
    port: {
      post: (message) => pass(() => port.post(message)),
      listen: (listener) => port.listen((message) => pass(() => listener(message))),
    },
    ended: new Promise((resolve) => (end = resolve)),
    hang: () => void (held ??= []),
    resume() {
      const waiting = held ?? [];
      held = null;
      for (const deliver of waiting) deliver();
    },
    crash() {
      held = [];
      end('it crashed');
    },
    // A real thread's end closes its sockets.
    async stop() {
      held = [];
      port.post({ t: 'q', m: 'close', a: [] });
    },
  };
}

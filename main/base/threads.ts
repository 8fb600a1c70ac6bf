import { type MessagePort, Worker } from 'node:worker_threads';
import { messageOf } from '../../shared/errors';

/** One end of a conversation in plain data. */
export interface Port {
  post(message: unknown): void;
  listen(listener: (message: unknown) => void): void;
}

export interface Thread {
  port: Port;
  /** Settles with the cause. Never rejects. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

export function portOf(target: MessagePort | Worker): Port {
  return {
    post: (message) => target.postMessage(message),
    listen: (listener) => void target.on('message', listener),
  };
}

export function startWorker(file: URL, workerData: unknown, maxYoungGenerationSizeMb: number): Thread {
  const worker = new Worker(file, { workerData, resourceLimits: { maxYoungGenerationSizeMb } });
  const ended = new Promise<string>((resolve) => {
    worker.on('error', (error) => resolve(messageOf(error)));
    worker.on('exit', (status) => resolve(`it ended with status ${status}`));
  });
  return { port: portOf(worker), ended, stop: () => worker.terminate().then(() => {}) };
}

/** Messages are copied as between threads, so the code on both sides cannot tell the difference. */
export function startInThisThread(serve: (port: Port) => void): Thread {
  const listeners: [((message: unknown) => void)?, ((message: unknown) => void)?] = [];
  const portAt = (own: 0 | 1, other: 0 | 1): Port => ({
    post(message) {
      const copy = structuredClone(message);
      queueMicrotask(() => listeners[other]?.(copy));
    },
    listen: (listener) => void (listeners[own] = listener),
  });
  serve(portAt(1, 0));
  return { port: portAt(0, 1), ended: new Promise(() => {}), stop: () => Promise.resolve() };
}

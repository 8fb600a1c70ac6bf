// The engine under measurement, alone in its process. It is also built against earlier commits, so it uses only what
// every release has.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createEngine } from '../../main/engine/engine';
import type { Fleet } from '../../main/fleet/fleet';
import type { ClusterSpec } from '../../shared/contract/session';
import { serveProbe } from './rpc';

export interface EngineReading {
  at: number;
  cpuSeconds: number;
  /** The part of them that the main thread has used. */
  coordinatorSeconds: number;
  rssBytes: number;
  peakRssBytes: number;
  /** Frames taken, and times that a live node went stale or offline, since the start. */
  frames: number;
  lapses: number;
  live: number;
  processes: number;
  backgroundIntervalMs: number;
}

const engine = createEngine({
  home: process.env.RACKWARDEN_HOME ?? '',
  lifetime: 'standing',
  workerFile: new URL('worker.js', import.meta.url),
});
const lastFrames = new Map<string, number>();
let fleet: Fleet;
let [frames, lapses] = [0, 0];

function mainThreadSeconds(): number {
  return Number(readFileSync(`/proc/self/task/${process.pid}/schedstat`, 'utf8').split(' ')[0]) / 1e9;
}

const probe = {
  /** Gives the seconds until every node was live. */
  async open(spec: ClusterSpec): Promise<number> {
    const start = performance.now();
    const context = await engine.open(spec);
    if (!context) throw new Error('the cluster is not watched here');
    ({ fleet } = context);
    fleet.events.on('state', ({ state }) => (lapses += Number(state !== 'live')));
    fleet.events.on('judged', ({ host, snapshot }) => {
      frames += Math.max(0, (snapshot?.frame ?? 0) - (lastFrames.get(host.name) ?? 0));
      lastFrames.set(host.name, snapshot?.frame ?? 0);
    });
    const isLive = ({ state }: { state: string }): boolean => state === 'live';
    while (fleet.nodes.size === 0 || ![...fleet.nodes.values()].every(isLive)) await sleep(100);
    const seconds = (performance.now() - start) / 1000;
    await fleet.settle();
    return seconds;
  },

  read(): EngineReading {
    const { user, system } = process.cpuUsage();
    const nodes = [...fleet.nodes.values()].map((node) => node.summary());
    return {
      at: performance.now() / 1000,
      cpuSeconds: (user + system) / 1e6,
      coordinatorSeconds: mainThreadSeconds(),
      rssBytes: process.memoryUsage.rss(),
      peakRssBytes: process.resourceUsage().maxRSS * 1024,
      frames,
      lapses,
      live: nodes.filter(({ state }) => state === 'live').length,
      processes: nodes.flatMap(({ counts }) => Object.values(counts)).reduce((sum, count) => sum + count, 0),
      backgroundIntervalMs: fleet.backgroundIntervalMs,
    };
  },

  /** With the time to serialise the reply, which a window waits for too. */
  async timeCall(name: string, input: unknown): Promise<number> {
    const start = performance.now();
    const reply = await engine.dispatch(name, input);
    if (!reply.ok) throw new Error(reply.message);
    JSON.stringify(reply);
    return performance.now() - start;
  },

  /** The process's age in seconds once it is a rogue. */
  rogueAge(host: string, pid: number): number | null {
    const node = fleet.nodes.get(host);
    const rogue = node?.rogues.find((process) => process.pid === pid);
    if (!rogue || !node?.snapshot) return null;
    return (
      node.snapshot.uptimeSeconds -
      rogue.startSeconds +
      (performance.now() - node.snapshot.requestedAt) / 1000
    );
  },
};

export type EngineProbe = typeof probe;
serveProbe(probe, () => engine.close());

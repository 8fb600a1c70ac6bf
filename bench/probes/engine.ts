// The engine under measurement, alone in its process.
import { defaultHome } from '../../main/config/site/home';
import { createEngine } from '../../main/engine/engine';
import type { Fleet } from '../../main/fleet/fleet';
import type { ClusterSpec } from '../../shared/contract/session';
import { serveProbe } from './rpc';

export interface EngineReading {
  at: number;
  cpuSeconds: number;
  rssBytes: number;
  peakRssBytes: number;
  /** Frames taken, and times that a live node went stale or offline, since the start. */
  frames: number;
  lapses: number;
  live: number;
  processes: number;
  backgroundIntervalMs: number;
}

const engine = createEngine({ home: defaultHome(), lifetime: 'standing' });
const lastFrames = new Map<string, number>();
let fleet: Fleet;
let [frames, lapses] = [0, 0];

const probe = {
  async open(spec: ClusterSpec): Promise<void> {
    ({ fleet } = await engine.open(spec));
    fleet.events.on('state', ({ state }) => (lapses += Number(state !== 'live')));
    fleet.events.on('judged', ({ host, snapshot }) => {
      frames += Number(lastFrames.get(host.name) !== snapshot?.frame);
      lastFrames.set(host.name, snapshot?.frame ?? 0);
    });
    await fleet.settle();
  },
  read(): EngineReading {
    const { user, system } = process.cpuUsage();
    const nodes = [...fleet.nodes.values()];
    return {
      at: performance.now() / 1000,
      cpuSeconds: (user + system) / 1e6,
      rssBytes: process.memoryUsage.rss(),
      peakRssBytes: process.resourceUsage().maxRSS * 1024,
      frames,
      lapses,
      live: nodes.filter(({ state }) => state === 'live').length,
      processes: nodes.reduce((sum, { snapshot }) => sum + (snapshot?.processes.size ?? 0), 0),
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

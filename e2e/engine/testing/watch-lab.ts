import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createEngine } from '../../../main/engine/engine';
import type { EngineOptions } from '../../../main/engine/engine-api';
import { showAllProcesses } from '../../../main/engine/testing/all-processes';
import type { ClusterSpec } from '../../../shared/contract/session';
import { waitFor } from '../../lab';
import type { ClientFiles } from '../../lab/client-files';

export interface WatchOptions extends Partial<ClusterSpec>, Partial<EngineOptions> {
  policy?: string;
}

/** A standing engine on the lab, in which every unreserved user's process is a rogue at once. */
export async function watchLab(lab: ClientFiles, options: WatchOptions = {}) {
  const {
    policy = 'scheduler: none\nminAge: 0s\n',
    lifetime = 'standing',
    clock,
    readOnly,
    home: given,
    ...spec
  } = options;
  const home = given ?? mkdtempSync(join(lab.dir, 'home-'));
  const engine = createEngine({ home, lifetime, clock, readOnly });
  const { fleet } = await engine.open({
    targets: { kind: 'inventory', file: lab.inventory },
    sshConfig: lab.sshConfig,
    policyFile: lab.write(`policy-${crypto.randomUUID()}.yaml`, policy),
    intervalSeconds: 0.25,
    ...spec,
  });
  showAllProcesses(fleet);
  const node = (name: string) => fleet.nodes.get(name)!;
  const viewOf = (name: string, pid: number) => {
    const process = node(name).snapshot?.processes.get(pid);
    return process && node(name).view(process);
  };
  const rogue = (name: string, pid: number) =>
    waitFor(`${pid} on ${name} to be a rogue`, () => {
      const isRead = typeof node(name).snapshot?.processes.get(pid)?.args === 'string';
      return isRead && viewOf(name, pid)?.verdict === 'rogue' ? viewOf(name, pid) : null;
    });
  return { engine, fleet, home, node, viewOf, rogue, close: () => engine.close() };
}

export type WatchedLab = Awaited<ReturnType<typeof watchLab>>;

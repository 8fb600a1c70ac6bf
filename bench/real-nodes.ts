import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import type { Lab, LabNode } from '../e2e/lab';
import type { ClusterSpec } from '../shared/contract/session';

export const PS = 'ps -Ao user:12,pid,ppid,uid,args --no-heading';

// Works for about two clock ticks a second, so that its counters move in every sample.
const BUSY = `perl -e 'use Time::HiRes qw(clock_gettime); while (1) { $end = clock_gettime(2) + 0.011; 1 while clock_gettime(2) < $end; sleep 2 }'`;

export function disposable<Kind extends Lab>(lab: Kind): Kind & AsyncDisposable {
  return { ...lab, [Symbol.asyncDispose]: () => lab.close() };
}

/** Spreads a user's processes over job-like containers, 2% of them busy unless `idle`. */
export async function populate(
  node: LabNode,
  processes: number,
  containers: number,
  idle = false,
): Promise<void> {
  const busy = idle ? 0 : Math.round(processes / 50);
  for (let index = 0; index < containers; index++) {
    const share = (total: number): number => Math.floor((total + containers - 1 - index) / containers);
    const cgroup = node.createCgroup(
      `/user.slice/user-2001.slice/libpod-${String(index).padStart(64, '0')}.scope`,
    );
    const start = (count: number, command: string): string =>
      `for ((n = 0; n < ${count}; n++)); do ${command} & done`;
    const script = `exec </dev/null &>/dev/null; ${start(share(processes - busy), 'sleep 86400')}; ${start(share(busy), BUSY)}`;
    await node.run(script, { user: 'u2001', cgroup });
  }
}

export function reservedSpec(lab: Lab): ClusterSpec {
  return {
    targets: { kind: 'inventory', file: lab.inventory },
    sshConfig: lab.sshConfig,
    policyFile: lab.write('policy.yaml', 'scheduler: none\nreservations: [{ user: u2001 }]\n'),
  };
}

/** Counts what crosses a connection in both directions, SSH's own framing included. */
export async function countingProxy(port: number): Promise<{ port: number; bytes(): number } & Disposable> {
  let bytes = 0;
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      from
        .on('data', (chunk) => (bytes += chunk.length))
        .on('error', () => to.destroy())
        .pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    bytes: () => bytes,
    [Symbol.dispose]: () => void server.close(),
  };
}

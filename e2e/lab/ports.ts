import { randomInt } from 'node:crypto';
import { connect, createServer, type ListenOptions, type Server } from 'node:net';

function tryListen(options: ListenOptions): Promise<Server | null> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(null));
    server.listen(options, () => resolve(server.unref()));
  });
}

/** A closed loopback port that no other lab takes while this process lives. */
export async function reservePort(): Promise<number> {
  for (;;) {
    // Below the ephemeral range, so that no outgoing connection takes it while its node is down.
    const port = randomInt(20_000, 32_000);
    const claim = await tryListen({ path: `\0rackwarden-lab-port-${port}` });
    const probe = claim && (await tryListen({ host: '127.0.0.1', port }));
    if (probe) return new Promise((resolve) => probe.close(() => resolve(port)));
  }
}

export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1').on('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

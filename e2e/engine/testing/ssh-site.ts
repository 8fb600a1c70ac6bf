import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import type { Lab, LabNode } from '../../lab';

export function scratchFile(lab: Lab, content: string) {
  return lab.write(`scratch-${randomUUID().slice(0, 8)}`, content);
}

/** An ssh_config whose own lines win over the lab's. */
export function configWith(lab: Lab, ...lines: string[]) {
  return scratchFile(lab, [...lines, 'Host *', 'IdentityAgent none', `Include ${lab.sshConfig}`].join('\n'));
}

/** An ssh_config that names the nodes, and has none of the lab's keys. */
export function keylessConfig(lab: Lab, ...lines: string[]) {
  const nodes = lab.nodes.map(({ name, port }) => `Host ${name}\nHostName 127.0.0.1\nPort ${port}`);
  const rest = [
    'User admin',
    'IdentityFile none',
    'IdentityAgent none',
    `UserKnownHostsFile ${lab.knownHosts}`,
  ];
  return scratchFile(lab, [...lines, ...nodes, 'Host *', ...rest].join('\n'));
}

/** Counts the lines that these nodes' servers log from now on. */
export function watchLogs(...nodes: LabNode[]) {
  const starts = nodes.map((node) => node.log().length);
  return (pattern: RegExp) =>
    nodes
      .flatMap((node, index) => node.log().slice(starts[index]).split('\n'))
      .filter((line) => pattern.test(line)).length;
}

/** A loopback server that is no sshd, and ends with the test. Gives its port. */
export async function startBrokenServer(behave: (socket: Socket) => void) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    behave(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

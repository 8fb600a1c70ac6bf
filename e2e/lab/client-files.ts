import { join } from 'node:path';
import type { LabNode } from './node';
import { writeLines } from './node-files';

/** What the product needs to reach the nodes of a test. */
export interface ClientFiles {
  /** Removed with the nodes. */
  dir: string;
  /** The node names, one a line; `sshConfig` resolves them. */
  inventory: string;
  sshConfig: string;
  knownHosts: string;
  /** Logs in as any user of any node. */
  identityFile: string;
  sshConfigFor(login: string): string;
  /** Writes a file into `dir` and gives its path. */
  write(name: string, content: string): string;
}

export function writeClientFiles(
  dir: string,
  nodes: Pick<LabNode, 'name' | 'port' | 'hostKeys'>[],
  login: string,
): ClientFiles {
  const write = (name: string, content: string) => {
    writeLines(join(dir, name), [content.replace(/\n$/, '')]);
    return join(dir, name);
  };
  const identityFile = join(dir, 'id_ed25519');
  const knownHosts = write(
    'known_hosts',
    nodes.flatMap(({ port, hostKeys }) => hostKeys.map((key) => `[127.0.0.1]:${port} ${key}`)).join('\n'),
  );
  const sshConfigOf = (user: string) =>
    [
      ...nodes.map(({ name, port }) => `Host ${name}\n  HostName 127.0.0.1\n  Port ${port}`),
      'Host *',
      `  User ${user}`,
      `  IdentityFile ${identityFile}`,
      '  IdentitiesOnly yes',
      `  UserKnownHostsFile ${knownHosts}`,
      '  GlobalKnownHostsFile /dev/null',
    ].join('\n');
  return {
    dir,
    inventory: write('inventory', nodes.map(({ name }) => name).join('\n')),
    sshConfig: write('ssh_config', sshConfigOf(login)),
    knownHosts,
    identityFile,
    sshConfigFor: (user) => write(`ssh_config.${user}`, sshConfigOf(user)),
    write,
  };
}

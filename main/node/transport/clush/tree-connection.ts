import { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import { lastLine, SSH_FAILED } from '../failures';
import type { Connection, Shell } from '../transport';
import type { TreeShell } from './bridge';

/** There is no standing link to a node, so the connection lasts until one of its shells is cut off. */
export function treeConnection(
  first: TreeShell,
  logIn: () => Promise<TreeShell>,
  tunnel: (address: string, port: number) => TreeShell,
): Connection {
  const shells = new Set<TreeShell>();
  let cause: string | null = null;
  let settle = (_cause: string): void => {};
  const end = (why: string): void => {
    settle((cause ??= why));
    for (const shell of shells) shell.close();
  };
  const keep = (shell: TreeShell): TreeShell => {
    shells.add(shell);
    void shell.ended.then(() => shells.delete(shell));
    if (cause !== null) shell.close();
    return shell;
  };
  const watch = (shell: TreeShell): Shell => {
    const exited = keep(shell).ended.then(async (ending) => {
      const status = typeof ending === 'number' && ending !== SSH_FAILED ? ending : null;
      if (status === null && ending !== 'closed') end(lastLine(shell.said) || 'the link dropped');
      await finished(shell.stdout);
      return status;
    });
    return { ...shell, exited };
  };

  let spare: Shell | null = watch(first);
  return {
    closed: new Promise((resolve) => (settle = resolve)),
    async openShell() {
      if (cause !== null) throw new Error(cause);
      const shell = spare;
      spare = null;
      return shell ?? watch(await logIn());
    },
    async forward(address, port) {
      if (cause !== null) throw new Error(cause);
      const shell = keep(tunnel(address, port));
      const stream = Duplex.from({ readable: shell.stdout, writable: shell.stdin });
      return stream.on('error', () => {}).once('close', () => shell.close());
    },
    close: () => end('closed'),
  };
}

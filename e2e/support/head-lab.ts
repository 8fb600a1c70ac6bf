import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { builtCli } from './command-line';
import { startRogueLab } from './rogue-lab';
import { whenServing } from './served';

export type HeadLab = Awaited<ReturnType<typeof startHeadLab>>;

/** What a node must see to run this checkout. It sees /usr already. */
export const checkoutFolders = [
  process.cwd(),
  dirname(realpathSync('node_modules')),
  dirname(process.execPath),
].filter((path) => !path.startsWith('/usr/'));

/** A rogue lab with a head node, on which admin runs the built `serve`. admin2 is in admin's team. */
export async function startHeadLab() {
  const lab = await startRogueLab({
    name: 'head',
    share: checkoutFolders,
    users: [{ name: 'admin2', uid: 1502, groups: ['hpcadmin'] }],
    setup: 'install -d -o admin -g hpcadmin -m 2750 /var/lib/rackwarden',
  });
  const head = lab.node('head');
  const sshConfig = await lab.sshConfigOn(head, 'admin');
  return {
    ...lab,
    head,
    async serve(home: string, ...args: string[]) {
      const command = ['env', `RACKWARDEN_HOME=${home}`, ...builtCli, 'serve', '-F', sshConfig, ...args];
      const child = head.spawn(['sh', '-c', 'echo $$; exec "$@"', 'sh', ...command], { user: 'admin' });
      const { ask, output } = await whenServing(child);
      return {
        ask,
        kill: () => Promise.all([once(child, 'exit'), head.run(`kill -KILL ${parseInt(output())}`)]),
      };
    },
  };
}

import { join } from 'node:path';
import { waitFor } from '../lab';
import { type SlurmLabOptions, startSlurmLab } from '../lab/slurm';
import { builtCli } from './command-line';
import { checkoutFolders } from './head-lab';
import { sshConfigOn } from './rogue-lab';
import { whenServing } from './served';

const EXAMPLE = join(import.meta.dirname, '../../docs/examples/slurm-epilog.sh');
export const EPILOG_LOG = '/run/epilog.log';

/** The manual's lines for slurm.conf. */
export const EPILOG_CONFIG = ['EpilogSlurmctld=/opt/slurm-epilog.sh', 'CompleteWait=60'];

/**
 * Real Slurm that loses track of detached processes, with the manual's epilog. `serve` runs as admin. The lab's
 * SlurmUser is root, so the command drops to an account that only shares the data folder's group.
 */
export async function startEpilogLab(policy: string, options: SlurmLabOptions = {}, cli = builtCli) {
  const asCaller = 'setpriv --reuid=caller --regid=caller --init-groups';
  const lab = await startSlurmLab({
    leaky: true,
    config: EPILOG_CONFIG,
    ...options,
    head: {
      share: checkoutFolders,
      users: [{ name: 'caller', uid: 1502, groups: ['hpcadmin'] }],
      setup: `
        install -d -o admin -g hpcadmin -m 2750 /var/lib/rackwarden
        install ${EXAMPLE} /opt
        printf '#!/bin/sh\\nexec ${asCaller} ${cli.join(' ')} "$@"\\n' | install /dev/stdin /usr/local/bin/rackwarden
        printf '#!/bin/sh\\nexec cat >>${EPILOG_LOG}\\n' | install /dev/stdin /usr/local/bin/logger
        touch ${EPILOG_LOG}`,
    },
  });
  try {
    const { head } = lab;
    const targets = ['-i', lab.inventory, '-F', await sshConfigOn(lab, head, 'admin')];
    const serve = ['serve', ...targets, '--policy', lab.write('policy.yaml', policy), '--port', '0'];
    const command = ['env', 'RACKWARDEN_HOME=/var/lib/rackwarden', ...cli, ...serve, '--share-with-group'];
    const served = await whenServing(
      head.spawn(['sh', '-c', 'echo $$; exec "$@"', 'sh', ...command], { user: 'admin' }),
    );
    await served.ask('fleet.wait');
    return {
      ...lab,
      served,
      servicePid: Number.parseInt(served.output()),
      /** The last line of each epilog so far. */
      outcomes: async () => (await head.run(`cat ${EPILOG_LOG}`)).match(/^Job .*/gm) ?? [],
      untilOnly: (jobs: number, limitMs?: number) =>
        waitFor('the jobs to end', async () => Number(await head.run('squeue -h | wc -l')) === jobs, limitMs),
    };
  } catch (error) {
    await lab.close();
    throw error;
  }
}

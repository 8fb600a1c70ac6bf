import { afterEach, beforeEach, expect, it } from 'vitest';
import { type Lab, startLab } from '../lab';
import { describeLab } from '../lab/vitest';
import { builtCli, runToEnd } from '../support/command-line';
import { checkoutFolders } from '../support/head-lab';

// With its own account not exempt, a console that mistook its helpers for rogues would signal them.
const POLICY = 'scheduler: none\nminAge: 0s\nexempt: { self: false }\nreservations: [{ user: u2002 }]';

describeLab('reaping', () => {
  let lab: Lab;
  // A lab each: to one console, the helpers of another that is still ending are the account's own rogues.
  beforeEach(async () => {
    lab = await startLab({ share: checkoutFolders });
  });
  afterEach(() => lab.close());

  const ways = {
    '--local, from inside the node': (args: string) =>
      lab
        .node('n01')
        .run(`RACKWARDEN_HOME=/home/admin/data ${builtCli.join(' ')} ${args} --local`, { user: 'admin' }),
    OpenSSH: async (args: string) => {
      const targets = ['-w', 'n01', '-F', lab.sshConfig, '--transport', 'openssh'];
      const { stdout } = await runToEnd([...builtCli, ...args.split(' '), ...targets], {
        RACKWARDEN_HOME: `${lab.dir}/data`,
      });
      return stdout;
    },
  };

  it.each(Object.entries(ways))('over %s ends the rogue and nothing else', async (_, rackwarden) => {
    const node = lab.node('n01');
    const rogue = await node.daemon('trap "" TERM; exec sleep 7100', { user: 'u2001' });
    const reserved = await node.daemon('exec sleep 7101', { user: 'u2002' });
    const policy = lab.write('policy.yaml', POLICY);
    const { results } = JSON.parse(
      await rackwarden(`reap --all-rogues --grace 1 --yes --json --policy ${policy}`),
    );
    expect(results).toMatchObject([{ pid: rogue, outcome: 'gone' }]);
    expect([node.isAlive(rogue), node.isAlive(reserved)]).toEqual([false, true]);
  });
});

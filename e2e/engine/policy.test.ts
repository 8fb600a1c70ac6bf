import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { ProcessView } from '../../shared/process';
import { startLab, waitFor, type Lab } from '../lab';
import { describeLab } from '../lab/vitest';
import { builtCli, runToEnd } from '../support/command-line';

// No process runs for research_beta. The last user must reach getent as it is, and no shell.
const POLICY = `scheduler: none
minAge: 0s
exempt:
  users:
    - u2001 u2002
    - U2003
    - research_beta
    - "$(touch /tmp/expanded)*"
  commands: [/usr/bin/tar]
reservations:
  - { user: u2004, hosts: n1 }
`;

describeLab('a policy with mistakes, on a real node', () => {
  let lab: Lab;
  let policy: string;
  const rackwarden = (...args: string[]) =>
    runToEnd([...builtCli, ...args, '-i', lab.inventory, '-F', lab.sshConfig, '--policy', policy], {
      RACKWARDEN_HOME: join(lab.dir, 'home'),
    });

  beforeAll(async () => {
    lab = await startLab();
    policy = lab.write('policy.yaml', POLICY);
    const node = lab.node('n01');
    for (const user of ['u2001', 'u2002', 'u2003', 'u2004', 'u2005'])
      await node.daemon('exec sleep 600', { user });
    // Nobody reads the pipe, so both programs wait.
    await node.daemon('mkfifo /tmp/out; exec 3<>/tmp/out; exec tar czf /tmp/out /usr/bin', {
      user: 'research_alpha',
    });
    await waitFor('gzip', () => node.processes().some(({ args }) => args === 'gzip'));
  });
  afterAll(() => lab.close());

  it.concurrent('policy check gives the line of each, and exits with 1', async () => {
    const { code, stdout } = await rackwarden('policy', 'check', '--json');
    expect([code, JSON.parse(stdout).problems]).toMatchObject([
      1,
      [
        { file: policy, line: 6, entry: 'U2003', hosts: 'n01' },
        { line: 8, entry: '$(touch /tmp/expanded)*', hosts: '' },
        { line: 11, entry: 'n1', hosts: 'n01' },
      ],
    ]);
    expect(await lab.node('n01').run('ls /tmp')).not.toContain('expanded');
  });

  it.concurrent('scan says so too, and finds no rogue among those they were meant for', async () => {
    const { stdout, stderr } = await rackwarden('scan', '--all', '--json');
    const processes: ProcessView[] = JSON.parse(stdout).nodes[0].processes;
    const sleepers = processes
      .filter(({ args }) => args === 'sleep 600')
      .map(({ user, verdict }) => `${user} ${verdict}`);
    expect(sleepers).toEqual([
      'u2001 exempt',
      'u2002 exempt',
      'u2003 unknown',
      'u2004 unknown',
      'u2005 rogue',
    ]);
    expect(processes.find(({ name }) => name === 'tar')).toMatchObject({ verdict: 'exempt' });
    expect(processes.find(({ name }) => name === 'gzip')?.caution).toMatch(/started by the exempt tar/);
    expect(stderr).toContain(`${policy}:6: exempt.users: there is no user "U2003"; did you mean u2003?`);
  });
});

import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startSlurmLab } from '../lab/slurm';
import { describeLab } from '../lab/vitest';
import { builtCli, runToEnd } from '../support/command-line';

describeLab('the command line, on Slurm', () => {
  it("takes the scheduler's node list as its targets, and measures what it finds there", async () => {
    const lab = await startSlurmLab({ nodes: ['n01', 'n02'] });
    onTestFinished(() => lab.close());
    const pid = await lab.node('n02').daemon('exec sleep 7001', { user: 'u2001' });
    const scan = [
      'scan',
      '--head',
      'head',
      '-F',
      lab.sshConfig,
      '--policy',
      lab.write('policy', 'minAge: 0s'),
    ];
    const { code, stdout, stderr } = await runToEnd([...builtCli, ...scan, '--json'], {
      RACKWARDEN_HOME: join(lab.dir, 'home'),
    });
    expect([code, stderr]).toEqual([1, '']);
    expect(JSON.parse(stdout).nodes).toMatchObject([
      { name: 'head', state: 'live' },
      { name: 'n01', state: 'live', groups: ['batch', 'secret'], processes: [] },
      { name: 'n02', state: 'live', processes: [{ pid, verdict: 'rogue', cpuPercent: 0 }] },
    ]);
  });
});

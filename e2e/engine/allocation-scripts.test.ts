import { afterAll, beforeAll, it, onTestFinished } from 'vitest';
import { type Lab, startLab } from '../lab';
import { describeLab } from '../lab/vitest';
import { expectView } from './testing/verdicts';
import { watchLab } from './testing/watch-lab';

describeLab('a script that prints allocations', () => {
  let lab: Lab;
  beforeAll(async () => {
    lab = await startLab();
  });
  afterAll(() => lab.close());

  it.each([
    ['DUCC, asked on this machine', { kind: 'ducc' }, '/ducc/512.512.3'],
    [
      'LSF, asked on a node',
      { kind: 'command', containers: 'lsf', host: 'n01' },
      '/lsf/site/job.512.99.1700000000',
    ],
  ])('speaks for the job cgroups of %s', async (_name, settings, path) => {
    const node = lab.node('n01');
    const pid = await node.daemon('exec sleep 600', { user: 'u2001', cgroup: node.createCgroup(path) });
    const print = (text: string) => lab.write('allocations.json', text);
    const file = print('{"nodes": "n01", "jobs": [{"id": 512, "user": "u2001", "nodes": "n01"}]}');
    const scheduler = [{ ...settings, command: `cat ${file}` }];
    const watched = await watchLab(lab, {
      policy: JSON.stringify({ minAge: '0s', jobEndGrace: '0s', scheduler }),
    });
    onTestFinished(watched.close);
    await expectView(watched, 'n01', pid, { verdict: 'managed', job: '512' });

    print('{"nodes": "n01", "jobs": []}');
    await watched.fleet.schedulers.askNow();
    await expectView(watched, 'n01', pid, { verdict: 'rogue', reason: 'job-ended', job: '512' });

    print('');
    await watched.fleet.schedulers.askNow();
    await expectView(watched, 'n01', pid, { verdict: 'unknown', reason: 'scheduler-unavailable' });
  });

  it('reserves the node for both users to whom it gives one id', async () => {
    const users = ['u2002', 'u2003'];
    const pids = await Promise.all(users.map((user) => lab.node('n01').daemon('exec sleep 600', { user })));
    const jobs = users.map((user) => ({ id: 'week-5', user, nodes: 'n01' }));
    const file = lab.write('shared-id.json', JSON.stringify({ nodes: 'n01', jobs }));
    const scheduler = [{ kind: 'command', command: `cat ${file}` }];
    const watched = await watchLab(lab, { policy: JSON.stringify({ minAge: '0s', scheduler }) });
    onTestFinished(watched.close);
    for (const pid of pids) await expectView(watched, 'n01', pid, { verdict: 'reserved', job: 'week-5' });
  });
});

import { pidOf } from '../lab/marked-work';
import { needsLab } from '../lab/playwright';
import { type SlurmLab, startSlurmLab } from '../lab/slurm';
import { Desktop, expect, test } from '../support/desktop';

needsLab();
test.describe.configure({ mode: 'serial' });

let lab: SlurmLab;
let app: Desktop;
let endedJob: string;
const pids = new Map<string, [node: string, pid: number]>();
const living = () => [...pids].flatMap(([name, [node, pid]]) => (lab.node(node).isAlive(pid) ? [name] : []));

async function listBy(conditions: Record<string, string>) {
  await app.button('Reap by…').click();
  for (const [label, text] of Object.entries(conditions))
    await app.dialog.getByLabel(label, { exact: true }).fill(text);
  await app.press('Enter');
}

test.beforeAll(async () => {
  lab = await startSlurmLab({ leaky: true });
  endedJob = await lab.submit('u2001', 'setsid -f sleep 9100; sleep 600', '-w n01');
  pids.set('leftover', ['n01', await pidOf(lab.node('n01'), 'sleep 9100')]);
  await lab.cancelAll();
  for (const [node, name] of [
    ['n01', 'twin'],
    ['n02', 'twin'],
    ['n01', 'first'],
    ['n02', 'second'],
    ['n02', 'stuck'],
  ]) {
    const cgroup = lab.node(node!).createCgroup(`/user.slice/user-2002.slice/${name}`);
    pids.set(`${name}@${node}`, [
      node!,
      await lab.node(node!).daemon(`exec -a ${name} sleep 9101`, { user: 'u2002', cgroup }),
    ]);
  }
  app = await Desktop.launch();
  const policy = lab.write('policy.yaml', 'minAge: 1s\njobEndGrace: 0s');
  await app.firstRun.openHeadNode('head', { policy, sshConfig: lab.sshConfigFor('root') });
  await app.goTo('Rogues');
  await expect(app.statusBar).toContainText('6 rogue processes on 2 of 3 nodes');
});

test.afterEach(() => expect(app.errors).toEqual([]));

test.afterAll(async () => {
  await app?.close();
  await lab.close();
});

test('reaps by job, and by nodes and search together', async () => {
  await listBy({ Job: endedJob });
  await app.reaping.confirm('Reap 1 process');
  await app.reaping.dismissOutcome();
  await listBy({ Nodes: 'n[02]', Search: 'twin' });
  await app.reaping.confirm('Reap 1 process');
  await app.reaping.dismissOutcome();
  expect(living()).toEqual(['twin@n01', 'first@n01', 'second@n02', 'stuck@n02']);
});

test('reaps the marked rows', async () => {
  for (const name of ['first', 'second']) await app.inbox.row(name).getByRole('checkbox').check();
  await app.button('Reap marked…').click();
  await app.reaping.confirm('Reap 2 processes');
  await app.reaping.dismissOutcome();
  expect(living()).toEqual(['twin@n01', 'stuck@n02']);
});

test('offers to drain a node on which a process survives KILL', async () => {
  const cgroup = lab.node('n02').createCgroup('/user.slice/user-2002.slice/stuck');
  cgroup.write('freezer.state', 'FROZEN');
  try {
    await listBy({ Search: 'stuck' });
    await app.reaping.chooseAction('Kill at once');
    await app.reaping.confirm('Kill 1 process');
    await app.button('Drain…').click();
    await app.expectAccessible();
    await app.button('Drain 1 node').click();
    await expect
      .poll(() => lab.head.run('sinfo -h -p batch -n n02 -o "%T %E"'))
      .toBe('drained A process survived KILL\n');
  } finally {
    cgroup.write('freezer.state', 'THAWED');
  }
});

test('keeps a node that may be a login node out of bulk reaps until it is told', async () => {
  await lab.node('n01').daemon('cp /bin/sleep /run/slurmctld; exec /run/slurmctld 9102');
  await app.openNode('n01');
  await expect(app.main).toContainText('Is this a login node?');
  await app.goTo('Rogues');
  await listBy({ Nodes: 'n01' });
  await expect(app.reaping.leftAlone.rows).toHaveText([/twin.*login node/]);
  await app.press('Escape');

  await app.openNode('n01');
  await app.button('Say which it is…').click();
  await expect(app.table('Verdict changes').rows).toHaveText([/twin.*rogue.*exempt/]);
  await app.button('Write to the policy').click();
  await expect(app.node.verdictOf('twin')).toHaveText('exempt');
  await expect(app.main).not.toContainText('Is this a login node?');
});

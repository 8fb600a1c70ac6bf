import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { startLab } from '../lab';
import { needsLab } from '../lab/playwright';
import { Desktop, expect, test } from '../support/desktop';

needsLab();

const POLICY = 'scheduler: none\nminAge: 0s\nexempt:\n  commands: [/opt/backup]\n';

test("a site file's cluster opens by its name, and its console shows what is protected", async () => {
  const lab = await startLab();
  const n01 = lab.node('n01');
  const plant = (user: string, name: string) => n01.daemon(`exec -a ${name} sleep 9000`, { user });
  const pids = [
    await plant('u2001', 'thesis'),
    await plant('u2002', 'miner'),
    await plant('u2003', 'dozing'),
  ];
  await n01.daemon(`exec -a /opt/backup bash -c '(exec -a packer sleep 9000); :'`, { user: 'u2004' });
  const home = join(lab.dir, 'home');
  mkdirSync(home);
  lab.write('policy.yaml', POLICY);
  lab.write(
    'home/site.yaml',
    `default: alpha\nclusters:\n  alpha: { hosts: n01, sshConfig: ${lab.sshConfig}, policy: ../policy.yaml }`,
  );
  const app = await Desktop.launch([], { home });
  try {
    await app.firstRun.choose('alpha (default)');
    await app.goTo('Rogues');
    await expect(app.inbox.row('packer')).toContainText('Caution');
    await app.inbox.select(app.inbox.row('packer'));
    await expect(app.details).toContainText('Kept out of bulk and automatic reaping');
    await app.reaping.buttonIn(app.inbox.row('packer')).click();
    await expect(app.dialog).toContainText('It was started by the exempt backup');
    await app.button('Cancel').click();

    await app.inbox.select(app.inbox.row('dozing'));
    await app.press('p');
    await app.reaping.confirm('Pause 1 process');
    await app.reaping.dismissOutcome();
    lab.write('policy.yaml', `${POLICY}  users: [u2003]\n`);
    await expect(app.main).toContainText('Still paused, though no longer rogue: 1 process of u2003');

    await app.button('Reap by…').click();
    await app.button('List what would go').click();
    await expect(app.reaping.leftAlone.row('packer')).toBeVisible();
    await app.reaping.chooseAction('Warn, then reap');
    await app.reaping.confirm('Warn the owners of 2 processes');
    await app.reaping.dismissOutcome();
    await expect(app.inbox.row('miner')).toContainText('Warned');

    await app.goTo('Enforcement');
    await app.table('Warnings').row('thesis').getByRole('button', { name: 'Spare this' }).click();
    await app.lookAway();
    await expect(app.table('Spared').row('thesis')).toContainText('It ends');
    await expect(app.table('Warnings').rows).toHaveText([/miner/]);
    await app.expectAccessible();
    await app.table('Paused').row('dozing').getByRole('button', { name: 'Resume…' }).click();
    await app.reaping.confirm('Resume 1 process');
    await app.reaping.dismissOutcome();
    expect(pids.map((pid) => n01.process(pid)?.state)).toEqual(['S', 'S', 'S']);
    expect(app.errors).toEqual([]);
  } finally {
    await app.close();
    await lab.close();
  }
});

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { identifyCluster } from '../../main/config/site/cluster-identity';
import { ClusterStore } from '../../main/config/site/cluster-store';
import { type Lab, startLab } from '../lab';
import { needsLab } from '../lab/playwright';
import { expect, test } from '../support/desktop';

test('a read-only console watches this machine, and its engine refuses actions', async ({ launch }) => {
  const app = await launch(['--read-only']);
  // The lab's Slurm is installed here too, and with no slurm.conf its tools would ask DNS for a controller.
  const policy = new ClusterStore(app.home).defaultPolicyFile(
    identifyCluster({ targets: { kind: 'local' } }).id,
  );
  mkdirSync(dirname(policy), { recursive: true });
  writeFileSync(policy, 'scheduler: none');
  await expect(app.firstRun.heading).toBeVisible();
  await app.expectAccessible();
  await app.firstRun.choose('Watch this machine');
  await expect(app.statusBar).toContainText('Read-only');
  await expect(app.page).toHaveTitle(`${hostname()} – Rackwarden`);

  const found = await app.search(`pid:${process.pid}`);
  await found.select(found.row('node'));
  await expect(app.details.getByRole('button', { name: 'Act' })).toBeDisabled();
  // An action that signals nothing, even if it were let through.
  const reply = await app.call('rogues.snooze', { user: 'u2001', command: 'sleep', seconds: 1 });
  expect(reply).toMatchObject({ ok: false, code: 'read-only' });
});

test.describe('with lab nodes', () => {
  needsLab();
  let lab: Lab;
  test.beforeAll(async () => {
    lab = await startLab({
      nodes: 2,
      users: [{ name: 'operator', uid: 1502, password: 'correct horse' }],
      sshdConfig: ['PasswordAuthentication yes', 'PubkeyAuthentication no'],
    });
  });
  test.afterAll(() => lab.close());

  test('typed hosts lead through host keys, a password and the choice of scheduler to a saved cluster', async ({
    launch,
  }) => {
    await lab.node('n01').daemon('exec sleep 9000', { user: 'u2001' });
    await lab.node('n02').daemon('exec sleep 9000', { user: 'u2002' });
    lab.write('known_hosts', '');
    const policy = lab.write('policy.yaml', 'minAge: 1s\nminUid: many');
    const app = await launch();

    await test.step('a bad policy gets its file and line, and the form keeps what was typed', async () => {
      await app.firstRun.openHosts('n[01-02]', {
        policy,
        sshConfig: lab.sshConfigFor('operator'),
        name: 'Bench',
      });
      await expect(app.firstRun.failure).toContainText(`${policy}:2`);
      lab.write(
        'policy.yaml',
        'minAge: 1s\nenforcement: { mode: enforce, rules: [{ action: notify }], breaker: { users: 1 } }',
      );
      await app.button('Connect').click();
    });

    await expect(app.prompts.keyTable.rows).toHaveText([/SHA256:/, /SHA256:/]);
    await app.expectAccessible();
    await app.prompts.trustKeys(2);
    await expect(app.prompts.secret.locator('input')).toHaveAttribute('type', 'password');
    await app.prompts.answer('wrong horse');
    await expect(app.prompts.secret).toContainText('That was refused');
    await app.prompts.answer('correct horse');
    await app.goTo('Nodes');
    await expect(app.nodes.row('live', 'View-only')).toHaveCount(2);

    await test.step('with no scheduler found, nothing is rogue and nothing is all clear', async () => {
      await app.goTo('Rogues');
      await expect(app.main).toContainText('not everything can be seen');
      await app.button('Choose a scheduler…').click();
      await expect(app.table('Verdict changes').rows).toHaveText([/unknown.*rogue/, /unknown.*rogue/]);
      await app.button('Write to the policy').click();
      await expect(app.inbox.rows).toHaveCount(2);
      expect(readFileSync(policy, 'utf8')).toContain('scheduler: none');
    });

    await test.step('two users turning rogue at once trip the breaker, which is reset by hand', async () => {
      await app.button('Review').click();
      await app.button('Reset the breaker').click();
      await expect(app.main).toContainText('Not tripped');
    });

    await test.step('the cluster is saved, and the switcher comes back to it', async () => {
      await app.switchCluster('Close this cluster');
      await expect(app.page.getByRole('region', { name: 'Saved clusters' })).toContainText('Benchn[01-02]');
      await app.firstRun.choose('Try the demo');
      await expect(app.statusBar).toContainText('Simulated');
      await app.switchCluster('Switch to Bench');
      await app.prompts.answer('correct horse');
      await expect(app.statusBar).toContainText('2 rogue processes on 2 of 2 nodes');
      await expect(app.statusBar).not.toContainText('Simulated');
    });
  });
});

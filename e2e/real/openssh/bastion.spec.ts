import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { codeAsker } from '../../engine/testing/code-asker';
import { type Lab, startLab } from '../../lab';
import { needsLab } from '../../lab/playwright';
import { expect, test } from '../../support/desktop';

needsLab();

const NODES = ['n01', 'n02', 'n03'];

let lab: Lab;
test.beforeAll(async () => {
  lab = await startLab({ nodes: [...NODES.map((name) => ({ name })), { name: 'gate', ...codeAsker }] });
});
test.afterAll(() => lab.close());

test('from the first screen, through an Ansible inventory, a code and unknown keys, to live nodes', async ({
  launch,
}) => {
  const gate = lab.node('gate');
  const inventory = lab.write(
    'hosts.ini',
    [
      '[compute]\nn[01:03]',
      '[ports]',
      ...NODES.map((name) => `${name} ansible_port=${lab.node(name).port}`),
      `[compute:vars]\nansible_user=admin\nansible_ssh_private_key_file=${lab.identityFile}`,
    ].join('\n'),
  );
  const knownHosts = lab.write('gate_only', `[127.0.0.1]:${gate.port} ${gate.hostKeys[0]}`);
  // Only the bastion can resolve the nodes' names.
  const sshConfig = lab.write(
    'through_gate',
    [
      `Host gate\nHostName 127.0.0.1\nPort ${gate.port}\nUser admin\nIdentityFile ${lab.identityFile}`,
      'Host n*\nProxyJump gate',
      `Host *\nIdentitiesOnly yes\nUserKnownHostsFile ${knownHosts}`,
    ].join('\n'),
  );

  const app = await launch();
  await app.firstRun.openInventory(inventory, {
    sshConfig,
    policy: lab.write('policy.yaml', 'scheduler: none'),
  });

  await test.step('the bastion asks for its code', async () => {
    await expect(app.prompts.secret).toContainText('Log in as admin on gate');
    await expect(app.prompts.secret.getByLabel('One-time password')).toHaveAttribute('type', 'password');
    await app.prompts.answer(codeAsker.codes[0]!);
  });

  await test.step("the nodes' keys come in one batch, with the fingerprints that ssh-keygen gives", async () => {
    await expect(app.prompts.keyTable.rows).toHaveCount(3);
    for (const name of NODES) {
      const input = lab.node(name).hostKeys[0];
      const fingerprint = execFileSync('ssh-keygen', ['-lf', '-'], { input, encoding: 'utf8' }).split(
        ' ',
      )[1]!;
      // A fingerprint is random, and may hold another node's name.
      await expect(app.prompts.keyTable.row(fingerprint)).toContainText(name);
    }
    await app.prompts.trustKeys(3);
  });

  await app.goTo('Nodes');
  await expect(app.nodes.row('live')).toHaveCount(3);
  await app.goTo('Doctor');
  await expect(app.table('Checks').row('logged in')).toContainText('n[01-03]');

  expect(gate.log().match(/^Accepted .*/gm)).toHaveLength(1);
  for (const { name, port, hostKeys } of NODES.map((node) => lab.node(node)))
    expect(readFileSync(knownHosts, 'utf8')).toContain(`[${name}]:${port} ${hostKeys[0]}\n`);
});

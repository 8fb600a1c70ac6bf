import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { PATIENTLY } from './console';
import { VM_HOST, type VirtualMachine } from './machine';

const checkout = join(import.meta.dirname, '../../..');
const HOOK_FILE = '/var/lib/rackwarden/reaped.jsonl';
const POLICY = {
  scheduler: 'none',
  minAge: '0s',
  enforcement: {
    mode: 'enforce',
    rules: [{ name: 'all', users: 'u2001', action: 'reap' }],
    hooks: [{ command: `cat >> ${HOOK_FILE}`, events: 'reaped' }],
  },
};

/** The guest reaches no registry, so it gets what `npm install --global` would leave: the build, and what that loads. */
async function installCommandLine(vm: VirtualMachine): Promise<void> {
  const ssh2 = ['ssh2', 'asn1', 'safer-buffer', 'bcrypt-pbkdf', 'tweetnacl'];
  const libsql = ['libsql', '@libsql/linux-x64-gnu', '@neon-rs/load', 'detect-libc'];
  const files = [
    'package.json',
    'dist/cli',
    'docs/examples',
    ...[...ssh2, ...libsql].map((name) => `node_modules/${name}`),
  ];
  const input = execFileSync('tar', ['-c', '--exclude=*/ssh2/test', ...files], {
    cwd: checkout,
    maxBuffer: Infinity,
  });
  await vm.run(
    `set -e; folder=/opt/conda/lib/node_modules/rackwarden
    mkdir -p $folder; tar -xC $folder --no-same-owner; chmod -R a+rX $folder; chmod +x $folder/dist/cli/rackwarden.js
    ln -sf $folder/dist/cli/rackwarden.js /usr/local/bin/rackwarden; ln -sf /opt/conda/bin/npm /usr/local/bin/`,
    { input },
  );
}

/** The page's blocks of commands, each with the aliases that those before it have made. */
function manualSteps(): string[] {
  const page = readFileSync(join(checkout, 'docs/systemd.md'), 'utf8');
  return [...page.matchAll(/^```sh\n(.*?)^```/gms)].map(({ 1: block, index }) => {
    const aliases = page.slice(0, index).match(/^alias .*/gm) ?? [];
    return ['set -eo pipefail; shopt -s expand_aliases', ...aliases, block].join('\n');
  });
}

export function serviceSuite(vm: () => VirtualMachine): void {
  describe("the example unit, installed by the manual's commands", () => {
    // The guest is both the service's machine and its one node.
    const user = 'installer';
    const steps = manualSteps();
    const unit = async (...properties: string[]) =>
      (await vm().run(`systemctl show rackwarden --property ${properties.join(',')}`)).trim().split('\n');
    /** Of the unit's latest start. */
    async function events(): Promise<object[]> {
      const run = '_SYSTEMD_INVOCATION_ID=$(systemctl show rackwarden --value --property InvocationID)';
      const lines = (await vm().run(`journalctl --quiet --output cat ${run}`)).match(/^\{.*/gm) ?? [];
      return lines.map((line) => JSON.parse(line));
    }
    const expectEvent = (event: object) =>
      expect.poll(events, PATIENTLY).toContainEqual(expect.objectContaining(event));

    beforeAll(async () => {
      await installCommandLine(vm());
      await vm().run(
        `useradd --create-home --shell /bin/bash --password '*' ${user}; chmod 700 /home/${user}`,
      );
      await vm().writeFile(`/etc/sudoers.d/${user}`, `${user} ALL=(ALL) NOPASSWD: ALL\n`);
      await vm().writeFile('hosts', `${VM_HOST}\n`, { user });
      await vm().writeFile('policy.yaml', stringify(POLICY), { user });
      for (const step of steps.slice(0, -2)) await vm().run(step, { user });
      // On a busy machine the guest's login can outlast doctor's time limit.
      const start = () => vm().run(steps.at(-2)!, { user, agreeTo: 'Trust 1 host key?' });
      await start().catch(start).catch(start);
    });
    afterAll(async () => {
      await vm().tryRun('systemctl stop rackwarden');
      for (const account of [user, 'rackwarden', 'u2001']) await vm().clearUser(account);
      await vm().run(`userdel --remove ${user}; userdel --remove rackwarden; rm -r /etc/rackwarden`);
    });

    it("reaps a rogue and runs its hook, as the manual's commands then show", async () => {
      expect(await unit('UnitFileState', 'User')).toEqual(
        expect.arrayContaining(['UnitFileState=enabled', 'User=rackwarden']),
      );
      await expectEvent({ event: 'node', host: VM_HOST, state: 'live' });
      const rogue = await vm().daemon('exec setpriv --reuid u2001 sleep 3001');
      await expect.poll(() => vm().isAlive(rogue), PATIENTLY).toBe(false);
      await expect
        .poll(async () => (await vm().tryRun(`cat ${HOOK_FILE}`)).stdout, PATIENTLY)
        .toContain('"args":"sleep 3001"');

      const shown = await vm().run(steps.at(-1)!, { user });
      expect(shown).toMatch(/^Automatic action: enforce\nService: hosts /);
      expect(shown).toMatch(/policy:all +TERM +intent .* sleep 3001$/m);
      expect(shown).toContain('"event":"started"');
      expect(await events()).not.toContainEqual(expect.objectContaining({ event: 'problem' }));
    });

    it('reads its policy on a reload, is back after a crash, and stops cleanly', async () => {
      await vm().run('systemctl reload rackwarden');
      await expectEvent({ event: 'policy' });

      await vm().run('systemctl kill --kill-who main --signal KILL rackwarden');
      await expect
        .poll(() => unit('NRestarts', 'SubState'), PATIENTLY)
        .toEqual(['NRestarts=1', 'SubState=running']);
      await expectEvent({ event: 'node', state: 'live' });

      await vm().run('systemctl stop rackwarden');
      expect(await unit('Result', 'ExecMainStatus')).toEqual(['Result=success', 'ExecMainStatus=0']);
      await expect
        .poll(async () => (await vm().tryRun('ps -o args= -U rackwarden')).stdout, PATIENTLY)
        .not.toMatch(/awk|sshd/);
    });

    it('with a broken policy says why, and is not started again and again', async () => {
      await vm().run('echo "exempt: [" >>/etc/rackwarden/policy.yaml; systemctl start rackwarden');
      await expect
        .poll(() => unit('ExecMainStatus', 'ActiveState'), PATIENTLY)
        .toEqual(['ExecMainStatus=2', 'ActiveState=failed']);
      await expect
        .poll(() => vm().run('journalctl --identifier rackwarden --unit rackwarden --lines 10'), PATIENTLY)
        .toMatch(/\/etc\/rackwarden\/policy\.yaml:\d+/);
    });
  });
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import type { ServiceEvent } from '../../../main/act/enforce/events';
import { reservePort, startLab, waitFor, type Lab } from '../../lab';
import { describeLab } from '../../lab/vitest';
import { builtCli, runToEnd } from '../../support/command-line';
import { clearUsers, startOperator } from '../../engine/testing/operator';
import { startWitness } from '../../engine/testing/witness';

const POLICY = 'scheduler: none\nminAge: 0s\n';
const ENFORCING = `${POLICY}enforcement: { mode: enforce, grace: 10m, rules: [{ action: reap }] }`;

describeLab('the service commands', () => {
  let lab: Lab;
  beforeAll(async () => void (lab = await startLab()));
  afterEach(() => clearUsers(lab.node('n01')));
  afterAll(() => lab.close());

  const env = () => ({ RACKWARDEN_HOME: join(lab.dir, 'home') });
  const targets = (policy: string) => [
    '-i',
    lab.inventory,
    '-F',
    lab.sshConfig,
    '--policy',
    lab.write('policy.yaml', policy),
  ];
  const run = (...args: string[]) => runToEnd([...builtCli, ...args], env());

  function watch(...args: string[]) {
    const [node, cli] = builtCli as [string, string];
    const child = spawn(node, [cli, 'watch', '--json', '--interval', '0.2', ...args], {
      env: { ...process.env, ...env() },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const events: ServiceEvent[] = [];
    createInterface({ input: child.stdout }).on('line', (line) => events.push(JSON.parse(line)));
    const next = (name: string) => waitFor(name, () => events.find(({ event }) => event === name));
    return { child, events, next };
  }

  test('watch follows its policy, keeps the last good one, and stops in mid-reap with a record', async () => {
    const witness = await startWitness(lab.node('n01'), 'u2001');
    const bystander = watch(...targets(ENFORCING), '--read-only');
    await bystander.next('rogue');
    const { child, events, next } = watch(...targets(POLICY));
    expect(await next('rogue')).toMatchObject({
      schema: 1,
      process: { pid: witness.pid, reason: 'no-allocation' },
    });
    lab.write('policy.yaml', 'enforcement: { mood: enforce }');
    expect((await next('problem')).message).toMatch(/last good policy.*policy\.yaml:1/s);
    expect(witness.heard()).toEqual([]);

    lab.write('policy.yaml', ENFORCING);
    child.kill('SIGHUP');
    await waitFor('CONT', () => witness.heard().includes('CONT'));
    child.kill('SIGTERM');
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(events.slice(-2)).toMatchObject([
      { event: 'stopped' },
      { event: 'reaped', results: [{ outcome: 'unconfirmed', detail: 'Rackwarden was closed' }] },
    ]);
    expect(bystander.events.map(({ event }) => event)).not.toContain('reaped');
    expect(witness.heard().filter((name) => name === 'TERM')).toHaveLength(1);
  });

  test('commands that forget the policy, or spell the node otherwise, keep to the running service', async () => {
    const n01 = lab.node('n01');
    const [exempt, warned] = [
      await startWitness(n01, 'u2001'),
      await n01.daemon('exec sleep 1000', { user: 'u2002' }),
    ];
    const forgetful = ['-i', join(lab.dir, 'link'), '-F', lab.sshConfigFor('root')];
    symlinkSync(lab.inventory, forgetful[1]!);
    onTestFinished(() => rmSync(env().RACKWARDEN_HOME, { recursive: true }));
    const { child, events, next } = watch(
      ...targets(`${POLICY}exempt: { users: u2001 }\nenforcement: { rules: [{ action: notify }] }`),
    );
    await next('notice');

    const other = ['--policy', lab.write('other.yaml', POLICY)];
    const own = await n01.daemon('exec sleep 1000', { user: 'admin' });
    onTestFinished(() => n01.run(`kill ${own}`).then(() => {}));
    const [spared, ofLogin, status, named, handed] = await Promise.all([
      run('reap', ...forgetful, '--user', 'u2001', '--yes'),
      run('reap', ...forgetful, '--user', 'admin', '--yes'),
      run('enforcement', ...forgetful),
      run('reap', ...forgetful, ...other, '--user', 'u2001', '--dry-run'),
      run('reap', ...forgetful, '--user', 'u2002', '--warn', '2s', '--no-wait', '--yes'),
    ]);
    expect(spared).toMatchObject({
      stdout: 'No rogue matches\n',
      stderr: expect.stringContaining('policy of the running service'),
    });
    expect(ofLogin.stdout).toContain('admin is the account that the service logs in with');
    expect(status.stdout).toMatch(new RegExp(`^Automatic action: shadow\nService: .*PID ${child.pid}`));
    expect(named.stderr).toMatch(
      new RegExp(`standing policy would not:\n +n01 ${exempt.pid} of u2001 .*exempts the user u2001`),
    );
    expect(handed).toMatchObject({ code: 0, stdout: expect.stringContaining('1 warned') });
    await waitFor('the service to act', () => events.some(({ event }) => event === 'reaped'));
    expect([exempt.heard(), n01.isAlive(warned)]).toEqual([[], false]);

    child.kill('SIGKILL');
    await once(child, 'close');
    await n01.daemon('exec sleep 1000', { user: 'u2002' });
    expect(
      await run('reap', ...forgetful, '--user', 'u2002', '--warn', '2s', '--no-wait', '--yes'),
    ).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no running service sees to deadlines on n01'),
    });
  });

  test('an exemption that was saved a moment ago stops a reap', async () => {
    const witness = await startWitness(lab.node('n01'), 'u2001');
    const operator = await startOperator(lab);
    const id = await operator.awaitVerdict(lab.node('n01'), witness.pid);
    writeFileSync(join(operator.home, 'policy.yaml'), `${POLICY}exempt: { users: u2001 }`);
    expect((await operator.reap([id])).results).toMatchObject([{ outcome: 'spared' }]);
  });

  test('check gives each of the four statuses', async () => {
    const check = async (...args: string[]) => {
      const { code, stdout } = await run('check', ...args);
      return `${code} ${stdout}`;
    };
    const given = targets(POLICY);
    expect(await check(...given)).toMatch(
      /^0 RACKWARDEN OK - no rogues on 1 of 1 node; admin is exempt \| rogues=0;0;;0 /,
    );
    await startWitness(lab.node('n01'), 'u2001');
    const closedPort = await reservePort();
    const results = await Promise.all([
      check(...given),
      check(...given, '-c', '0'),
      check('-w', `127.0.0.1:${closedPort}`, '-F', lab.sshConfig),
      check(...given, '-c', 'many'),
      check('-i', join(lab.dir, 'absent')),
    ]);
    expect(results).toEqual([
      expect.stringMatching(
        /^1 RACKWARDEN WARNING - 1 rogue process on 1 of 1 node \|.*\nn01: 1 rogue process of u2001\n$/,
      ),
      expect.stringMatching(/^2 RACKWARDEN CRITICAL /),
      expect.stringMatching(/^3 RACKWARDEN UNKNOWN - 1 node not read \| rogues=U;/),
      expect.stringMatching(/^3 RACKWARDEN UNKNOWN - .*Give a range/),
      expect.stringMatching(/^3 RACKWARDEN UNKNOWN - .*absent/),
    ]);
  });

  test('enforcement keeps the maintenance list, but not in read-only mode', async () => {
    const given = [...targets(POLICY), '--on', 'n01'];
    expect(await run('enforcement', 'start-maintenance', ...given, '--reason', 'new disks')).toMatchObject({
      code: 0,
      stdout: 'Automatic action: off\nMaintenance: n01: new disks\n',
    });
    expect(await run('enforcement', 'end-maintenance', ...given, '--read-only')).toMatchObject({ code: 2 });
    expect(await run('enforcement', 'end-maintenance', ...given)).toMatchObject({
      code: 0,
      stdout: 'Automatic action: off\n',
    });
  });
});

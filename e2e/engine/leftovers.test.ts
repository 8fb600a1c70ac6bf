import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parseScan, scanScript } from '../../main/report/leftovers/scan';
import type { Leftover } from '../../shared/contract/leftovers';
import type { ReapReport } from '../../shared/contract/reap';
import { type Lab, type LabNode, startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { builtCli, runToEnd } from '../support/command-line';
import { clearUsers } from './testing/operator';

const MIB = 2 ** 20;
const POLICY = 'scheduler: none\nminAge: 3s\nreservations: [{ user: u2002 }]\n';
const AWKWARD_NAMES = String.raw`'a b' "it's" '-rf' '$(touch pwned)' '*' $'x\nitem tmp 2001 9 9 1 0 forged' $'\xff\e[2J' 'é!' 'back\slash' .hidden`;

describeLab('what is left behind', () => {
  let lab: Lab;
  let node: LabNode;
  beforeAll(async () => {
    lab = await startLab();
    node = lab.node('n01');
  });
  afterEach(async () => {
    await clearUsers(node);
    await node.run('find /tmp /dev/shm -xdev -uid +2000 -delete; ipcrm --all=shm');
  });
  afterAll(() => lab.close());

  async function rackwarden<Reply>(login: string, ...args: string[]) {
    const targets = [
      '-i',
      lab.inventory,
      '-F',
      lab.sshConfigFor(login),
      '--policy',
      lab.write('policy.yaml', POLICY),
    ];
    const { code, stdout, stderr } = await runToEnd([...builtCli, ...args, ...targets, '--json'], {
      RACKWARDEN_HOME: join(lab.dir, 'home'),
    });
    return { code, stderr, ...(JSON.parse(stdout) as Reply) };
  }
  const leftovers = (login: string) =>
    rackwarden<{ leftovers: Leftover[]; gaps: string[] }>(login, 'leftovers');
  const fill = (path: string, mebibytes: number) => `head -c ${mebibytes}M /dev/zero >${path}`;
  const scan = async (limits = {}) => parseScan(await node.run(scanScript(true, limits), { user: 'admin' }));

  test('they are listed by owner and size, and the command removes just those, whatever their names', async () => {
    await node.run(
      `mkdir /tmp/work /dev/shm/odd; ${fill('/tmp/work/a', 2)}; ln /tmp/work/a /tmp/work/b; ${fill('/dev/shm/big', 3)}
      cd /tmp; for name in ${AWKWARD_NAMES}; do echo >"./$name"; done
      ln -s /etc /tmp/link; chmod 777 /dev/shm/odd; ipcmk -M ${MIB}; echo >/dev/shm/shared`,
      { user: 'u2001' },
    );
    await node.run(`${fill('/dev/shm/reserved', 1)}; echo >/dev/shm/odd/theirs`, { user: 'u2002' });
    await node.run(`mkdir -m 700 /tmp/closed; ${fill('/tmp/closed/a', 1)}`, { user: 'u2003' });
    await node.daemon('exec sleep 1000', { user: 'u2003' });
    await node.daemon('exec sleep 1000 3</dev/shm/shared', { user: 'u2002' });
    const before = readdirSync(node.path('/tmp'));

    const { code, gaps, leftovers: rows } = await leftovers('admin');
    expect({ code, gaps }).toEqual({ code: 0, gaps: [] });
    expect(rows).toMatchObject([
      {
        user: 'u2001',
        shmBytes: 3 * MIB + 4096,
        tmpBytes: 2 * MIB + 10 * 4096,
        segmentBytes: MIB,
        unmeasured: [],
        itemCount: 16,
      },
      { user: 'u2003', unmeasured: ['tmp'], command: null, withheld: 'u2003 still has processes on n01' },
    ]);
    expect(readdirSync(node.path('/tmp'))).toEqual(before);
    const [asRoot, closed] = (await leftovers('root')).leftovers;
    expect(asRoot!.items.filter(({ inUse }) => inUse)).toMatchObject([{ name: '/dev/shm/shared' }]);
    expect(asRoot!.command).not.toContain('/dev/shm/shared');
    expect(closed).toMatchObject({ tmpBytes: MIB, unmeasured: [] });

    const command = rows[0]!.command!;
    expect(command).toMatch(/^[ -~]+$/);
    expect((await node.tryRun(command.replace("' n01 ", "' n02 "))).stdout).toBe('Run this on n02\n');
    const returned = await node.daemon('exec sleep 1000', { user: 'u2001' });
    expect((await node.tryRun(command)).stdout).toContain('The owner is at work');
    expect(readdirSync(node.path('/tmp'))).toEqual(before);
    // Since the listing, another user has come to map one of the files.
    await node.run('cp /bin/sleep /dev/shm/big; chmod 755 /dev/shm/big');
    const mapper = await node.daemon('exec /dev/shm/big 1000', { user: 'u2002' });
    await waitFor('its exec', () => node.process(mapper)?.name === 'big');
    await node.run(`kill -KILL ${returned}`);
    await waitFor('its end', () => !node.process(returned));

    expect((await node.tryRun(`cd /tmp; ${command}`)).stdout).toBe(
      'In use:\n/dev/shm/big\nIn use:\n/dev/shm/shared\n',
    );
    const kept = await node.run('find /tmp /dev/shm -xdev -uid +2000 | sort; tail -n +2 /proc/sysvipc/shm');
    expect(kept.trimEnd().split('\n')).toEqual([
      '/dev/shm/big',
      '/dev/shm/odd',
      '/dev/shm/odd/theirs',
      '/dev/shm/reserved',
      '/dev/shm/shared',
      '/tmp/closed',
      '/tmp/closed/a',
    ]);
    expect([existsSync(node.path('/tmp/pwned')), existsSync(node.path('/etc/passwd'))]).toEqual([
      false,
      true,
    ]);
  });

  test('a reading stops at its limit, enters no mount, and says so', async () => {
    await node.run('mkdir /tmp/many; cd /tmp/many; for n in {1..50}; do echo >$n; done', { user: 'u2001' });
    await node.run(
      'mkdir -p "/dev/shm/a 1" /dev/shm/holder/in; mount -t tmpfs none "/dev/shm/a 1"; mount -t tmpfs none /dev/shm/holder/in',
    );
    onTestFinished(async () => {
      await node.run('umount /dev/shm/a* /dev/shm/holder/in; rm -r /dev/shm/*');
    });
    const { items, gaps, groups } = await scan({ most_files: 20 });
    expect(items.filter(({ kind }) => kind === 'shm')).toEqual([]);
    expect(items.filter(({ uid }) => uid === 2001)).toMatchObject([{ name: '/tmp/many', measured: false }]);
    expect(gaps).toEqual([
      'folders of /dev/shm that hold a mount are not read',
      '/tmp has more files than are read at one time',
    ]);
    expect(groups.get(2001)).toContain('2001');

    await node.run('mount -t mqueue none /dev/shm');
    const elsewhere = await scan().finally(() => node.run('umount /dev/shm'));
    expect(elsewhere.gaps).toEqual(['/dev/shm is not on a local file system (mqueue), and is not read']);
  });

  test('a reap counts the orphans that it cannot tie to the rogue, and sends them nothing', async () => {
    const loop = await node.daemon('while :; do setsid -f sleep 77; sleep 0.1; done', { user: 'u2001' });
    const orphans = () => node.processes().filter(({ args, state }) => args === 'sleep 77' && state !== 'Z');
    await waitFor('orphans older than minAge', () => orphans().length > 35);

    const report = await rackwarden<ReapReport>('admin', 'reap', '--user', 'u2001', '--yes');
    const left = orphans().map(({ pid }) => pid);
    const spared = report.results.filter(({ outcome }) => outcome === 'spared').map(({ pid }) => pid);
    expect(node.isAlive(loop)).toBe(false);
    expect(left.length).toBeGreaterThan(0);
    expect(spared.toSorted((a, b) => a - b)).toEqual(left.toSorted((a, b) => a - b));
    expect(report).toMatchObject({ code: 1, remaining: left.length });
    expect(report.stderr).toContain(`${left.length} recent orphan`);
  });
});

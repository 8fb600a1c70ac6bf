import { realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { dirname, resolve } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { attach, type AttachOptions } from '../../main/attach/attach';
import { reservePort, waitFor, type LabNode } from '../lab';
import { describeLab } from '../lab/vitest';
import { startRogueLab, type RogueLab } from '../support/rogue-lab';
import { whenServing } from '../support/served';

describeLab('attaching to the built `serve` on a head node', () => {
  let lab: RogueLab;
  let head: LabNode;
  let headConfig: string;

  beforeAll(async () => {
    lab = await startRogueLab({
      name: 'head',
      share: [process.cwd(), dirname(realpathSync('node_modules')), dirname(process.execPath)].filter(
        (path) => !path.startsWith('/usr/'),
      ),
      users: [{ name: 'admin2', uid: 1502, groups: ['hpcadmin'] }],
      setup: 'install -d -o admin -g hpcadmin -m 2750 /var/lib/rackwarden',
    });
    head = lab.node('head');
    headConfig = await lab.sshConfigOn(head, 'admin');
  });
  afterAll(() => lab.close());

  async function serve(home: string, ...args: string[]) {
    const command = [process.execPath, resolve('dist/cli/rackwarden.js'), 'serve', '-F', headConfig];
    const child = head.spawn(
      ['sh', '-c', 'echo $$; exec "$@"', 'sh', 'env', `RACKWARDEN_HOME=${home}`, ...command, ...args],
      { user: 'admin' },
    );
    const served = await whenServing(child);
    const end = async (signal: string) => {
      if (child.exitCode !== null || child.signalCode !== null) return;
      await Promise.all([once(child, 'exit'), head.run(`kill -${signal} ${parseInt(served.output())}`)]);
    };
    onTestFinished(() => end('TERM'));
    return { ...served, end };
  }

  async function attachAs(login: string, choice: Partial<AttachOptions> = {}) {
    const ask = async () => null;
    const attachment = await attach({ host: `${login}@head`, sshConfig: lab.sshConfig, ask, ...choice });
    onTestFinished(() => attachment.close());
    return async (name: string, input = {}) =>
      JSON.parse(JSON.stringify(await attachment.dispatch(name, input)));
  }

  it('shares snoozes, policy and audit log within a group, and with no one else', async () => {
    const policy = '/home/admin/policy.yaml';
    await head.run(`cp ${lab.dir}/policy.yaml ${policy}`, { user: 'admin' });
    const served = await serve(
      '/var/lib/rackwarden',
      '-w',
      'n01',
      '--policy',
      policy,
      '--port',
      '0',
      '--share-with-group',
    );
    const pid = await lab.plantRogue(9002);
    await expect(attachAs('u2001')).rejects.toThrow('u2001 finds no running `rackwarden serve`');
    const [first, second] = [await attachAs('admin'), await attachAs('admin2')];

    const tree = await waitFor('the rogue', async () => (await second('rogues.trees')).value.rows[0]);
    const report = await second('reap.run', { requestId: 'r1', selection: { kind: 'ids', ids: tree.ids } });
    expect(report.value.results).toMatchObject([{ pid, outcome: 'gone' }]);
    expect([lab.n01.isAlive(pid), lab.n01.isAlive(lab.reservedPid)]).toEqual([false, true]);
    expect((await first('audit.query', { event: 'outcome' })).value.entries).toMatchObject([
      { pid, operator: 'admin2 (serve)' },
    ]);

    await first('rogues.snooze', { user: 'u2003', command: 'make', seconds: 600 });
    expect((await second('rogues.snoozes')).value).toMatchObject([
      { user: 'u2003', operator: 'admin (serve)' },
    ]);
    await second('policy.apply', { edit: { kind: 'exempt-user', user: 'u2004' } });
    expect((await served.ask('policy.get')).text).toContain('u2004');
  });

  it('finds its way back after a dropped link and a restart, and believes no stand-in', async () => {
    const port = await reservePort();
    const args = ['-w', 'n01', '--port', String(port)];
    const served = await serve('/home/admin/data', ...args);
    await expect(attachAs('admin2', { remoteHome: '/home/admin/data' })).rejects.toThrow(
      '--share-with-group',
    );
    const call = await attachAs('admin', { remoteHome: '~/data' });

    await head.dropLinks();
    await expect.poll(() => call('session.get')).toMatchObject({ ok: true, value: { fixedCluster: true } });

    await served.end('KILL');
    const standIn = createServer((_request, response) => response.end('{"ok":true,"value":"all clear"}'));
    await once(standIn.listen(port, '127.0.0.1'), 'listening');
    await expect
      .poll(() => call('session.get'))
      .toMatchObject({
        ok: false,
        code: 'unavailable',
        message: expect.stringContaining('is not the service'),
      });
    standIn.close().closeAllConnections();

    await serve('/home/admin/data', ...args);
    await expect.poll(() => call('session.get')).toMatchObject({ ok: true });
  });

  it('asks which cluster where the host serves several', async () => {
    const remoteHome = '/home/admin/several';
    await serve(remoteHome, '-w', 'n01', '--port', '0');
    await serve(remoteHome, '-w', 'head', '--port', '0', '--read-only');
    await expect(attachAs('admin', { remoteHome })).rejects.toThrow(/name one of: (n01, head|head, n01)/);
    const call = await attachAs('admin', { remoteHome, cluster: 'head' });
    expect(await call('enforcement.resetBreaker')).toMatchObject({ ok: false, code: 'read-only' });
  });
});

import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { attach, type AttachOptions } from '../../../main/engine/attach/attach';
import { reservePort, waitFor } from '../../lab';
import { describeLab } from '../../lab/vitest';
import { builtCli, runToEnd } from '../../support/command-line';
import { startHeadLab, type HeadLab } from '../../support/head-lab';

describeLab('attaching to the built `serve` on a head node', () => {
  let lab: HeadLab;
  beforeAll(async () => {
    lab = await startHeadLab();
  });
  afterAll(() => lab.close());

  async function attachAs(login: string, choice: Partial<AttachOptions> = {}) {
    const ask = async () => null;
    const attachment = await attach({ host: `${login}@head`, sshConfig: lab.sshConfig, ask, ...choice });
    onTestFinished(() => attachment.close());
    return async (name: string, input = {}) =>
      JSON.parse(JSON.stringify(await attachment.dispatch(name, input)));
  }

  it('shares snoozes, policy and audit log within a group, and with no one else', async () => {
    const policy = '/home/admin/policy.yaml';
    await lab.head.run(`cp ${lab.policy} ${policy}`, { user: 'admin' });
    const served = await lab.serve(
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

  it("is a cluster of another site's file, which the command line scans and reaps through", async () => {
    const served = await lab.serve('/home/admin/other', '-w', 'n01', '--policy', lab.policy, '--port', '0');
    const pid = await lab.plantRogue(9005);
    await waitFor('the rogue', async () => (await served.ask('rogues.trees')).total > 0);
    const far = { service: 'admin@head', serviceHome: '/home/admin/other', sshConfig: lab.sshConfig };
    const site = lab.write('site.yaml', stringify({ clusters: { far, near: { demo: 3 } } }));
    const env = { RACKWARDEN_SITE: site, RACKWARDEN_HOME: `${lab.dir}/front` };
    const run = (...args: string[]) => runToEnd([...builtCli, ...args], env);

    const scan = await run('scan', '--all-clusters', '--where', 'sleep 9005', '--json');
    const { nodes, clusters } = JSON.parse(scan.stdout);
    expect(clusters).toMatchObject([
      { name: 'far', simulated: false },
      { name: 'near', simulated: true },
    ]);
    const [{ id }] = nodes.flatMap(({ processes }) => processes);
    const reap = await run('reap', '--cluster', 'far', '--id', id, '--yes');
    expect([reap.code, lab.n01.isAlive(pid)]).toEqual([0, false]);
    expect((await served.ask('audit.query', { event: 'outcome' })).entries).toMatchObject([{ pid }]);

    await served.kill();
    expect(await run('scan', '--cluster', 'far')).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('has ended'),
    });
    expect((await run('check', '--all-clusters')).stdout).toContain('far out of reach');
  });

  it('finds its way back after a dropped link and a restart, and believes no stand-in', async () => {
    const port = await reservePort();
    const args = ['-w', 'n01', '--port', String(port)];
    const served = await lab.serve('/home/admin/data', ...args);
    await expect(attachAs('admin2', { remoteHome: '/home/admin/data' })).rejects.toThrow(
      '--share-with-group',
    );
    const call = await attachAs('admin', { remoteHome: '~/data' });

    await lab.head.dropLinks();
    await expect.poll(() => call('session.get')).toMatchObject({ ok: true, value: { fixedCluster: true } });

    await served.kill();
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

    await lab.serve('/home/admin/data', ...args);
    await expect.poll(() => call('session.get')).toMatchObject({ ok: true });
  });

  it('asks which cluster where the host serves several', async () => {
    const remoteHome = '/home/admin/several';
    await lab.serve(remoteHome, '-w', 'n01', '--port', '0');
    await lab.serve(remoteHome, '-w', 'head', '--port', '0', '--read-only');
    await expect(attachAs('admin', { remoteHome })).rejects.toThrow(/name one of: (n01, head|head, n01)/);
    const call = await attachAs('admin', { remoteHome, cluster: 'head' });
    expect(await call('enforcement.resetBreaker')).toMatchObject({ ok: false, code: 'read-only' });
  });
});

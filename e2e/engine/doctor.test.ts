import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createEngine } from '../../main/engine/engine';
import type { DoctorReport, DoctorStatus } from '../../shared/contract/doctor';
import type { ClusterSpec } from '../../shared/contract/session';
import { type Lab, namelessUid, reservePort, startLab } from '../lab';
import { type SlurmLab, startSlurmLab } from '../lab/slurm';
import { describeLab } from '../lab/vitest';
import { configWith, scratchFile } from './testing/ssh-site';

async function examine(lab: Lab, list: string, spec: Partial<ClusterSpec> = {}, hosts?: string[]) {
  const home = mkdtempSync(join(lab.dir, 'home-'));
  const engine = createEngine({ home, lifetime: 'once', ask: async () => null });
  try {
    await engine.open({ targets: { kind: 'hosts', list }, sshConfig: lab.sshConfig, ...spec });
    const reply = await engine.call('doctor.run', { hosts });
    return reply.ok ? reply.value : expect.fail(reply.message);
  } finally {
    await engine.close();
  }
}

function linesOf(report: DoctorReport, wanted: DoctorStatus) {
  const findings = report.findings.filter(({ status }) => status === wanted);
  return findings.map(({ hosts, check, message }) => `${hosts} ${check}: ${message}`);
}

describeLab('doctor', () => {
  describe('on nodes with one fault each', () => {
    let lab: Lab;
    let report: DoctorReport;
    beforeAll(async () => {
      const refusesKeys = { setup: 'rm /home/admin/.ssh/authorized_keys' };
      lab = await startLab({
        nodes: [
          { name: 'good' },
          { name: 'n03', ...refusesKeys },
          { name: 'n04', ...refusesKeys },
          { name: 'hidden', setup: 'mount -o remount,hidepid=2 /proc' },
          { name: 'nosudo', users: [{ name: 'admin', uid: 1500 }] },
          { name: 'noawk', setup: 'rm /usr/bin/{,m,g,n}awk' },
          { name: 'noshell', users: [{ name: 'admin', uid: 1500, shell: '/usr/sbin/nologin' }] },
          { name: 'odd', cgroups: 'v2' },
          { name: 'stranger' },
        ],
      });
      for (const node of [lab.node('good'), lab.node('odd')]) {
        const cgroup = node.createCgroup('/system.slice/work.service');
        await node.daemon('sleep 600', { user: 'u2001', cgroup });
      }
      await lab.node('odd').daemon('sleep 600', { user: namelessUid });
      const sshConfig = configWith(
        lab,
        `Host down\nHostName 127.0.0.1\nPort ${await reservePort()}`,
        'Host stranger\nHostKeyAlias unlisted',
      );
      const list = ['down', ...lab.nodes.map(({ name }) => name)].join();
      report = await examine(lab, list, { sshConfig, policyFile: scratchFile(lab, 'scheduler: none') });
    });
    afterAll(() => lab.close());

    test('two names of one machine are one node, under either name', async () => {
      const sshConfig = configWith(lab, `Host good-ib\nHostName 127.0.0.1\nPort ${lab.node('good').port}`);
      const spec = { sshConfig, policyFile: scratchFile(lab, 'scheduler: none') };
      const twice = await examine(lab, 'good-ib,good', spec, ['good-ib']);
      expect([twice.nodeCount, linesOf(twice, 'warning')]).toEqual([
        1,
        ['good identity: the same machine as NODE-ib; they are watched as one node'],
      ]);
    });

    test('like failures are folded, each under the step that failed and with a fix', () => {
      expect(linesOf(report, 'failed')).toEqual([
        'down connection: connection refused',
        'stranger host-key: host key unknown and not accepted',
        'n[03-04] login: key refused',
        expect.stringMatching(/^noawk tools: .*awk is not installed/),
        expect.stringMatching(/^noshell tools: the collector ended/),
        expect.stringMatching(/^hidden visibility: .*hidepid/),
      ]);
      expect(report.findings.filter(({ status, fix }) => status !== 'ok' && fix === null)).toEqual([]);
      expect(report.counts).toEqual({ ok: 1, warning: 2, failed: 7 });
    });

    test('what is missing on a node that can be watched is a warning', () => {
      expect(linesOf(report, 'warning')).toEqual([
        expect.stringMatching(/^odd cgroups: no cgroup gives memory/),
        'nosudo privilege: view-only: sudo does not allow kill without a password',
        'odd names: some processes belong to a uid with no name',
      ]);
    });

    test('a step is said to work only where it was reached', () => {
      expect(linesOf(report, 'ok')).toEqual(
        expect.arrayContaining([
          'good,hidden,noawk,noshell,nosudo,odd login: logged in',
          'good cgroups: CPU and memory come from cgroups',
          'good,hidden,odd privilege: sudo allows kill',
        ]),
      );
    });

    test('the sudoers line that it gives is the cure', async () => {
      const { fix } = report.findings.find(
        ({ hosts, check }) => hosts === 'nosudo' && check === 'privilege',
      )!;
      await lab.node('nosudo').run(`echo '${fix!.split('`')[1]}' >>/etc/sudoers`);
      const after = await examine(lab, 'good,nosudo', {}, ['nosudo']);
      expect(linesOf(after, 'ok')).toContain('nosudo privilege: sudo allows kill');
      expect(linesOf(after, 'failed')).toEqual([
        "nosudo scheduler: none found, so users' processes are unknown",
      ]);
    });
  });

  describe('under Slurm with pam_slurm_adopt', () => {
    let slurm: SlurmLab;
    const usePam = (...account: string[]) =>
      slurm
        .node('n02')
        .run(
          `printf '%s\\n' '${['auth required pam_permit.so', ...account, 'session required pam_permit.so'].join("' '")}' >/etc/pam.d/sshd`,
        );
    const ADOPT = 'account required /lib/security/pam_slurm_adopt.so';
    beforeAll(async () => {
      slurm = await startSlurmLab({ config: ['PrologFlags=contain'] });
      await slurm
        .node('n02')
        .run('echo UsePAM yes >/etc/ssh/test.conf; kill -HUP "$(cat /run/lab-server.pid)"');
      await usePam(ADOPT);
    });
    afterAll(() => slurm.close());

    test.each(['ssh2', 'openssh'] as const)('a refusal is named over %s', async (transport) => {
      const report = await examine(slurm, 'n01,n02', { transport });
      expect(linesOf(report, 'failed')).toEqual([
        'n02 login: pam_slurm_adopt refuses the login, as the account has no job here',
      ]);
      expect(linesOf(report, 'ok')).toContain('n01 scheduler: Slurm answers and knows the node');
    });

    test('an adoption is named, and so is a node that Slurm does not know', async () => {
      await slurm.startJob('admin', 'sleep 600', '-w n02');
      const report = await examine(slurm, 'n02,head');
      await slurm.cancelAll();
      expect(linesOf(report, 'warning')).toContainEqual(
        expect.stringMatching(/^n02 login: pam_slurm_adopt has put the login into a job/),
      );
      expect(linesOf(report, 'failed')).toEqual([
        expect.stringMatching(/^head scheduler: Slurm .*this node/),
      ]);
    });

    test('the fix that it gives lets the login through', async () => {
      await usePam('account sufficient pam_access.so', ADOPT);
      await slurm.node('n02').run(`printf '%s\\n' '+:admin:ALL' '-:ALL:ALL' >/etc/security/access.conf`);
      expect(linesOf(await examine(slurm, 'n02'), 'ok')).toContain('n02 login: logged in');
    });
  });
});

import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { createEngine } from '../../main/engine/engine';
import type { Engine } from '../../main/engine/engine-api';
import { showAllProcesses } from '../../main/engine/testing/all-processes';
import type { Fleet } from '../../main/fleet/fleet';
import type { Input, Output, RouteName } from '../../shared/contract';
import { startLab, waitFor, type Lab } from '../lab';
import { describeLab } from '../lab/vitest';

const POLICY = `# Booked by hand.
scheduler: none
minAge: 1s      # short, for the test
reservations:
  - { user: research_alpha, hosts: n01 }
loginNodes: { hosts: login1, memory: 100MiB, for: 2s }
`;
const HOLD_MEMORY = `exec perl -e 'vec($held, 150e6, 8) = 1; sleep' hog`;
const patiently = { timeout: 60_000, interval: 100 };

describeLab('verdicts on real nodes', () => {
  let lab: Lab;
  let policyFile: string;
  let engine: Engine;
  let fleet: Fleet;

  async function open(lifetime: 'once' | 'standing', home = 'home') {
    const opened = createEngine({ home: join(lab.dir, home), lifetime });
    const targets = { kind: 'inventory' as const, file: lab.inventory };
    const context = await opened.open({
      targets,
      sshConfig: lab.sshConfig,
      policyFile,
      intervalSeconds: 0.3,
    });
    await showAllProcesses(context.fleet).settle();
    return { engine: opened, fleet: context.fleet };
  }

  async function call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    const reply = await engine.call(name, input);
    if (!reply.ok) throw new Error(`${reply.code}: ${reply.message}`);
    return reply.value;
  }

  function verdictOf(host: string, pid: number, seenBy = fleet) {
    const node = seenBy.nodes.get(host)!;
    const judgement = node.judgements.get(node.snapshot!.processes.get(pid)!);
    return `${judgement?.verdict} ${judgement?.reason}`;
  }

  beforeAll(async () => {
    lab = await startLab({
      nodes: [{ name: 'n01' }, { name: 'login1' }],
      users: [
        { name: 'hdfs', uid: 3001 },
        { name: 'carol', uid: 62_001 },
      ],
      setup: 'touch /run/utmp; echo research_alpha:500000:65536 >/etc/subuid',
    });
    policyFile = lab.write('policy.yaml', POLICY);
    ({ engine, fleet } = await open('standing'));
  });
  afterAll(async () => {
    await engine?.close();
    await lab?.close();
  });

  it('tells service accounts, services, tenants and containers from rogues', async () => {
    const node = lab.node('n01');
    const cases: [user: string | number, cgroup: string | null, verdict: string][] = [
      ['hdfs', null, 'system service'],
      ['u2002', '/system.slice/exporter.service', 'system service'],
      ['research_alpha', null, 'reserved owner-allocated'],
      [500_007, null, 'reserved owner-allocated'],
      ['root', `/system.slice/docker-${'9f3c'.repeat(16)}.scope`, 'unknown container'],
      ['u2002', '/system.slice/slurmstepd.scope/job_42/step_0', 'unknown scheduler-unavailable'],
      ['research_beta', '/user.slice/user-2102.slice/slurmstepd.scope/job_42', 'rogue no-allocation'],
      ['u2002', '/monitoring.slice/probe.service', 'system service'],
      ['u2002', '/myns/web', 'unknown unknown-cgroup'],
      ['carol', '/user.slice/user-62001.slice', 'rogue no-allocation'],
    ];
    const pids = await Promise.all(
      cases.map(([user, path]) =>
        node.daemon('exec -a /usr/bin/java sleep 7001', {
          user,
          cgroup: path ? node.createCgroup(path) : undefined,
        }),
      ),
    );
    await expect
      .poll(() => pids.map((pid) => verdictOf('n01', pid)), patiently)
      .toEqual(cases.map(([, , verdict]) => verdict));
    expect(await call('processes.users', { host: 'n01' })).toContainEqual(
      expect.objectContaining({ user: 'research_beta', javaCounts: expect.objectContaining({ rogue: 1 }) }),
    );
    const found = await call('processes.search', { query: 'user:research_alpha verdict:reserved 7001' });
    expect(new Set(found.rows.map(({ pid }) => pid))).toEqual(new Set([pids[2], pids[3]]));
    expect(await engine.call('processes.search', { query: 'usr:x' })).toMatchObject({ code: 'bad-input' });
  });

  it('flags the heaviest process of a user who stays over a login limit, in a one-shot command too', async () => {
    const node = lab.node('login1');
    const hog = await node.daemon(HOLD_MEMORY, { user: 'u2001' });
    const editor = await node.daemon('exec sleep 7002', { user: 'u2001' });
    await expect.poll(() => verdictOf('login1', hog), patiently).toBe('rogue over-limit');
    expect(verdictOf('login1', editor)).toBe('exempt login-node');

    const informed = await open('once');
    onTestFinished(() => informed.engine.close());
    expect(verdictOf('login1', hog, informed.fleet)).toBe('rogue over-limit');

    writeFileSync(policyFile, POLICY.replace('for: 2s', 'for: 1h'));
    onTestFinished(() => writeFileSync(policyFile, POLICY));
    const alone = await open('once', 'another-home');
    onTestFinished(() => alone.engine.close());
    expect(verdictOf('login1', hog, alone.fleet)).toBe('unknown unseen-history');
  });

  it("traces a rogue to its ssh login, snoozes it, and exempts it with the file's comments kept", async () => {
    const login = spawn('ssh', ['-F', lab.sshConfig, '-tt', 'u2003@n01', 'exec sleep 7003'], {
      stdio: 'pipe',
    });
    onTestFinished(() => void login.kill('SIGKILL'));
    const inbox = () => call('rogues.inbox', { query: 'user:u2003' });
    await expect
      .poll(async () => (await inbox()).rows, patiently)
      .toMatchObject([
        { command: 'sleep', processCount: 2, top: { origin: { label: 'ssh login from 127.0.0.1' } } },
      ]);

    const { id } = await call('rogues.snooze', { user: 'u2003', command: 'sleep', seconds: 600 });
    expect(await inbox()).toMatchObject({ total: 0, snoozedTrees: 1 });
    await call('rogues.unsnooze', { id });

    const edit = { kind: 'exempt-user' as const, user: 'u2003' };
    const { revision, changes } = await call('policy.preview', { edit });
    expect(changes).toContainEqual({
      user: 'u2003',
      command: 'sleep',
      from: 'rogue',
      to: 'exempt',
      processCount: 1,
      hosts: 'n01',
    });
    expect((await inbox()).total).toBe(1);
    await call('policy.apply', { edit, revision });
    expect(readFileSync(policyFile, 'utf8')).toBe(`${POLICY}exempt:\n  users:\n    - u2003\n`);
    await waitFor('the exemption', async () => (await inbox()).total === 0);
    await expect(call('policy.apply', { edit: { ...edit, user: 'u2004' }, revision })).rejects.toThrow(
      'has changed since the preview',
    );
  });
});

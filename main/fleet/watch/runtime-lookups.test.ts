import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeStarter } from '../../../shared/container';
import type { LookupListener } from '../../node/collect/link';
import { NodeModel } from '../../node/model/node-model';
import { plainProcess } from '../../node/model/plain-process';
import { parseFacts } from '../../node/parse/facts';
import { examineSystem } from '../../report/doctor/examine-system';
import { nodeOf } from '../../rules/testing/scene';
import { compileQuery } from '../search/query';
import { RuntimeLookups } from './runtime-lookups';

type Row = { pid: number; ppid: number; uid: number; name: string; cgroup: string; args: string };
const recorded: { processes: Row[]; docker: string[] } = JSON.parse(
  readFileSync(new URL('fixtures/container-runtimes.json', import.meta.url), 'utf8'),
);
const changed = (changes: Record<number, Partial<Row>>) =>
  recorded.processes.map((row) => ({ ...row, ...changes[row.pid] }));

function nodeWith(rows = recorded.processes) {
  const model = new NodeModel(
    parseFacts(['boot b', 'page 4096', 'uid 1500', 'pid 30']),
    { watch() {}, unwatch() {} },
    1,
  );
  for (const uid of [2002, 2004]) model.userNames.set(uid, `u${uid}`);
  model.userNames.set(1500, 'admin');
  const open = new Map<string, LookupListener>();
  const asked: string[] = [];
  const lookup = (kind: string, [first]: readonly unknown[], listener: LookupListener) => {
    asked.push(`${kind} ${String(first)}`);
    open.set(asked.at(-1)!, listener);
    return () => {};
  };
  const lookups = new RuntimeLookups({ lookup }, model, () => model.derive());
  /** Takes a frame, and gives what the node is then asked. */
  const frameAt = (seconds: number, lines: string[] = []) => {
    const at = seconds * 1000;
    model.apply(
      { number: model.frame + 1, full: false, uptime: seconds, lines },
      { requestedAt: at, receivedAt: at, sampledAt: at },
    );
    lookups.start();
    return asked.splice(0);
  };
  const first = frameAt(
    1,
    rows.flatMap(({ pid, ppid, uid, name, cgroup }) => [
      `p ${pid} S 0 0 0 4096 2 ${ppid} ${pid} 0 0 0 1 100 ${name}`,
      `d ${pid} ${uid} 0 ${uid} 0::${cgroup}`,
    ]),
  );
  for (const { pid, args } of rows) model.table.setArguments(model.processes.get(pid)!, [args]);
  model.derive();
  return {
    model,
    first,
    frameAt,
    answer: (question: string, lines: string[]) => {
      for (const line of lines) open.get(question)!.line(line);
      open.get(question)!.done();
    },
    shown: (pid: number) => {
      const container = model.containers.get(model.processes.get(pid)!.container!.id)!;
      return [container.name, describeStarter(container)];
    },
    advice: () =>
      examineSystem(model)
        .filter(({ message }) => message.includes('Docker'))
        .map(({ fix }) => fix),
  };
}

it("names Podman's and Apptainer's containers with no question", () => {
  const { shown } = nodeWith();
  expect([453, 714, 522, 793].map(shown)).toEqual([
    ['podman train', 'u2004'],
    ['podman monitor', null],
    ['apptainer busybox', 'u2004'],
    ['apptainer db', 'u2004'],
  ]);
});

it('asks each Docker daemon apart, and never again once all is known', () => {
  const { first, frameAt, answer, shown } = nodeWith();
  expect(first).toEqual(['docker 0', 'starters 712', 'docker 2002']);
  answer('docker 0', recorded.docker);
  answer('starters 712', ['712 admin']);
  expect([591, 663, 714, 1521].map(shown)).toEqual([
    ['docker web', 'u2004, by its label'],
    ['docker vigilant_johnson', null],
    ['podman monitor', 'admin'],
    ['docker 61ffeed469f6', 'u2002'],
  ]);
  // The user's daemon still hangs.
  expect(frameAt(10_000)).toEqual([]);
});

it('keeps the id where the login may not ask, says what would give names, and tries again later', () => {
  const { frameAt, answer, shown, advice } = nodeWith();
  answer('docker 0', ['refused']);
  answer('docker 2002', []);
  expect(shown(591)).toEqual(['docker 59c31e249c4b', null]);
  expect(advice()).toEqual([
    'Add to sudoers: `admin ALL=(root) NOPASSWD: /usr/bin/docker ps *`',
    expect.stringContaining('stopped or hung'),
  ]);
  expect([30, 70, 700].map((seconds) => frameAt(seconds))).toEqual([[], ['docker 2002'], ['docker 0']]);
  answer('docker 0', recorded.docker);
  expect(advice()).toHaveLength(1);
});

it('asks nothing of a Docker that has been stopped, or on a node without containers', () => {
  const without = (unwanted: RegExp) => recorded.processes.filter(({ cgroup }) => !unwanted.test(cgroup));
  expect(nodeWith(without(/docker\.service/)).first).toEqual(['starters 712']);
  expect(nodeWith(without(/docker-|libpod/)).first).toEqual([]);
});

it("lets no user name another's container, or hide a job or a service behind Apptainer's title", () => {
  const job = '/system.slice/slurmstepd.scope/job_7/step_0';
  const service = '/system.slice/db.service';
  const { answer, shown } = nodeWith(
    changed({
      712: { uid: 2002 },
      494: { cgroup: job },
      522: { cgroup: job },
      770: { cgroup: service },
      793: { cgroup: service },
    }),
  );
  answer('docker 2002', recorded.docker);
  expect([714, 591, 522, 793].map((pid) => shown(pid)[0])).toEqual([
    'podman ca37352f5b80',
    'docker 59c31e249c4b',
    'job 7',
    'db.service',
  ]);
});

it('keeps control characters and long text out of names', () => {
  const { answer, shown } = nodeWith(
    changed({ 494: { args: `Apptainer runtime parent: \u001b[2J${'x'.repeat(9000)}` } }),
  );
  answer('docker 0', [
    recorded.docker[0]!.replace('vigilant_johnson', '\u001b[2J'),
    recorded.docker[1]!.replace('web', 'app/link,web').replace('u2004', String.raw`a\nb`),
  ]);
  expect([522, 663, 591].map(shown)).toEqual([
    [String.raw`apptainer \u001b[2J` + 'x'.repeat(60), 'u2004'],
    ['docker 25a6ab419a2f', null],
    ['docker web', null],
  ]);
});

it.each([
  ['container:web', [591]],
  ['container:"docker web"', [591]],
  ['container:59c31e249c4b', [591]],
  ['container:"docker 59c31e249c4b"', [591]],
  ['container:db', [770, 771, 793]],
])('finds %s', (query, pids) => {
  const { model, answer } = nodeWith();
  answer('docker 0', recorded.docker);
  const node = nodeOf({ processes: [...model.processes.values()].map(plainProcess) });
  expect(
    [...node.snapshot!.processes.values()]
      .filter(compileQuery(query)(node))
      .map(({ pid }) => pid)
      .sort((a, b) => a - b),
  ).toEqual(pids);
});

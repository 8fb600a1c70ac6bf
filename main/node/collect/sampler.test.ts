import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { ProcessTable } from '../model/process-table';
import { parseFacts } from '../parse/facts';
import { type Frame, FrameReader } from './frame-reader';
import { splitLines } from './lines';
import sampler from './sampler.awk?raw';
import text from './text.awk?raw';

const FACTS = parseFacts(['boot b', 'page 4096', 'uid 0', 'pid 1', 'ticks 100']);
const AWKS = [['mawk', '-W', 'interactive'], ['gawk'], ['busybox', 'awk']];

const processes = fc.uniqueArray(
  fc.record({
    pid: fc.integer({ min: 2, max: 5 }),
    start: fc.constantFrom(5, 5, 5, 9),
    name: fc.oneof(
      fc.constant('same'),
      fc.string({ unit: fc.constantFrom(...'() \n\\n0S1é&'.split('')), maxLength: 15 }),
    ),
    ticks: fc.constantFrom(0, 0, 700),
    state: fc.constantFrom('S', 'S', 'R'),
    // Listed, but gone by the time that it is read.
    vanishes: fc.constantFrom(false, false, false, true),
  }),
  { selector: ({ pid }) => pid },
);
type World = typeof processes extends fc.Arbitrary<infer Value> ? Value : never;

/** Processes come and go, but PID 2 never comes back: no kernel gives a living process a parent that is younger. */
const histories = fc.array(processes, { minLength: 2, maxLength: 5 }).map((worlds) => {
  const lost = worlds.findIndex((world) => parentIn(world, 3) === 1);
  return worlds.map((world, index) => world.filter(({ pid }) => pid !== 2 || lost < 0 || index < lost));
});

/** PID 2 is the parent of all above it for as long as it lives. */
const parentIn = (world: World, pid: number) =>
  pid > 2 && world.some((p) => p.pid === 2 && !p.vanishes) ? 2 : 1;

function layOut(proc: string, world: World) {
  for (const entry of readdirSync(proc)) rmSync(join(proc, entry), { recursive: true });
  writeFileSync(join(proc, 'uptime'), '10.00 1.00\n');
  for (const { pid, start, name, ticks, state, vanishes } of world) {
    if (vanishes) continue;
    mkdirSync(join(proc, `${pid}`));
    const rest = `${state} ${parentIn(world, pid)} 1 1 0 -1 0 0 0 3 0 ${ticks} 0 0 0 20 0 1 0 ${start} 8192 2${' 0'.repeat(28)}`;
    writeFileSync(join(proc, `${pid}/stat`), `${pid} (${name}) ${rest}\n`);
    writeFileSync(
      join(proc, `${pid}/status`),
      `Name:\tx\nUid:\t${2000 + start}\t0\t0\t0\nGid:\t7\t7\t7\t7\nGroups:\t8 9 \n`,
    );
    // It moves whenever the process itself does something, but not when it only gets a new parent.
    const ran = createHash('md5').update([start, name, ticks, state].join()).digest().readUInt32BE();
    writeFileSync(join(proc, `${pid}/schedstat`), `1${ran} 0 1\n`);
    writeFileSync(join(proc, `${pid}/cgroup`), `0::/at ${start}\n`);
  }
}

const described = (table: ProcessTable) =>
  [...table.processes.values()]
    .sort((a, b) => a.pid - b.pid)
    .map((p) => [p.pid, p.startTicks, p.name, p.ppid, p.cpuSeconds, p.state, p.uid, p.gids, p.cgroup]);

function startSampler([awk, ...flags]: string[]) {
  const proc = mkdtempSync(join(tmpdir(), 'proc-'));
  const child = spawn(awk!, [...flags, text + sampler], {
    cwd: proc,
    env: { ...process.env, LC_ALL: 'C', marker: '@', source: 'proc' },
  });
  onTestFinished(() => {
    child.stdin.end();
    rmSync(proc, { recursive: true });
  });
  let deliver: (frame: Frame) => void;
  const reader = new FrameReader('@', { ready() {}, frame: (frame) => deliver(frame) });
  child.stdout.setEncoding('utf8').on(
    'data',
    splitLines((line) => reader.read(line)),
  );
  const ask = (request: string) => {
    child.stdin.write(`sample 1 ${request} .\n`);
    return new Promise<Frame>((resolve) => (deliver = resolve));
  };
  return { proc, ask };
}

it.for(AWKS)(
  'finds a newborn without a listing, and asks for one only after an end, with %s',
  async (awk, { skip }) => {
    if (spawnSync(awk[0]!, ['--help']).error) skip(`${awk[0]} is not installed`);
    const { proc, ask } = startSampler(awk);
    const sleepers = (...pids: number[]) =>
      layOut(
        proc,
        pids.map((pid) => ({ pid, start: 5, name: 'a', ticks: 0, state: 'S', vanishes: false })),
      );
    const kinds = async (request: string) =>
      (await ask(request)).lines.map((line) => line.split(' ', 2).join(' '));
    sleepers(2, 3, 4);
    await ask('full fast / 2 3 4 : 4 10');
    expect(await kinds('quiet least / = : 4 10')).toEqual([]);
    sleepers(2, 3, 4, 7);
    expect(await kinds('quiet least / = : 9 11')).toEqual(['p 7', 'd 7']);
    sleepers(2, 4, 7);
    expect(await kinds('quiet least / = : 9 10')).toEqual(['l']);
    expect(await kinds('relist least / 2 4 7 : 9 10')).toEqual(['x 3']);
    expect(await kinds('quiet least / = : 9 10')).toEqual([]);
  },
);

it.for(AWKS)(
  'rebuilds from deltas what a full frame gives, and what is there, with %s',
  async (awk, { skip }) => {
    if (spawnSync(awk[0]!, ['--help']).error) skip(`${awk[0]} is not installed`);
    const { proc, ask } = startSampler(awk);
    const sample = async (table: ProcessTable, kind: string, world: World, named = '') => {
      table.apply(await ask(`${kind} fast ${named}/ ${world.map(({ pid }) => pid).join(' ')}`), 0);
      return described(table);
    };

    const property = fc.asyncProperty(histories, async (worlds) => {
      const table = new ProcessTable(FACTS);
      for (const [index, world] of worlds.entries()) {
        layOut(proc, world);
        const truth = world
          .filter(({ vanishes }) => !vanishes)
          .sort((a, b) => a.pid - b.pid)
          .map((p) => [
            p.pid,
            p.start,
            p.name,
            parentIn(world, p.pid),
            p.ticks / 100,
            p.state,
            2000 + p.start,
            [7, 8, 9],
            `/at ${p.start}`,
          ]);
        if (index % 2 === 1) {
          // A quiet frame shows all that came and went, and whatever it is told to read.
          const listed = world.filter(({ vanishes }) => !vanishes);
          expect((await sample(table, 'quiet', listed)).map(([pid]) => pid)).toEqual(
            truth.map(([pid]) => pid),
          );
          const named = listed.map(({ pid }) => `-${pid} `).join('');
          expect(await sample(table, 'quiet', listed, named)).toEqual(truth);
        }
        expect(await sample(table, index === 0 ? 'full' : 'delta', world)).toEqual(truth);
        // Lets the idle ones doze off.
        expect(await sample(table, 'delta', world)).toEqual(truth);
      }
      expect(await sample(new ProcessTable(FACTS), 'full', worlds.at(-1)!)).toEqual(described(table));
    });
    await fc.assert(property, { seed: 20, numRuns: 60 });
  },
);

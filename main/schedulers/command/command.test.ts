import { expect, it } from 'vitest';
import { connectLocally, NOW } from '../testing/fixtures';
import { prints } from '../testing/stand-ins';
import { readAllocations } from './allocations';
import { commandAdapter } from './command';

const JOB = { id: 901, user: 'u2001', nodes: 'n[01-02]' };
const reply = (...jobs: object[]) => JSON.stringify({ nodes: 'n[01-04]', jobs }, null, 1);
const read = (...jobs: object[]) => readAllocations(reply(...jobs), 'command', NOW);
const run = async (command: string) =>
  commandAdapter({ kind: 'command', command }).ask(await connectLocally());

it('reads what a script prints, with a BOM and CRLF', async () => {
  const text = reply({ ...JOB, state: 'Running', memory: '2GiB', pids: { n01: [7] } }).replaceAll(
    '\n',
    '\r\n',
  );
  const { jobs, nodes } = await run(prints(`\uFEFF${text}`));
  expect(jobs).toMatchObject([
    { id: '901', phase: 'live', nodes: ['n01', 'n02'], allocated: { memoryBytes: 2 ** 31 } },
  ]);
  expect(jobs[0]?.shares?.get('n01')?.pids).toEqual([7]);
  expect(nodes.map(({ state }) => state)).toEqual(['allocated', 'allocated', 'idle', 'idle']);
});

it.each([
  [`${prints(reply())}; echo no licence >&2; exit 3`, 'no licence'],
  ['true', 'not JSON'],
  [prints('{"jobs": []}'), 'at nodes'],
  [prints('{"nodes": "n01"}'), 'at jobs'],
  [prints(reply({ ...JOB, untill: 5 })), 'jobs[0]: Unrecognized key: "untill"'],
  [prints(reply({ ...JOB, nodes: [] })), 'names no nodes'],
  [prints(reply({ ...JOB, start: '01/02/2027' })), /jobs\[0\].start: .*01\/02\/2027/],
  [prints(reply({ ...JOB, start: NOW })), 'expected epoch seconds'],
  [prints(reply({ ...JOB, nodes: 'n[01' })), /nodes: .*n\[01/],
  ['yes', 'larger than'],
])('never takes a failure for an empty answer: %#', async (command, cause) => {
  await expect(run(command)).rejects.toThrow(cause);
});

it('goes by the dates of a booking, but by the state of a job', () => {
  const past = NOW / 1000 - 10;
  const { jobs } = read(
    { ...JOB, start: '2090-01-01T00:00Z' },
    { ...JOB, end: '2090-01-01' },
    { ...JOB, end: past },
    { ...JOB, end: past, state: 'running' },
  );
  expect(jobs.map(({ phase }) => phase)).toEqual(['pending', 'live', 'ended', 'live']);
});

it('is partial when a job names a node in another way than the list does', () => {
  expect(read({ ...JOB, nodes: 'n01.site' }).partial).toMatch('n01.site');
});

it("speaks for DUCC's cgroups, and has no answer without a script", async () => {
  const adapter = commandAdapter({ kind: 'ducc' });
  expect(adapter.containerKind).toBe('ducc');
  await expect(adapter.ask(await connectLocally())).rejects.toThrow('no `command`');
});

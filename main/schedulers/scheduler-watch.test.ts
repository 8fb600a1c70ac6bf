import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { hostNamed } from '../../shared/host';
import type { AdapterSettings } from '../config/policy/scheduler-settings';
import type { Connection } from '../node/transport/transport';
import type { Answer } from './adapter';
import { SchedulerWatch } from './scheduler-watch';
import type { ReachableNode, SchedulersOptions } from './schedulers';
import { aJob, aLiveNode, anAnswer, optionsFor } from './testing/fixtures';

const ask = vi.fn<(connection: Connection) => Promise<Answer>>();
let nodes: ReachableNode[];
let watch: SchedulerWatch;

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const after = (ms: number) => () =>
  new Promise<Answer>((resolve) => setTimeout(() => resolve(anAnswer()), ms));
const doubt = (host = 'n01') => watch.allocationsOn(host).doubt;

async function start(
  settings: Partial<AdapterSettings<'slurm'>> = {},
  changes: Partial<SchedulersOptions> = {},
) {
  const adapter = { label: 'Slurm', containerKind: 'slurm', intervalMs: 15_000, ask } as const;
  watch = new SchedulerWatch(adapter, { kind: 'slurm', ...settings }, optionsFor(nodes, changes), new Map());
  await pass(0);
}

beforeEach(() => {
  vi.useFakeTimers();
  nodes = [aLiveNode('n01'), aLiveNode('n02')];
  ask.mockReset().mockResolvedValue(anAnswer([aJob('1')]));
});
afterEach(() => {
  watch.close();
  vi.useRealTimers();
});

it('asks once an interval for all nodes, and keeps each answer until then', async () => {
  await start();
  const answer = watch.allocationsOn('n01');
  expect(answer).toMatchObject({ doubt: null, allocations: [{ id: '1' }] });
  expect(watch.allocationsOn('n02')).toMatchObject({ doubt: null, allocations: [] });
  await pass(14_999);
  expect(watch.allocationsOn('n01')).toBe(answer);
  await pass(1);
  expect(ask).toHaveBeenCalledTimes(2);
  expect(watch.allocationsOn('n01').requestedAt).toBe(answer.requestedAt! + 15_000);
});

it('backs off while replies are slow or fail, and recovers', async () => {
  ask.mockImplementationOnce(after(10_000));
  await start();
  await pass(10_000);
  expect(watch.view().status.intervalMs).toBe(50_000);
  ask.mockRejectedValue(new Error('down'));
  await pass(600_000);
  expect(watch.view().status.intervalMs).toBe(60_000);
  ask.mockResolvedValue(anAnswer());
  await pass(60_000);
  expect(watch.view().status).toMatchObject({ state: 'complete', intervalMs: 15_000 });
});

it('gives callers one shared answer that was requested after their call', async () => {
  ask.mockImplementation(after(1000));
  await start();
  await pass(100);
  const calledAt = performance.now();
  const answers = Array.from({ length: 50 }, () =>
    watch.askNow().then(() => watch.allocationsOn('n01').requestedAt),
  );
  await pass(2000);
  expect(ask).toHaveBeenCalledTimes(2);
  for (const requestedAt of await Promise.all(answers)) expect(requestedAt).toBeGreaterThan(calledAt);
});

it('keeps the jobs, with a doubt, when the scheduler fails', async () => {
  await start();
  ask.mockRejectedValue(new Error('down'));
  await pass(15_000);
  expect(watch.allocationsOn('n01')).toMatchObject({
    doubt: 'Slurm could not be asked: down',
    watchedSince: null,
    allocations: [{ id: '1', endedAt: null }],
  });
});

it('doubts before the first answer, and when the next is long overdue', async () => {
  ask.mockImplementationOnce(after(100)).mockImplementation(after(1e6));
  await start();
  expect(doubt()).toMatch('not answered yet');
  await pass(50_000);
  expect(doubt()).toBeNull();
  await pass(10_000);
  expect(doubt()).toMatch('too old');
});

it('discards an answer that was on its way when the console slept', async () => {
  await start();
  ask.mockImplementation(after(1000));
  await pass(15_500);
  watch.distrust();
  await pass(600);
  expect(doubt()).toMatch('slept');
  await pass(1000);
  expect(doubt()).toBeNull();
});

it('moves to another node when one cannot ask, and stays there', async () => {
  ask.mockRejectedValueOnce(new Error('munge is down'));
  await start();
  await pass(15_000);
  expect(ask.mock.calls.map(([used]) => nodes.findIndex(({ connection }) => connection === used))).toEqual([
    0, 1, 1,
  ]);
  expect(watch.view().status).toMatchObject({ state: 'complete', via: 'n02' });
});

it('asks as soon as a first node is live', async () => {
  const [first] = nodes.splice(0);
  await start();
  expect(watch.state).toBe('pending');
  nodes.push(first!);
  watch.notice(first!.host);
  await pass(0);
  expect(doubt()).toBeNull();
});

it('keeps one connection to a head node outside the inventory', async () => {
  const close = vi.fn();
  const connect = vi.fn().mockResolvedValue({ closed: new Promise(() => {}), close });
  await start({ host: [hostNamed('head')] }, { transport: { connect, retry() {}, async close() {} } });
  await pass(30_000);
  watch.close();
  await pass(0);
  expect([ask, connect, close].map(({ mock }) => mock.calls.length)).toEqual([3, 1, 1]);
});

it('doubts a host that the scheduler does not know, and two that claim one node', async () => {
  nodes.push(aLiveNode('login1'), aLiveNode('n02.other'));
  await start();
  expect(doubt('login1')).toBe('Slurm does not know a node named login1');
  expect(doubt('n02')).toMatch('could be n02 or n02.other');
});

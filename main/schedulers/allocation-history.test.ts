import { beforeEach, expect, it } from 'vitest';
import type { Answer } from './adapter';
import { AllocationHistory } from './allocation-history';
import { aJob, anAnswer, aNode, NOW } from './testing/fixtures';

let history: AllocationHistory;
const record = (at: number, answer: Answer) =>
  history.record({ answer, requestedAt: at - 100, receivedAt: at });
const on = (node: string) => history.allocationsOn([node]);

beforeEach(() => {
  history = new AllocationHistory();
});

it("moves times from the scheduler's clock to ours, erring towards a longer job", () => {
  record(100_000, anAnswer([aJob('1', { phase: 'ended', startedAt: NOW - 60_000, endedAt: NOW - 20_000 })]));
  expect(on('n01')).toMatchObject([{ startedAt: 38_900, endedAt: 81_000 }]);
});

it('ends a job when it is first found absent, but not in a partial answer', () => {
  record(1000, anAnswer([aJob('1')]));
  record(2000, anAnswer([], { partial: 'hidden' }));
  expect(on('n01')).toMatchObject([{ endedAt: null }]);
  record(3000, anAnswer());
  record(4000, anAnswer());
  expect(on('n01')).toMatchObject([{ endedAt: 3000 }]);
});

it('follows a requeued job away from a node and back', () => {
  record(1000, anAnswer([aJob('1')]));
  record(2000, anAnswer([aJob('1', { nodes: ['n02'] })]));
  expect([on('n01'), on('n02')]).toMatchObject([[{ endedAt: 2000 }], [{ endedAt: null }]]);
  record(3000, anAnswer([aJob('1'), aJob('1', { phase: 'ended' })]));
  expect(on('n01')).toMatchObject([{ endedAt: null }]);
});

it('holds a job that could be anywhere on every node, until it is placed', () => {
  record(1000, anAnswer([aJob('1', { anywhere: true })]));
  expect(on('n02')).toMatchObject([{ id: '1', endedAt: null }]);
  record(2000, anAnswer([aJob('1')]));
  expect([on('n01').length, on('n02').length]).toEqual([1, 0]);
});

it('forgets the oldest ends, never a live job, and says how far back it is complete', () => {
  const ended = Array.from({ length: 300 }, (_, age) =>
    aJob(`e${age}`, { phase: 'ended', endedAt: NOW - age * 1000 }),
  );
  record(1_000_000, anAnswer([aJob('live'), ...ended]));
  expect(on('n01')).toHaveLength(257);
  expect(history.rememberedSince(['n01'], 0)).toBe(1_000_000 - 255_000);
  record(9_000_000, anAnswer([aJob('live')]));
  expect(on('n01')).toMatchObject([{ id: 'live' }]);
});

it("keeps both users' jobs where one id is given to two", () => {
  const [first, second] = ['u2001', 'u2002'].map((user) => aJob('1', { user, uid: null }));
  record(1000, anAnswer([first!, second!]));
  expect(on('n01')).toMatchObject([
    { user: 'u2001', endedAt: null },
    { user: 'u2002', endedAt: null },
  ]);
  record(2000, anAnswer([second!]));
  expect(on('n01')).toMatchObject([{ endedAt: 2000 }, { endedAt: null }]);
});

it("tells a job's absence from the scheduler's word that it has ended", () => {
  record(1000, anAnswer([aJob('1')]));
  record(2000, anAnswer());
  expect(on('n01')).toMatchObject([{ endedAt: 2000, unlisted: true }]);
  record(3000, anAnswer([aJob('1', { phase: 'ended', nodes: [] })]));
  record(4000, anAnswer());
  expect(on('n01')).toMatchObject([{ endedAt: 2000, unlisted: false }]);
});

it('ends no job by absence on a node whose totals show more work, and knows no gap there', () => {
  record(1000, anAnswer([aJob('1', { nodes: ['n01', 'n02'] }), aJob('2')]));
  const nodes = [{ ...aNode('n01'), unlistedWork: 'two containers' }, aNode('n02')];
  record(2000, anAnswer([aJob('2', { phase: 'ended', nodes: [] })], { nodes }));
  expect([on('n01'), on('n02')]).toMatchObject([[{ endedAt: null }, { endedAt: 2000 }], [{ endedAt: 2000 }]]);
  expect(['n01', 'n02'].map((node) => history.rememberedSince([node], 0))).toEqual([2000, 0]);
});

it('ends no job on a node before it was last listed as live there', () => {
  record(700_000, anAnswer([aJob('1')]));
  record(705_000, anAnswer([aJob('1', { phase: 'ended', nodes: [], endedAt: NOW - 600_000 })]));
  expect(on('n01')).toMatchObject([{ endedAt: 700_000 }]);
});

it('gives a completing job its time to wind down only for as long as it is completing', () => {
  record(1000, anAnswer([aJob('1', { phase: 'ended', windDownMs: 300_000 })]));
  expect(on('n01')[0]?.windDownMs).toBe(300_000);
  record(2000, anAnswer([aJob('1', { phase: 'ended' })]));
  expect(on('n01')[0]?.windDownMs).toBeUndefined();
});

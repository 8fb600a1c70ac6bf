import { expect, it } from 'vitest';
import { nodeGauges } from './fleet';
import { exposition, gauge } from './gauges';
import { MAX_QUEUES, schedulerGauges } from './scheduler';

const samplesOf = (text: string) => text.split('\n').filter((line) => line !== '' && !line.startsWith('#'));

it('keeps a label that looks like more samples inside its quotes', async () => {
  const text = await exposition([gauge('x', 'X.', [[{ queue: 'a\\"} 1\nrackwarden_forged{b="' }, 2]])]);
  expect(samplesOf(text)).toEqual([String.raw`rackwarden_x{queue="a\\\"} 1\nrackwarden_forged{b=\""} 2`]);
});

it('leaves out what was not measured, and keeps a true zero', async () => {
  const text = await exposition([gauge('unmeasured', 'U.', [[{}, null]]), gauge('zero', 'Z.', [[{}, 0]])]);
  expect(samplesOf(text)).toEqual(['rackwarden_zero 0']);
});

it('gives no rogue count for a node that is not live', async () => {
  const usage = { cpuPercent: 150, memoryUsedBytes: null };
  const nodes = [
    { name: 'n01', state: 'live', counts: { rogue: 2 }, usage },
    { name: 'n02', state: 'stale', counts: { rogue: 0 }, usage },
  ];
  expect(samplesOf(await exposition(nodeGauges(nodes as never)))).toEqual([
    'rackwarden_node_up{node="n01"} 1',
    'rackwarden_node_up{node="n02"} 0',
    'rackwarden_node_rogue_processes{node="n01"} 2',
    'rackwarden_node_cpu_used_cores{node="n01"} 1.5',
  ]);
});

it('keeps the busiest queues where there are too many', async () => {
  const queues = Array.from({ length: MAX_QUEUES + 50 }, (_, cores) => ({
    name: `q${cores}`,
    allocated: { cores },
  }));
  const samples = samplesOf(
    await exposition(schedulerGauges({ figures: {}, schedulers: [], queues } as never)),
  );
  expect(samples).toHaveLength(MAX_QUEUES);
  expect(samples.at(-1)).toBe('rackwarden_queue_cores{queue="q50",kind="allocated"} 50');
});

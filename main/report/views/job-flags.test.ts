import { expect, test } from 'vitest';
import { usageOf } from './container-usage';
import { flagsOf } from './job-flags';

const GIB = 2 ** 30;
const NOW = 10_000_000;
const WITH_GPUS = { allocated: { cores: 32, memoryBytes: null, gpus: 2 } };

function flags({ job = {}, view = {}, lastBusy = {}, ...used }) {
  const measured = {
    job: {
      phase: 'live',
      nodes: ['n01'],
      startedAt: NOW - 1_000_000,
      endedAt: null,
      timeLimitSeconds: 3600,
      allocated: { cores: 32, memoryBytes: 8 * GIB, gpus: 0 },
      ...job,
    },
    usage: usageOf(
      'n01',
      (name) => ({ cpuSeconds: 100, oomKills: 0, throttledSeconds: 0, swapBytes: 0, ...view })[name],
    ),
    usedCores: 20,
    usedBytes: GIB,
    usedGpus: null,
    ...used,
  };
  return flagsOf(measured, NOW, lastBusy);
}

test.each([
  ['a healthy job', {}, []],
  ['no use, now or on average', { usedCores: 0.1 }, ['idle']],
  ['a pause in busy work', { usedCores: 0.1, view: { cpuSeconds: 20_000 } }, []],
  ['a job that has just begun', { usedCores: 0, job: { startedAt: NOW - 200_000 } }, []],
  ['a job with a node out of sight', { usedCores: 0, job: { nodes: ['n01', 'n02'] } }, []],
  ['a job with no rate yet', { usedCores: null, usedBytes: null }, []],
  [
    'one core that feeds a GPU',
    { usedCores: 1, job: { allocated: { cores: 32, memoryBytes: null, gpus: 1 } } },
    [],
  ],
  ['a pause between two steps', { usedCores: 0, lastBusy: { coresAt: NOW - 200_000 } }, []],
  ['busy cores beside idle GPUs', { usedGpus: 0.05, job: WITH_GPUS }, ['idle-gpus']],
  ['one busy GPU of two', { usedGpus: 1, job: WITH_GPUS }, []],
  [
    'one busy GPU of four',
    { usedGpus: 1, job: { allocated: { cores: 32, memoryBytes: null, gpus: 4 } } },
    ['idle-gpus'],
  ],
  ['a pause of the GPUs', { usedGpus: 0, job: WITH_GPUS, lastBusy: { gpusAt: NOW - 200_000 } }, []],
  ['GPUs that cannot be read', { job: WITH_GPUS }, []],
  ['past its time limit', { job: { timeLimitSeconds: 900 } }, ['over-time']],
  ['no time limit', { job: { timeLimitSeconds: null } }, []],
  ['a reading just over its cores', { usedCores: 33 }, []],
  ['more than was granted', { usedCores: 40, usedBytes: 9 * GIB }, ['over-cores', 'over-memory']],
  [
    'starved',
    { view: { oomKills: 1, throttledSeconds: 200, swapBytes: GIB } },
    ['oom-kills', 'throttled', 'swapping'],
  ],
  ['ended', { usedCores: 0, job: { phase: 'ended' } }, []],
])('%s', (_, difference, expected) => {
  expect(flags(difference)).toEqual(expected);
});

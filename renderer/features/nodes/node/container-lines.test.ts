import { expect, test } from 'vitest';
import { containerLines } from './container-lines';

test("a new container's limit starts where the container does", () => {
  const container = { id: 'c', name: 'job 42', cpuLimitCores: 2, recent: [{ at: 30, cpuPercent: 50 }] };
  const history = {
    from: 0,
    to: 30,
    stepMs: 10,
    series: [{ part: 'c', values: { usedCores: [null, null, null] } }],
  };
  const [, limit] = containerLines([container], 'cpu', history, 100);
  expect(limit!.points.filter(({ value }) => value !== null)).toEqual([{ at: 30, value: 200 }]);
});

import { expect, test } from 'vitest';
import { renderMetrics } from '../../app/web/metrics/render';
import { listFigures, NODE_FIGURES, PROCESS_FIGURES } from '../../shared/figures';
import { startFakeSite, startSleeper } from './testing/fake-site';
import { finish, pass } from './testing/fake-time';

test('each declared figure reaches views, search, history and metrics', async () => {
  const site = startFakeSite();
  startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  await pass(55);
  const [view] = (await service.call('processes.search', { query: 'user:u2001' })).rows;
  for (const { name, search } of listFigures(PROCESS_FIGURES).filter((figure) => figure.search)) {
    expect(view![name], name).toBeTypeOf('number');
    const found = (operator: string) =>
      service.call('processes.search', { query: `user:u2001 ${search![0]}${operator}0` });
    expect([(await found('>=')).total, (await found('<')).total], name).toEqual([1, 0]);
  }
  expect((await service.call('processes.search', { query: 'user:u2001 load>=0' })).total).toBe(1);

  const { series } = await service.call('history.series', {
    kind: 'node',
    subject: 'n01',
    rangeMs: 3_600_000,
    until: null,
  });
  const metrics = await finish(renderMetrics(service.engine.call));
  // The node has no GPU.
  for (const { history, metric } of listFigures(NODE_FIGURES).filter(({ name }) => name !== 'gpuPercent')) {
    if (history) expect(series[0]!.values[history].at(-1), history).toBeTypeOf('number');
    if (metric) expect(metrics).toContain(`rackwarden_${metric[0]}{node="n01"}`);
  }
});

import { setTimeout as sleep } from 'node:timers/promises';
import { type CDPSession, expect } from '@playwright/test';
import { Desktop } from '../e2e/support/desktop';
import { formatBytes } from '../shared/format';
import { startProbe } from './probes/rpc';
import type { SimulatorProbe } from './probes/simulator';
import { atMost, median, ratioRow, type Row } from './report';

const MINUTE_MS = 60_000;
const ROW_PIXELS = 28;
const OPENINGS = 21;
const SETTLING = { timeout: 10 * MINUTE_MS };

async function openWindow(
  nodes: number,
  processesPerNode: number,
): Promise<{ desktop: Desktop } & AsyncDisposable> {
  const simulator = startProbe<SimulatorProbe>('simulator');
  const { inventory, sshConfig } = await simulator.remote.start(nodes, processesPerNode);
  const desktop = await Desktop.launch(['-i', inventory, '-F', sshConfig]);
  await expect
    .poll(() => desktop.call('fleet.summary', {}), SETTLING)
    .toMatchObject({ value: { states: { live: nodes } } });
  await sleep(20_000);
  return {
    desktop,
    [Symbol.asyncDispose]: () => desktop.close().finally(() => simulator[Symbol.asyncDispose]()),
  };
}

/** From the click on a node's name to the frame after the one that paints its first process. */
const openingScript = (index: number): string => `new Promise((resolve) => {
  const start = performance.now();
  document.querySelectorAll('[aria-label="Nodes"] tbody tr')[${index}].querySelector('button').click();
  const look = () => document.querySelector('[aria-label="Processes"] tbody tr td:nth-child(4)')?.textContent
    ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`;

/** Scrolls down from the first row in 600 frames, and gives the tasks that took more than 50 ms. */
const scrollingScript = (rows: number): string => `new Promise((resolve) => {
  let view = document.querySelector('[aria-label="Processes"][role="grid"]');
  while (getComputedStyle(view).overflowY === 'visible') view = view.parentElement;
  const tasks = [];
  new PerformanceObserver((list) => tasks.push(...list.getEntries().map(({ duration }) => duration))).observe({ type: 'longtask' });
  let frame = 0;
  const step = () => {
    view.scrollTop = (${rows * ROW_PIXELS} * ++frame) / 600;
    if (frame < 600) requestAnimationFrame(step); else setTimeout(() => resolve({ tasks, pixels: view.scrollTop }), 500);
  };
  step();
})`;

async function scrolling({ page }: Desktop, pace: string, rows: number): Promise<Row> {
  await sleep(3000);
  const { tasks, pixels } = await page.evaluate<{ tasks: number[]; pixels: number }>(scrollingScript(rows));
  if (pixels < (rows - 100) * ROW_PIXELS) throw new Error(`The table scrolled only ${pixels} pixels`);
  const longest = tasks.length > 0 ? `, the longest ${Math.max(...tasks)} ms` : '';
  return {
    work: `Scrolling a table of 20,000 rows, ${pace}`,
    figure: `${tasks.length} tasks over 50 ms${longest}`,
    reach: atMost(tasks.length, 0),
  };
}

export async function* window(): AsyncGenerator<Row> {
  {
    await using fleet = await openWindow(1000, 500);
    const openings: number[] = [];
    for (let index = 0; index < OPENINGS; index++) {
      await fleet.desktop.goTo('Nodes');
      await sleep(2000);
      openings.push(await fleet.desktop.page.evaluate<number>(openingScript(index)));
    }
    const figure = `median ${median(openings).toFixed(0)} ms, worst ${Math.max(...openings).toFixed(0)} ms`;
    yield { work: 'Opening one of 1,000 nodes', figure, reach: atMost(median(openings), 100, ' ms') };
  }
  await using crowded = await openWindow(1, 20_000);
  await crowded.desktop.goTo('Nodes');
  await expect(crowded.desktop.nodes.rows).toHaveCount(1);
  await crowded.desktop.page.evaluate(openingScript(0));
  await crowded.desktop.page.getByLabel('Kernel threads').check();
  yield await scrolling(crowded.desktop, '3 rows a frame, as a wheel does', 1800);
  yield await scrolling(crowded.desktop, 'first row to last, as a dragged scroll bar does', 20_000);
}

/** A redraw between a collection and its reading adds megabytes of garbage, so the least of several counts. */
async function retainedHeap(devtools: CDPSession): Promise<number> {
  const sizes: number[] = [];
  while (sizes.length < 5) {
    await devtools.send('HeapProfiler.collectGarbage');
    sizes.push((await devtools.send('Runtime.getHeapUsage')).usedSize);
  }
  return Math.min(...sizes);
}

/** Each minute it visits the screens that have live charts, and ends on the same one. */
export async function* soak(): AsyncGenerator<Row> {
  await using fleet = await openWindow(1000, 500);
  const { desktop } = fleet;
  const devtools = await desktop.page.context().newCDPSession(desktop.page);
  const visit = (screen: string): Promise<void> => expect(() => desktop.goTo(screen)).toPass(SETTLING);
  const start = performance.now();
  const readings: { heap: number; engine: number }[] = [];
  for (let minute = 1; minute <= 60; minute++) {
    await visit('Overview');
    await sleep(10_000);
    await visit('Nodes');
    await expect(desktop.nodes.rows.nth(9)).toBeVisible(SETTLING);
    await desktop.page.evaluate(openingScript(minute % 10));
    await sleep(15_000);
    await visit('Dashboard');
    await sleep(Math.max(0, start + minute * MINUTE_MS - performance.now()));
    const heap = await retainedHeap(devtools);
    const sizes = await desktop.electron.evaluate(({ app }) =>
      app.getAppMetrics().flatMap(({ type, memory }) => (type === 'Utility' ? memory.workingSetSize : [])),
    );
    const engine = 1024 * Math.max(...sizes);
    readings[minute] = { heap, engine };
    console.error(`minute ${minute}: window heap ${formatBytes(heap)}, engine ${formatBytes(engine)}`);
  }
  const [tenth, last] = [readings[10], readings[60]];
  yield ratioRow(
    "The window's heap after an hour, beside its tenth minute",
    last?.heap ?? NaN,
    tenth?.heap ?? NaN,
    1.1,
    formatBytes,
  );
  yield ratioRow(
    "The engine's resident memory, likewise",
    last?.engine ?? NaN,
    tenth?.engine ?? NaN,
    null,
    formatBytes,
  );
}

import { setTimeout as sleep } from 'node:timers/promises';
import { type CDPSession, expect } from '@playwright/test';
import { Desktop } from '../e2e/support/desktop';
import { formatBytes } from '../shared/format';
import { startProbe } from './probes/rpc';
import type { SimulatorProbe } from './probes/simulator';
import { atMost, median, ratioRow, type Row, type Trees } from './report';

const MINUTE_MS = 60_000;
const ROW_PIXELS = 28;
const OPENINGS = 21;
const FRAMES = 600;
const PASSES = 5;
const PROCESS_GRID = `document.querySelector('[aria-label="Processes"][role="grid"]')`;
const SETTLING = { timeout: 10 * MINUTE_MS };

async function openWindow(
  { own }: Trees,
  nodes: number,
  processesPerNode: number,
): Promise<{ desktop: Desktop } & AsyncDisposable> {
  const simulator = startProbe<SimulatorProbe>(own.probes, 'simulator');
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

interface Scrolled {
  /** The length of each that took more than 50 ms. */
  tasks: number[];
  blankFrames: number;
  redraws: number;
  seconds: number;
  lastRow: number;
}

/** A table that drew nothing would have no long tasks, so each frame also looks at the rows in view. */
const scrollingScript = (rows: number): string => `new Promise((resolve) => {
  const view = ${PROCESS_GRID};
  const drawn = view.getElementsByTagName('tr');
  const lastRow = () => Number(drawn[drawn.length - 1].ariaRowIndex);
  const seen = { tasks: [], blankFrames: 0, redraws: 0, lastRow: lastRow() };
  new PerformanceObserver((list) => seen.tasks.push(...list.getEntries().map(({ duration }) => duration))).observe({ type: 'longtask' });
  const start = performance.now();
  let frame = 0;
  const step = () => {
    view.scrollTop = (${rows * ROW_PIXELS} * ++frame) / ${FRAMES};
    const [head, first, last] = [drawn[0], drawn[1], drawn[drawn.length - 1]].map((row) => row?.getBoundingClientRect());
    if (!first || first.top > head.bottom + 1 || last.bottom < head.top + view.clientHeight - 1) seen.blankFrames++;
    if (seen.lastRow !== lastRow()) seen.redraws++;
    seen.lastRow = lastRow();
    if (frame < ${FRAMES}) return requestAnimationFrame(step);
    seen.seconds = (performance.now() - start) / 1000;
    setTimeout(() => resolve({ ...seen, lastRow: lastRow() }), 500);
  };
  step();
})`;

async function* scrolling({ page }: Desktop, pace: string, rows: number): AsyncGenerator<Row> {
  const passes: Scrolled[] = [];
  while (passes.length < PASSES) {
    await page.evaluate(`${PROCESS_GRID}.scrollTo(0, 0)`);
    await sleep(3000);
    const pass = await page.evaluate<Scrolled>(scrollingScript(rows));
    if (pass.lastRow < rows - 100) throw new Error(`The table came only to row ${pass.lastRow}`);
    passes.push(pass);
  }
  const total = (figure: 'blankFrames' | 'redraws' | 'seconds'): number =>
    passes.reduce((sum, pass) => sum + pass[figure], 0);
  const perSecond = (count: number): string => (count / total('seconds')).toFixed(0);
  const tasks = passes.flatMap((pass) => pass.tasks);
  const longest = tasks.length > 0 ? `, the longest ${Math.max(...tasks)} ms` : '';
  yield {
    work: `Scrolling a table of 20,000 rows ${PASSES} times, ${pace}`,
    figure: `${tasks.length} tasks over 50 ms${longest}`,
    reach: atMost(tasks.length, 0),
  };
  yield {
    work: 'its frames',
    figure: `${perSecond(PASSES * FRAMES)} a second, ${perSecond(total('redraws'))} of them with new rows; ${total('blankFrames')} had a gap`,
    reach: atMost(total('blankFrames'), 0, ' with a gap'),
  };
}

export async function* window(trees: Trees): AsyncGenerator<Row> {
  {
    await using fleet = await openWindow(trees, 1000, 500);
    const openings: number[] = [];
    for (let index = 0; index < OPENINGS; index++) {
      await fleet.desktop.goTo('Nodes');
      // The list is polled every 2 s, and the clicks must fall evenly over that period.
      await sleep(2000 + (2000 * index) / OPENINGS);
      openings.push(await fleet.desktop.page.evaluate<number>(openingScript(index)));
    }
    const slow = openings.filter((taken) => taken > 100).length;
    const figure = `median ${median(openings).toFixed(0)} ms, first ${openings[0]?.toFixed(0)} ms, worst ${Math.max(...openings).toFixed(0)} ms; ${slow} of ${OPENINGS} over 100 ms`;
    yield { work: 'Opening one of 1,000 nodes', figure, reach: atMost(median(openings), 100, ' ms') };
  }
  await using crowded = await openWindow(trees, 1, 20_000);
  await crowded.desktop.goTo('Nodes');
  await expect(crowded.desktop.nodes.rows).toHaveCount(1);
  await crowded.desktop.page.evaluate(openingScript(0));
  await crowded.desktop.page.getByLabel('Kernel threads').check();
  yield* scrolling(crowded.desktop, '3 rows a frame, as a wheel does', 1800);
  yield* scrolling(crowded.desktop, 'first row to last, as a dragged scroll bar does', 20_000);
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
export async function* soak(trees: Trees): AsyncGenerator<Row> {
  await using fleet = await openWindow(trees, 1000, 500);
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

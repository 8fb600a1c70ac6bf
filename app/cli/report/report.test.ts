import { expect, test } from 'vitest';
import { readReport } from '../../../main/engine/read-report';
import { newHome } from '../../../main/report/history/testing/recorded';
import { reportPage } from './page';
import { reportLines } from './text';

const DEMO = { id: 'demo-1', name: 'Demo', spec: { targets: { kind: 'demo', nodes: 20 } } } as const;

function demoReport(days: number, home = newHome()) {
  const until = new Date().setHours(0, 0, 0, 0);
  return {
    cluster: 'Demo',
    ...readReport(home, DEMO, { since: until - days * 86_400_000, until }, expect.unreachable),
  };
}

test('the demo has a past, which asking twice does not double', () => {
  const home = newHome();
  const { allocations } = demoReport(30, home);
  expect(allocations.accounts).toHaveLength(5);
  expect(demoReport(30, home).allocations).toEqual(allocations);
});

test('it says when the record is shorter than the period, and only then', async () => {
  const note = 'The record is shorter than the period';
  expect(reportLines(demoReport(30)).join()).not.toContain(note);
  expect(reportLines(demoReport(90)).join()).toContain(note);
  expect(await reportPage([demoReport(90)])).toContain(note);
});

test('the page has a bar for each day, and a name stays text in it', async () => {
  const report = demoReport(30);
  report.cluster = report.allocations.accounts[0]!.account = '<script>"';
  const page = await reportPage([report]);
  expect(page.match(/class="rogue"/g)).toHaveLength(30);
  expect(page).toContain('&lt;script&gt;&quot;');
  expect(page).not.toContain('<script');
});

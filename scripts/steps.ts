import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FAILURES_VARIABLE } from '../e2e/support/failures';

function runStep(name: string, command: string): { passed: boolean; summary: string } {
  console.log(`\n== ${name}: ${command}`);
  const folder = mkdtempSync(join(tmpdir(), 'rackwarden-step-'));
  const list = join(folder, 'failures');
  const env = { ...process.env, [FAILURES_VARIABLE]: list };
  const started = performance.now();
  const passed = spawnSync(command, { shell: true, stdio: 'inherit', env }).status === 0;
  const seconds = Math.round((performance.now() - started) / 1000);
  const failures = readFileSync(list, { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean);
  rmSync(folder, { recursive: true });
  const heading = `${passed ? 'ok    ' : 'FAILED'}  ${name} (${seconds} s)`;
  return { passed, summary: [heading, ...failures].join('\n          ') };
}

/** Runs each named shell command, then prints a summary. A failed step does not hide the ones after it. */
export function runSteps(steps: Record<string, string>): void {
  const results = Object.entries(steps).map(([name, command]) => runStep(name, command));
  console.log(`\n${results.map(({ summary }) => summary).join('\n')}`);
  if (results.some(({ passed }) => !passed)) process.exitCode = 1;
}

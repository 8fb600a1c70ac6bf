import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FAILURES_VARIABLE } from '../e2e/support/failures';
import { ensureElectron } from './setup/electron';
import { runScript, SetupError } from './setup/setup-error';

const steps = {
  Format: 'oxfmt --check',
  Lint: 'npm run --silent lint',
  Types: 'npm run --silent typecheck',
  Build: 'npm run --silent build',
  'Unit tests': 'vitest run --project unit',
  'Lab tests': 'vitest run --project lab',
  Playwright: 'playwright test',
};

/** Only root runs the lab, and only on Debian 12 are the package names known to be right. */
function checkLabPackages(): void {
  if (process.platform !== 'linux' || process.getuid?.() !== 0) return;
  if (!readFileSync('/etc/os-release', 'utf8').includes('VERSION_CODENAME=bookworm')) return;
  const check = spawnSync('scripts/setup/install-debian-packages.sh', ['--check'], { encoding: 'utf8' });
  if (check.status !== 0) throw new SetupError(check.stderr.trimEnd());
}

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

await runScript(() => {
  checkLabPackages();
  ensureElectron();
  // A failed step does not hide the ones after it.
  const results = Object.entries(steps).map(([name, command]) => runStep(name, command));
  console.log(`\n${results.map(({ summary }) => summary).join('\n')}`);
  if (results.some(({ passed }) => !passed)) process.exitCode = 1;
});

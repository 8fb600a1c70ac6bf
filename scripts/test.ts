import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { ensureElectron } from './setup/electron';
import { runScript, SetupError } from './setup/setup-error';
import { runSteps } from './steps';

const steps = {
  Format: 'oxfmt --check',
  Lint: 'npm run --silent lint',
  Types: 'npm run --silent typecheck',
  Build: 'npm run --silent build',
  'Unit tests': 'vitest run --project "unit*"',
  'Lab tests': 'vitest run --project lab',
  Playwright: 'playwright test --project console',
};

/** Only root runs the lab, and only on Debian 12 and 13 are the package names known to be right. */
function checkLabPackages(): void {
  if (process.platform !== 'linux' || process.getuid?.() !== 0) return;
  if (!/^VERSION_CODENAME=(bookworm|trixie)$/m.test(readFileSync('/etc/os-release', 'utf8'))) return;
  const check = spawnSync('scripts/setup/install-debian-packages.sh', ['--check'], { encoding: 'utf8' });
  if (check.status !== 0) throw new SetupError(check.stderr.trimEnd());
}

await runScript(() => {
  checkLabPackages();
  ensureElectron();
  runSteps(steps);
});

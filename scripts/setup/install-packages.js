// Plain JavaScript with no imports from npm, because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { lstatSync } from 'node:fs';

const stat = (path) => lstatSync(path, { throwIfNoEntry: false });

// A linked node_modules is another checkout's, and `npm ci` would empty it.
const isBorrowed = stat('node_modules')?.isSymbolicLink();
const isCurrent =
  (stat('node_modules/.package-lock.json')?.mtimeMs ?? 0) >= stat('package-lock.json').mtimeMs;

if (!isBorrowed && !isCurrent) {
  console.error('Installing packages...');
  const install = spawnSync('npm ci --include=dev --no-global --loglevel=error', {
    shell: true,
    stdio: 'inherit',
  });
  process.exitCode = install.status ?? 1;
}

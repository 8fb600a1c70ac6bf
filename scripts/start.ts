import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { condaElectron } from './setup/conda-electron';
import { hasDisplay } from './setup/display';
import { ensureElectron, sandboxArgs } from './setup/electron';
import { runScript, SetupError } from './setup/setup-error';

const setuidBit = 0o4000;

/** Chromium's sandbox needs user namespaces, which some distributions deny, or else a setuid helper. */
function checkSandbox(electronDir: string): void {
  if (process.platform !== 'linux' || sandboxArgs.length > 0) return;
  const helper = join(electronDir, 'chrome-sandbox');
  if (statSync(helper).mode & setuidBit || spawnSync('unshare', ['--map-root-user', 'true']).status === 0)
    return;
  throw new SetupError(
    `This machine denies user namespaces, so Electron's sandbox needs its helper:\n  sudo chown root '${helper}' && sudo chmod 4755 '${helper}'`,
  );
}

await runScript(() => {
  if (!hasDisplay()) {
    throw new SetupError(
      [
        'There is no display to open the console on. Run this from a desktop, or log in with `ssh -X`,',
        'or use the same console in a browser:',
        '  npx rackwarden serve --demo',
      ].join('\n'),
    );
  }
  const { dir, executable } = ensureElectron();
  checkSandbox(dir);
  // An editor's terminal may have set this, and it makes Electron a bare Node.
  delete process.env.ELECTRON_RUN_AS_NODE;
  // That copy lacks Electron's own GL libraries, and would fail to start a GPU process three times over.
  const gpuArgs = dir === condaElectron.dir ? ['--disable-gpu'] : [];
  const app = spawnSync(executable, ['.', ...sandboxArgs, ...gpuArgs, ...process.argv.slice(2)], {
    stdio: 'inherit',
  });
  process.exitCode = app.status ?? 1;
});

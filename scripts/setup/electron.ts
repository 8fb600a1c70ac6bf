import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { condaElectron, installCondaElectron } from './conda-electron';
import { SetupError } from './setup-error';

export interface Electron {
  version: string;
  dir: string;
  executable: string;
}

const packageDir = dirname(createRequire(import.meta.url).resolve('electron/package.json'));

/** Chromium refuses to start as root with its sandbox on. */
export const sandboxArgs = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

function installedElectron(): Electron | null {
  const dir = join(packageDir, 'dist');
  const pathFile = join(packageDir, 'path.txt');
  if (!existsSync(pathFile)) return existsSync(condaElectron.executable) ? condaElectron : null;
  return {
    version: readFileSync(join(dir, 'version'), 'utf8').trim(),
    dir,
    executable: join(dir, readFileSync(pathFile, 'utf8')),
  };
}

function installElectron(): Electron {
  console.error('Downloading Electron...');
  const download = spawnSync(process.execPath, [join(packageDir, 'install.js')], { encoding: 'utf8' });
  const official = installedElectron();
  if (official) return official;

  const failure = `Electron's download failed (${download.stderr.split('\n')[0]}).`;
  if (
    process.platform !== 'linux' ||
    process.arch !== 'x64' ||
    spawnSync('micromamba', ['--version']).error
  ) {
    throw new SetupError(
      `${failure}\nSet ELECTRON_MIRROR to a mirror that you can reach or, on x86-64 Linux, install micromamba.`,
    );
  }
  console.error(`${failure} Taking Electron ${condaElectron.version} from conda-forge...`);
  installCondaElectron();
  return condaElectron;
}

function checkLibraries({ executable }: Electron): void {
  const linked = spawnSync('ldd', [executable], { encoding: 'utf8' }).stdout ?? '';
  const missing = new Set([...linked.matchAll(/(\S+) => not found/g)].map(([, name]) => name));
  if (missing.size === 0) return;
  throw new SetupError(
    [
      `Electron needs libraries that this machine lacks: ${[...missing].join(', ')}. Install them with`,
      '  Debian, Ubuntu:  sudo apt-get install libgtk-3-0 libnss3 libasound2 libgbm1',
      '                   (from Ubuntu 24.04 and Debian 13, libasound2 is named libasound2t64)',
      '  Fedora, RHEL:    sudo dnf install gtk3 nss alsa-lib mesa-libgbm',
    ].join('\n'),
  );
}

/** An Electron that can run here, fetched on first use. */
export function ensureElectron(): Electron {
  const electron = installedElectron() ?? installElectron();
  if (process.platform === 'linux') checkLibraries(electron);
  return electron;
}

import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { build } from 'electron-builder';
import { buildDeb } from './packaging/deb';
import { ensureElectron } from './setup/electron';
import { runScript, SetupError } from './setup/setup-error';

await runScript(async () => {
  const electron = ensureElectron();
  const output = resolve(process.argv[2] ?? 'release');
  let unpacked = '';
  await build({
    config: {
      extends: './electron-builder.yml',
      directories: { output },
      electronDist: electron.dir,
      electronVersion: electron.version,
      afterPack: ({ appOutDir }) => void (unpacked = appOutDir),
    },
  });
  if (process.platform !== 'linux') return;

  console.log(`The app:     ${unpacked}`);
  if (spawnSync('dpkg-deb', ['--version']).error) throw new SetupError('For the .deb too, install dpkg.');
  console.log(`The package: ${buildDeb(unpacked)}`);
});

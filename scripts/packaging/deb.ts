import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { author, description, version } from '../../package.json';

const name = 'rackwarden-desktop';
const appDir = 'opt/Rackwarden';

const files = {
  [`usr/share/applications/${name}.desktop`]: `packaging/${name}.desktop`,
  [`usr/share/icons/hicolor/scalable/apps/${name}.svg`]: 'renderer/ui/logo.svg',
  [`usr/share/doc/${name}/copyright`]: 'LICENSE',
  [`usr/share/doc/${name}/manual`]: 'docs',
};

function run(command: string, ...args: string[]): string {
  return execFileSync(command, args, { encoding: 'utf8' }).trim();
}

function control(architecture: string, kibibytes: number): string {
  return `Package: ${name}
Version: ${version}
Architecture: ${architecture}
Maintainer: ${author}
Installed-Size: ${kibibytes}
Depends: libgtk-3-0t64 | libgtk-3-0, libnss3, libasound2t64 | libasound2, libgbm1
Recommends: openssh-client, libnotify4
Section: admin
Priority: optional
Description: console for rogue processes on cluster nodes
 ${description}.
`;
}

/** Makes a .deb of the unpacked app, beside it, and gives its path. */
export function buildDeb(unpacked: string): string {
  const root = join(dirname(unpacked), 'deb');
  const architecture = run('dpkg', '--print-architecture');
  const deb = join(dirname(unpacked), `${name}_${version}_${architecture}.deb`);
  rmSync(root, { recursive: true, force: true });

  cpSync(unpacked, join(root, appDir), { recursive: true });
  for (const [target, source] of Object.entries(files))
    cpSync(source, join(root, target), { recursive: true });
  mkdirSync(join(root, 'usr/bin'));
  symlinkSync(`/${appDir}/${name}`, join(root, 'usr/bin', name));
  mkdirSync(join(root, 'DEBIAN'));
  writeFileSync(join(root, 'DEBIAN/control'), control(architecture, parseInt(run('du', '-sk', root))));

  run('chmod', '-R', 'u=rwX,go=rX', root);
  // Where user namespaces are denied, Chromium's sandbox needs this helper to be setuid root.
  chmodSync(join(root, appDir, 'chrome-sandbox'), 0o4755);
  run('dpkg-deb', '--build', '--root-owner-group', '-Zzstd', '-z6', root, deb);
  rmSync(root, { recursive: true });
  return deb;
}

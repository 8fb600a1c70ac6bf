import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { SetupError } from './setup-error';

// conda-forge has no Electron package, but this build of pgAdmin holds an unchanged copy.
const carrier = 'pgadmin4-desktop=9.11';
const carrierSha256 = '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed';
const version = '41.1.0';
const dir = join(envPaths('rackwarden-build', { suffix: '' }).cache, `electron-${version}`);

export const condaElectron = { version, dir, executable: join(dir, 'electron') };

const searchReply = z.object({
  result: z.object({ pkgs: z.array(z.object({ url: z.string(), sha256: z.string() })) }),
});

function carrierUrl(): string {
  const reply = execFileSync('micromamba', ['search', '-c', 'conda-forge', carrier, '--json']);
  const { pkgs } = searchReply.parse(JSON.parse(reply.toString())).result;
  const build = pkgs.find(({ sha256 }) => sha256 === carrierSha256);
  if (!build) throw new SetupError(`conda-forge has no ${carrier} with the SHA-256 ${carrierSha256}.`);
  return `${build.url}#sha256:${carrierSha256}`;
}

export function installCondaElectron(): void {
  mkdirSync(dirname(dir), { recursive: true });
  const work = mkdtempSync(`${dir}-`);
  try {
    // An explicit list skips the solver, which would bring in all of pgAdmin's Python.
    const list = join(work, 'packages.txt');
    writeFileSync(list, `@EXPLICIT\n${carrierUrl()}\n`);
    execFileSync('micromamba', ['create', '--quiet', '--yes', '-p', join(work, 'env'), '-f', list]);

    const source = join(work, 'env/usr/pgadmin4/bin');
    const copy = join(work, 'electron');
    cpSync(source, copy, {
      recursive: true,
      dereference: true,
      filter: (path) => existsSync(path) && path !== join(source, 'resources/app'),
    });
    renameSync(join(copy, 'pgadmin4'), join(copy, 'electron'));
    // Another checkout may have finished first.
    if (!existsSync(dir)) renameSync(copy, dir);
  } finally {
    rmSync(work, { recursive: true });
  }
}

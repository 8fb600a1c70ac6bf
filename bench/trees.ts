import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'vite';

/** A built version of the product. */
export interface Tree {
  name: string;
  probes: string;
  cli: string;
}

const CACHE = '.cache/bench';
const WORKER = 'main/engine/threads/worker.ts';

async function buildProbes(root: string, names: readonly string[]): Promise<string> {
  const input = Object.fromEntries(names.map((name) => [name, join(root, `bench/probes/${name}.ts`)]));
  if (existsSync(join(root, WORKER))) input.worker = join(root, WORKER);
  const outDir = resolve(root, CACHE, 'probes');
  // Bundled as the command line is, so that each thread loads what it does there.
  await build({
    root,
    configFile: false,
    logLevel: 'warn',
    ssr: { noExternal: true, external: ['ssh2', 'libsql'] },
    build: { ssr: true, target: 'node20', outDir, rolldownOptions: { input } },
  });
  return outDir;
}

export async function thisTree(): Promise<Tree> {
  const probes = await buildProbes(resolve('.'), ['engine', 'simulator']);
  return { name: 'this tree', probes, cli: resolve('dist/cli/rackwarden.js') };
}

/** That commit's product, with this tree's probe and packages. */
export async function treeAt(commit: string): Promise<Tree> {
  const id = execFileSync(
    'git',
    ['rev-parse', '--short', '--verify', '--end-of-options', `${commit}^{commit}`],
    {
      encoding: 'utf8',
      stdio: 'pipe',
    },
  ).trim();
  const root = resolve(CACHE, id);
  if (!existsSync(root)) {
    const unfinished = `${root}.part`;
    rmSync(unfinished, { recursive: true, force: true });
    mkdirSync(unfinished, { recursive: true });
    execFileSync('tar', ['-xC', unfinished], {
      input: execFileSync('git', ['archive', id], { maxBuffer: 2 ** 30 }),
    });
    symlinkSync(resolve('node_modules'), join(unfinished, 'node_modules'));
    execFileSync('npx', ['tsx', 'scripts/build.ts', 'cli'], { cwd: unfinished, stdio: 'inherit' });
    renameSync(unfinished, root);
  }
  cpSync('bench/probes', join(root, 'bench/probes'), { recursive: true });
  return { name: id, probes: await buildProbes(root, ['engine']), cli: join(root, 'dist/cli/rackwarden.js') };
}

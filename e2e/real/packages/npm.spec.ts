import { execFile, spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@playwright/test';
import { needsLab } from '../../lab/playwright';
import { startRogueLab, type RogueLab } from '../../support/rogue-lab';
import { whenServing } from '../../support/served';

needsLab();
test.describe.configure({ timeout: 600_000 });

// As on a head node with no compiler, where ssh2 goes without its optional add-ons.
const env = { ...process.env, CC: 'false', CXX: 'false', npm_config_prefer_offline: 'true' };
const run = async (cwd: string, command: string, ...args: string[]) =>
  (await promisify(execFile)(command, args, { cwd, env })).stdout;

let work: string;
let repository: string;
let lab: RogueLab;
let roguePid: number;

test.beforeAll(async () => {
  work = mkdtempSync(join(tmpdir(), 'rackwarden-npm-'));
  // A repository of the working tree as it is, so that building the package leaves this checkout's dist alone.
  repository = join(work, 'rackwarden.git');
  const git = (...args: string[]) => run('.', 'git', `--git-dir=${repository}`, '--work-tree=.', ...args);
  await run(work, 'git', 'init', '--bare', repository);
  await git('add', '--all');
  await git('-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '--message=Test');
  lab = await startRogueLab();
  roguePid = await lab.plantRogue(9001);
});

test.afterAll(async () => {
  await lab.close();
  rmSync(work, { recursive: true });
});

async function pack(): Promise<string> {
  const clone = join(work, 'clone');
  await run(work, 'git', 'clone', repository, clone);
  symlinkSync(realpathSync('node_modules'), join(clone, 'node_modules'));
  const printed = await run(clone, 'npm', 'pack', '--silent');
  return join(clone, printed.trim().split('\n').at(-1)!);
}

const sources = { 'npm pack': pack, 'a git URL': async () => `git+${pathToFileURL(repository).href}` };

for (const [name, source] of Object.entries(sources)) {
  test(`installed from ${name}, the package scans and serves`, async () => {
    const prefix = join(work, name);
    mkdirSync(prefix);
    writeFileSync(join(prefix, 'package.json'), '{}');
    await run(prefix, 'npm', 'install', await source());
    expect(existsSync(join(prefix, 'node_modules/electron'))).toBe(false);

    const bin = join(prefix, 'node_modules/.bin/rackwarden');
    const options = { cwd: prefix, env: { ...process.env, RACKWARDEN_HOME: join(prefix, 'home') } };
    const scan = await promisify(execFile)(bin, ['scan', ...lab.targets, '--json'], options).catch(
      (error) => error,
    );
    expect(scan.code, scan.stderr).toBe(1);
    expect(JSON.parse(scan.stdout).nodes[0].processes).toMatchObject([{ pid: roguePid, verdict: 'rogue' }]);

    const served = await whenServing(spawn(bin, ['serve', ...lab.targets, '--port', '0'], options));
    try {
      await expect.poll(async () => (await served.ask('fleet.summary')).counts.rogue).toBe(1);
      const page = await (await fetch(served.origin)).text();
      const script = /<script[^>]* src="([^"]+)"/.exec(page)![1]!;
      expect((await fetch(new URL(script, served.origin))).status).toBe(200);
    } finally {
      expect(await served.stop()).toBe(0);
    }
  });
}

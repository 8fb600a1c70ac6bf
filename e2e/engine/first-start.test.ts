import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ensureElectron } from '../../scripts/setup/electron';
import { startLab, type Lab } from '../lab';
import { describeLab } from '../lab/vitest';
import { checkoutFolders } from '../support/head-lab';

it("leaves a linked node_modules alone, since it is another checkout's", () => {
  const dir = mkdtempSync(join(tmpdir(), 'rackwarden-clone-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(join(dir, 'other/some-package'), { recursive: true });
  symlinkSync('other', join(dir, 'node_modules'));
  writeFileSync(join(dir, 'package.json'), '{}');
  writeFileSync(join(dir, 'package-lock.json'), '{"lockfileVersion":3,"packages":{}}');

  expect(
    spawnSync(process.execPath, [resolve('scripts/setup/install-packages.js')], { cwd: dir }).status,
  ).toBe(0);
  expect(readdirSync(join(dir, 'other'))).toEqual(['some-package']);
});

describeLab('starting on a machine that lacks something', () => {
  let lab: Lab;
  beforeAll(async () => {
    lab = await startLab({
      share: [...checkoutFolders, ensureElectron().dir],
      setup: 'rm /usr/lib/*/libnss3.so',
    });
  });
  afterAll(() => lab.close());

  const start = (variables: string) =>
    lab
      .node('n01')
      .tryRun(
        `cd '${process.cwd()}' && HOME='${homedir()}' XDG_CACHE_HOME='${process.env.XDG_CACHE_HOME ?? ''}' ${variables} '${process.execPath}' --import=tsx scripts/start.ts`,
      );

  it('offers the browser console where there is no display', async () => {
    expect(await start('')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('npx rackwarden serve --demo'),
    });
  });

  it('names a missing library and the command that installs it', async () => {
    const { status, stderr } = await start('DISPLAY=:0');
    expect(status).toBe(1);
    expect(stderr).toMatch(/lacks: libnss3\.so\..*\n.*sudo apt-get install .*libnss3/);
  });
});

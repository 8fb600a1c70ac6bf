import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const PROBES = {
  'main/rules/probe.ts': "export type { Fleet } from '../fleet/fleet';",
  'main/report/probe.ts': "export const load = (): unknown => import('../act/reap/plan');",
  'main/node/parse/probe.ts': "export type Probe = import('../model/snapshot').Process;",
  'renderer/features/reap/probe.ts': "export * from '../inbox/inbox-rows';",
  'main/report/views/probe.ts': "export * from '../../base/sqlite/database';",
  'app/cli/probe.ts': "export type { Fleet } from '../../main/fleet/fleet';",
};

test('the linter refuses an import that goes up or across, of a type too', () => {
  const allowed = 'main/fleet/probe.ts';
  const files = { ...PROBES, [allowed]: "export * from '../rules/judge';" };
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'rackwarden-lint-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const file of ['.oxlintrc.json', 'package.json', 'scripts/lint'])
    cpSync(file, join(root, file), { recursive: true });
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), `${text}\n`);
  }
  const { stdout } = spawnSync(resolve('node_modules/.bin/oxlint'), ['-f', 'unix'], {
    cwd: root,
    encoding: 'utf8',
  });
  const refused = stdout.match(/^\S+(?=:\d+:\d+: .*(?:floors|restricted-imports))/gm);
  expect(new Set(refused)).toEqual(new Set(Object.keys(PROBES)));
});

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

// Root may write anything, and a process cannot stop being root for a while, so a child does the work.
const SCRIPT = `
  import fs from 'node:fs';
  import { AuditLog } from ${JSON.stringify(join(import.meta.dirname, 'audit-log.ts'))};
  const root = process.argv[1];
  if (process.getuid() === 0) {
    fs.chownSync(root, 65534, 65534);
    process.setuid(65534);
  }
  const entry = (pid) => ({ at: 1, cluster: 'c', requestId: 'r', operator: 'o', event: 'intent', action: 'TERM', pid });
  const pids = (log) => log.query({ limit: 9 }).entries.map(({ pid }) => pid);
  const attempt = (work) => { try { return work() ?? 'done'; } catch (error) { return error.message.replace(root, ''); } };
  const source = new AuditLog(root + '/source');
  source.append([entry(1)]);
  source.finish('r');
  source.append([entry(2)]);

  const results = {};
  for (const [name, suffixes, fileMode, folderMode] of [
    ['file', [''], 0o444, 0o755],
    ['folder #1?', [''], 0o644, 0o555],
    ['wal', ['', '-wal'], 0o444, 0o555],
    ['wal and index', ['', '-wal', '-shm'], 0o444, 0o555],
  ]) {
    const home = root + '/' + name;
    const setModes = (ofFiles, ofFolder) => {
      for (const suffix of suffixes) fs.chmodSync(home + '/audit.db' + suffix, ofFiles);
      fs.chmodSync(home, ofFolder);
    };
    fs.mkdirSync(home);
    for (const suffix of suffixes) fs.copyFileSync(root + '/source/audit.db' + suffix, home + '/audit.db' + suffix);
    setModes(fileMode, folderMode);
    const log = new AuditLog(home);
    const result = { read: attempt(() => pids(log)), write: attempt(() => log.append([entry(3)])) };
    result.filesAdded = fs.readdirSync(home).length - suffixes.length;
    setModes(0o644, 0o755);
    // SQLite keeps an index that it mapped read-only until its statements are collected.
    if (!suffixes.includes('-shm')) result.mended = attempt(() => (log.append([entry(4)]), pids(log)));
    results[name] = result;
  }
  console.log(JSON.stringify(results));
`;

test('a log that may not be written is read whole, is named in the refusal, and works once it is mended', () => {
  const root = mkdtempSync(join(tmpdir(), 'rackwarden-read-only-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const args = ['--import', 'tsx', '--input-type=module', '-e', SCRIPT, root];
  const refused = (name) => ({
    write: `/${name}/audit.db: attempt to write a readonly database`,
    filesAdded: 0,
  });
  expect(JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }))).toEqual({
    file: { read: [1], ...refused('file'), mended: [4, 1] },
    'folder #1?': { read: [1], ...refused('folder #1?'), mended: [4, 1] },
    wal: { read: [2, 1], ...refused('wal'), mended: [4, 2, 1] },
    'wal and index': { read: [2, 1], ...refused('wal and index') },
  });
}, 120_000);

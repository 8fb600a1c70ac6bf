import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { inTransaction, NewerFormatError, openDatabase } from './database';

const folder = mkdtempSync(join(tmpdir(), 'rackwarden-database-'));
afterAll(() => rmSync(folder, { recursive: true }));
const FIRST = 'CREATE TABLE notes (text TEXT)';
const SECOND = "ALTER TABLE notes ADD COLUMN author TEXT DEFAULT 'nobody'";

test('an older file is migrated and keeps its rows', () => {
  const file = join(folder, 'nested', 'older.db');
  openDatabase(file, [FIRST]).exec("INSERT INTO notes VALUES ('kept')");
  const database = openDatabase(file, [FIRST, SECOND]);
  expect(database.prepare('SELECT * FROM notes').all()).toEqual([{ text: 'kept', author: 'nobody' }]);
  expect(database.prepare('PRAGMA journal_mode').pluck().all()).toEqual(['wal']);
});

test('a newer file is refused', () => {
  const file = join(folder, 'newer.db');
  openDatabase(file, [FIRST, SECOND]).close();
  expect(() => openDatabase(file, [FIRST])).toThrow(NewerFormatError);
});

test('a failed migration leaves the file at its old version', () => {
  const file = join(folder, 'failed.db');
  openDatabase(file, [FIRST]).close();
  expect(() => openDatabase(file, [FIRST, SECOND, 'NOT SQL'])).toThrow(/syntax/);
  expect(openDatabase(file, [FIRST, SECOND]).prepare('SELECT author FROM notes').all()).toEqual([]);
});

test('a file that is no database is left as it was', () => {
  const file = join(folder, 'text.db');
  const text = 'not a database\n'.repeat(100);
  writeFileSync(file, text);
  expect(() => openDatabase(file, [FIRST])).toThrow(`${file}: file is not a database`);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test('a full database is reported as full', () => {
  const database = openDatabase(join(folder, 'full.db'), [FIRST]);
  database.exec('PRAGMA max_page_count = 4');
  const write = () => database.exec('INSERT INTO notes VALUES (zeroblob(100000))');
  expect(() => inTransaction(database, write)).toThrow(/full\.db: database or disk is full/);
  expect(database.inTransaction).toBe(false);
});

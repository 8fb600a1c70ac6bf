import { existsSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDamage } from '../../../base/sqlite/connection';
import { inTransaction, openDatabase, type Database } from '../../../base/sqlite/database';
import { addMissingFigures, HISTORY_MIGRATIONS } from './schema';

type Parameter = string | number | null;

export interface Sql {
  all<Row>(text: string, ...parameters: Parameter[]): Row[];
  run(text: string, ...parameters: Parameter[]): void;
}

interface Opened {
  database: Database;
  sql: Sql;
}

/** A wait for another console's write stalls the whole engine, and the batch can be written later. */
const SETTINGS =
  'PRAGMA busy_timeout = 1000; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216';

/** An escaped backslash, or an escape that SQLite would turn into a cut or into invalid UTF-8. */
const JSON_ESCAPES = /\\\\|\\u(?:0000|d[89a-f]..)/g;

/** Many rows as one parameter, for `json_each`: a call into SQLite costs far more than a row does. */
export function asJson(rows: unknown): string {
  return JSON.stringify(rows).replace(JSON_ESCAPES, (escape) => (escape.length === 2 ? escape : '\uFFFD'));
}

export function historyPath(home: string, clusterId: string): string {
  return join(home, 'history', `${clusterId}.db`);
}

function sqlOver(database: Database): Sql {
  const statements = new Map<string, ReturnType<Database['prepare']>>();
  const prepared = (text: string): ReturnType<Database['prepare']> => {
    const statement = statements.get(text) ?? database.prepare(text);
    statements.set(text, statement);
    return statement;
  };
  return {
    all: <Row>(text: string, ...parameters: Parameter[]) => prepared(text).all(parameters) as Row[],
    run: (text, ...parameters) => void prepared(text).run(parameters),
  };
}

/** One cluster's history. It opens on first use, and starts afresh beside a file that proves damaged. */
export class HistoryFile {
  private opened: Opened | null = null;
  private inode: number | undefined;

  /** Without `onSetAside`, a damaged file is left where it is and the error is thrown. */
  constructor(
    readonly path: string,
    private readonly onSetAside?: (keptAs: string) => void,
  ) {}

  read<Result>(work: (sql: Sql) => Result): Result {
    return this.use(({ sql }) => work(sql));
  }

  write(work: (sql: Sql) => void): void {
    this.use(({ database, sql }) => {
      inTransaction(database, () => work(sql));
      database.exec('PRAGMA incremental_vacuum(4096)');
    });
  }

  close(): void {
    this.opened?.database.close();
    this.opened = null;
  }

  private use<Result>(work: (opened: Opened) => Result): Result {
    try {
      return work(this.open());
    } catch (error) {
      if (!isDamage(error) || !this.onSetAside) throw error;
      const keptAs = `${this.path}.damaged-${new Date().toISOString().replaceAll(/\D/g, '')}`;
      for (const suffix of ['-wal', '-shm', '']) {
        if (existsSync(this.path + suffix)) renameSync(this.path + suffix, keptAs + suffix);
      }
      this.onSetAside(keptAs);
      return work(this.open());
    }
  }

  private open(): Opened {
    // Another console may have set the file aside, or someone may have removed it.
    if (statSync(this.path, { throwIfNoEntry: false })?.ino !== this.inode) this.close();
    if (this.opened) return this.opened;
    const database = openDatabase(this.path, HISTORY_MIGRATIONS);
    try {
      database.exec(SETTINGS);
      addMissingFigures(database);
    } catch (error) {
      database.close();
      throw error;
    }
    this.opened = { database, sql: sqlOver(database) };
    this.inode = statSync(this.path).ino;
    return this.opened;
  }
}

/** A read-only file of an earlier release lacks what has been added since. */
export function hasColumn(sql: Sql, table: string, column: string): boolean {
  return sql.all('SELECT 1 FROM pragma_table_info(?) WHERE name = ?', table, column).length > 0;
}

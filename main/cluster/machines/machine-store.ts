import { join } from 'node:path';
import { inTransaction } from '../../base/sqlite/database';
import { SharedFile } from '../../base/sqlite/shared-file';
import type { Machine } from './machine';

const MIGRATIONS = [
  `CREATE TABLE machines (
     cluster TEXT NOT NULL,
     name TEXT NOT NULL,
     machine TEXT NOT NULL,
     PRIMARY KEY (cluster, name)
   ) WITHOUT ROWID`,
];

export interface StoredMachine {
  cluster: string;
  name: string;
  machine: Machine;
}

/** The machine that each cluster of a data folder last found behind each of its names. */
export class MachineStore {
  readonly file: SharedFile;

  constructor(home: string) {
    this.file = new SharedFile(join(home, 'machines.db'), MIGRATIONS);
  }

  read(which: '=' | '!=', cluster: string): StoredMachine[] {
    const sql = `SELECT cluster, name, machine FROM machines WHERE cluster ${which} ?`;
    return this.file
      .rows<Record<keyof StoredMachine, string>>(sql, [cluster])
      .map((row) => ({ ...row, machine: JSON.parse(row.machine) as Machine }));
  }

  /** Null removes a name. */
  write(cluster: string, machines: ReadonlyMap<string, Machine | null>): void {
    if (machines.size === 0) return;
    const database = this.file.forWriting();
    const put = database.prepare('INSERT OR REPLACE INTO machines VALUES (?, ?, ?)');
    const remove = database.prepare('DELETE FROM machines WHERE cluster = ? AND name = ?');
    inTransaction(database, () => {
      for (const [name, machine] of machines) {
        if (machine) put.run([cluster, name, JSON.stringify(machine)]);
        else remove.run([cluster, name]);
      }
    });
  }
}

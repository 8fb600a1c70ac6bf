/** An entry's columns, but for its number and its time. */
export const AUDIT_FIELDS = [
  'cluster',
  'requestId',
  'operator',
  'event',
  'action',
  'host',
  'processId',
  'pid',
  'user',
  'args',
  'verdict',
  'reason',
  'evidence',
  'outcome',
  'detail',
] as const;

export const AUDIT_COLUMNS = ['at', ...AUDIT_FIELDS] as const;
export const INSERT_ENTRY = `INSERT INTO entries (${AUDIT_COLUMNS.join()}) VALUES (${AUDIT_COLUMNS.map(() => '?').join()})`;

export const AUDIT_MIGRATIONS = [
  `CREATE TABLE entries (
     sequence INTEGER PRIMARY KEY AUTOINCREMENT,
     at INTEGER NOT NULL,
     cluster TEXT NOT NULL,
     requestId TEXT NOT NULL,
     operator TEXT NOT NULL,
     event TEXT NOT NULL,
     action TEXT NOT NULL,
     host TEXT,
     processId TEXT,
     pid INTEGER,
     user TEXT,
     args TEXT,
     verdict TEXT,
     reason TEXT,
     evidence TEXT,
     outcome TEXT,
     detail TEXT
   );
   CREATE INDEX entries_by_request ON entries (requestId);
   CREATE INDEX entries_by_process ON entries (processId);
   CREATE TRIGGER entries_are_never_changed BEFORE UPDATE ON entries
     BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
   CREATE TRIGGER entries_are_never_deleted BEFORE DELETE ON entries
     BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;

   CREATE TABLE requests (
     id TEXT PRIMARY KEY,
     clusterId TEXT NOT NULL,
     operator TEXT NOT NULL,
     action TEXT NOT NULL,
     deadline INTEGER,
     finished INTEGER NOT NULL DEFAULT 0
   );
   CREATE INDEX unfinished_requests ON requests (id) WHERE NOT finished;`,
];

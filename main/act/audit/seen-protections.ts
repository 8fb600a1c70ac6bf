import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { NewerFormatError } from '../../base/sqlite/database';
import type { Protection } from '../../config/policy/protections';

const FORMAT = 1;

const seenSchema = z.object({
  format: z.literal(FORMAT),
  file: z.string(),
  /** Rises with each write. */
  revision: z.int(),
  protections: z.array(
    z.object({
      kind: z.enum(['exemption', 'reservation', 'maintenance']),
      what: z.string(),
      user: z.string().optional(),
      host: z.string().optional(),
    }),
  ),
});
type Seen = z.output<typeof seenSchema>;

/** Null for a record that is missing or damaged: the policy is then taken as new. */
function readRecord(path: string): Seen | null {
  if (!existsSync(path)) return null;
  const text = readFileSync(path, 'utf8');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return null;
  }
  if (z.object({ format: z.number().gt(FORMAT) }).safeParse(value).success)
    throw new NewerFormatError(`${path} was written by a newer release; upgrade Rackwarden`);
  return seenSchema.safeParse(value).data ?? null;
}

/**
 * What one policy file protected when the audit log last heard of it. It is kept under the file's name and under
 * its real path, so that a link to it is the same policy, and a link that is turned to another file is an edit.
 */
export class SeenProtections {
  private readonly paths: string[];

  constructor(
    home: string,
    private readonly file: string,
  ) {
    const names = new Set([file, existsSync(file) ? realpathSync(file) : file]);
    this.paths = [...names].map((name) =>
      join(home, 'policies', `${createHash('sha256').update(name).digest('hex').slice(0, 24)}.json`),
    );
  }

  /** Null if it has never been seen. `isWhole` is false while one of its names has no record. */
  read(): { protections: Protection[]; revision: number; isWhole: boolean } | null {
    const records = this.paths.flatMap((path) => readRecord(path) ?? []);
    const [latest] = records.toSorted((a, b) => b.revision - a.revision);
    if (!latest) return null;
    const isWhole =
      records.filter(({ revision }) => revision === latest.revision).length === this.paths.length;
    return { ...latest, isWhole };
  }

  write(protections: Protection[]): void {
    const seen: Seen = {
      format: FORMAT,
      file: this.file,
      revision: (this.read()?.revision ?? 0) + 1,
      protections,
    };
    for (const path of this.paths) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileAtomic.sync(path, JSON.stringify(seen));
    }
  }
}

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { clusterSpecSchema, type SavedCluster } from '../../../shared/contract/session';
import { InputError, messageOf } from '../../../shared/errors';
import { SCHEDULER_KINDS, type SchedulerKind } from '../../../shared/scheduler';

const format = z.literal(1);
const savedSchema = z.object({ format, name: z.string(), openedAt: z.number(), spec: clusterSpecSchema });
const schedulersSchema = z.object({ format, found: z.array(z.enum(SCHEDULER_KINDS)) });

const usedSchema = z.object({
  format,
  name: z.string(),
  targetsKey: z.string(),
  sshConfig: z.string().nullable(),
  /** Its name in the site file, which keeps the id when the targets are edited. */
  siteName: z.string().nullable(),
  /** The policy that a service was last given for it. */
  servicePolicy: z.object({ file: z.string(), at: z.number() }).nullable(),
});

/** What is noted of every cluster that has been opened, saved or not. */
export type UsedCluster = Omit<z.infer<typeof usedSchema>, 'format'> & { id: string };

function read<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | null {
  if (!existsSync(file)) return null;
  try {
    return schema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it is damaged, or from a newer release' : messageOf(error);
    throw InputError.inFile(file, null, `cannot be read (${cause}); mend or remove it`);
  }
}

function write(file: string, content: object): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, `${JSON.stringify({ format: 1, ...content }, null, 2)}\n`);
}

/** A folder for each cluster, and a file for each fact, so that consoles that share them lose no update. */
export class ClusterStore {
  private readonly folder: string;

  constructor(home: string) {
    this.folder = join(home, 'clusters');
  }

  /** The last opened first. A file that cannot be read is reported and left alone. */
  list(onUnreadable: (message: string) => void): SavedCluster[] {
    return this.readAll('cluster.json', savedSchema, onUnreadable)
      .sort((a, b) => b.openedAt - a.openedAt)
      .map(({ id, name, spec }) => ({ id, name, spec }));
  }

  used(onUnreadable: (message: string) => void): UsedCluster[] {
    return this.readAll('used.json', usedSchema, onUnreadable).map(({ format: _, ...used }) => used);
  }

  noteUse({ id, ...used }: UsedCluster): void {
    write(this.file(id, 'used.json'), used);
  }

  save({ id, name, spec }: SavedCluster, openedAt: number): void {
    write(this.file(id, 'cluster.json'), { name, openedAt, spec });
  }

  /** Its policy and history stay, for when it is opened again. */
  forget(id: string): void {
    rmSync(this.file(id, 'cluster.json'), { force: true });
  }

  defaultPolicyFile(id: string): string {
    return this.file(id, 'policy.yaml');
  }

  rememberedSchedulers(id: string): SchedulerKind[] {
    return read(this.file(id, 'schedulers.json'), schedulersSchema)?.found ?? [];
  }

  rememberSchedulers(id: string, found: SchedulerKind[]): void {
    write(this.file(id, 'schedulers.json'), { found });
  }

  private readAll<Content extends object>(
    name: string,
    schema: z.ZodType<Content>,
    onUnreadable: (message: string) => void,
  ): (Content & { id: string })[] {
    const ids = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return ids.flatMap((id) => {
      try {
        const content = read(this.file(id, name), schema);
        return content ? [{ id, ...content }] : [];
      } catch (error) {
        onUnreadable(messageOf(error));
        return [];
      }
    });
  }

  private file(id: string, name: string): string {
    return join(this.folder, id, name);
  }
}

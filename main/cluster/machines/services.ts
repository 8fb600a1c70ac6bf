import { randomUUID } from 'node:crypto';
import { accessSync, constants, existsSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { ENFORCEMENT_MODES, RULE_ACTIONS } from '../../../shared/contract/enforcement';
import { InputError, messageOf } from '../../../shared/errors';
import { isLocked, type Lock, tryLock } from '../../base/sqlite/lock';

const serviceSchema = z.object({
  format: z.literal(1),
  id: z.string(),
  cluster: z.string(),
  name: z.string(),
  pid: z.number(),
  since: z.number(),
  /** Null if it has no policy of its own. */
  policyFile: z.string().nullable(),
  /** The accounts that it logs in with, if its policy exempts them. */
  exemptLogins: z.array(z.string()),
  readOnly: z.boolean(),
  /** It holds its cluster's lock, and so sees to deadlines and rules. */
  enforcer: z.boolean(),
  mode: z.enum(ENFORCEMENT_MODES),
  rules: z.array(z.object({ name: z.string(), action: z.enum(RULE_ACTIONS) })),
  waitingFor: z.string().nullable(),
});
export type Service = z.infer<typeof serviceSchema>;

/** The running `watch`, `serve` and desktop consoles of a data folder. Each holds a lock beside its record. */
export class Services {
  readonly ownId = randomUUID();
  private readonly folder: string;
  private lock: Lock | null = null;
  private published = '';

  constructor(home: string) {
    this.folder = join(home, 'services');
  }

  others(): Service[] {
    return this.ids()
      .filter((id) => id !== this.ownId && isLocked(this.path(id, 'lock')))
      .flatMap((id) => this.read(id));
  }

  publish(state: Omit<Service, 'format' | 'id' | 'pid'>): void {
    const text = `${JSON.stringify({ format: 1, id: this.ownId, pid: process.pid, ...state })}\n`;
    if (text === this.published) return;
    if (!this.lock) {
      for (const id of this.ids()) if (!isLocked(this.path(id, 'lock'))) this.remove(id);
      this.lock = tryLock(this.path(this.ownId, 'lock'));
    }
    writeFileAtomic.sync(this.path(this.ownId, 'json'), text, { fsync: false });
    this.published = text;
  }

  close(): void {
    if (!this.lock) return;
    this.remove(this.ownId);
    this.lock.release();
    this.lock = null;
  }

  private ids(): string[] {
    const files = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return files.flatMap((file) => /^([\w-]+)\.json$/.exec(file)?.[1] ?? []);
  }

  private read(id: string): Service[] {
    const file = this.path(id, 'json');
    try {
      return [serviceSchema.parse(JSON.parse(readFileSync(file, 'utf8')))];
    } catch (error) {
      // It may have ended just now.
      if (!existsSync(file)) return [];
      const cause = error instanceof z.ZodError ? 'it is of a newer release' : messageOf(error);
      throw InputError.inFile(file, null, `the record of a running service cannot be read (${cause})`);
    }
  }

  private remove(id: string): void {
    for (const kind of ['json', 'lock'] as const) rmSync(this.path(id, kind), { force: true });
  }

  private path(id: string, kind: 'json' | 'lock'): string {
    return join(this.folder, `${id}.${kind}`);
  }
}

/** Where the manual has a team's service keep its data. */
const SERVICE_HOME = '/var/lib/rackwarden';

/** A forgotten `RACKWARDEN_HOME` hides all that the service's consoles have protected. Gives the warning, if one is due. */
export function serviceElsewhere(home: string, serviceHome = SERVICE_HOME): string | null {
  if (!existsSync(serviceHome) || (existsSync(home) && realpathSync(home) === realpathSync(serviceHome)))
    return null;
  const advice = `Its policy, snoozes and maintenance do not count here; set RACKWARDEN_HOME=${serviceHome}, as its account`;
  try {
    accessSync(serviceHome, constants.X_OK);
    const [service] = new Services(serviceHome).others();
    return service ? `The service ${service.name} uses another data folder. ${advice}` : null;
  } catch {
    return `A service may be using ${serviceHome}, which this account cannot read. ${advice}`;
  }
}

import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { InputError, messageOf } from '../../../shared/errors';
import { tryLock, type Lock } from '../../base/sqlite/lock';
import type { ClusterContext } from '../../cluster/context';
import { loadPolicy } from '../../config/policy/load-policy';
import type { Policy } from '../../config/policy/policy';
import { changesBetween, protectionsOf } from '../../config/policy/protections';
import { AuditLog } from './audit-log';
import { SeenProtections } from './seen-protections';

/** The operator of an edit by hand. A file does not say who wrote it. */
const UNKNOWN_AUTHOR = 'unknown';
const LOCK_TRIES = 200;
const LOCK_RETRY_MS = 25;

async function describeFile(file: string): Promise<string> {
  const stats = await stat(file).catch(() => null);
  if (stats === null) return `${file} is gone`;
  const owner = await promisify(execFile)('id', ['-nu', String(stats.uid)], { timeout: 2000 }).then(
    ({ stdout }) => stdout.trim(),
    () => `uid ${stats.uid}`,
  );
  return `${file} belongs to ${owner} and was last changed at ${stats.mtime.toISOString().replace(/\.\d+/, '')}`;
}

/**
 * Writes each change of what a policy protects to the audit log, once for all the consoles of a data folder.
 * What a file holds when it is first read is no change, and is only remembered.
 */
export class PolicyAudit {
  private readonly inTurn = pLimit(1);

  constructor(private readonly context: Pick<ClusterContext, 'home' | 'clock' | 'notify' | 'cluster'>) {}

  /** For a policy that has just been read from its file. A failure is shown, and not thrown. */
  notice(policy: Policy): Promise<void> {
    const file = this.context.cluster.policyFile;
    return this.inTurn(() =>
      this.reporting(async () => {
        const seen = new SeenProtections(this.context.home, file).read();
        const hasChanged =
          seen !== null && changesBetween(seen.protections, protectionsOf(policy)).length > 0;
        if (seen?.isWhole && !hasChanged) return;
        try {
          const lock = await this.lock();
          await this.recordHandEdits(file, seen ? null : policy).finally(() => lock.release());
        } catch (error) {
          // Looking at a cluster needs no data folder that can be written.
          if (hasChanged) throw error;
        }
      }),
    );
  }

  /**
   * Runs an edit that gives the policy which it wrote. The lock keeps another console from taking it for one made by
   * hand. An edit stands even if it cannot be recorded, since a protection must not wait for a full disk.
   */
  edit(operator: string, note: string, write: (file: string) => Promise<Policy>): Promise<void> {
    const file = this.context.cluster.policyFile;
    return this.inTurn(async () => {
      const lock = await this.lock().catch(() => null);
      try {
        await this.reporting(() => this.recordHandEdits(file));
        const policy = await write(file);
        const origin = `from the console, in ${file}${note.trim() === '' ? '' : `: ${note.trim()}`}`;
        await this.reporting(() => this.record(file, policy, operator, origin));
      } finally {
        lock?.release();
      }
    });
  }

  close(): Promise<void> {
    return this.inTurn(() => {});
  }

  /** The file is read again under the lock, since this console's copy may be older than another's record. */
  private async recordHandEdits(file: string, first: Policy | null = null): Promise<void> {
    const seen = new SeenProtections(this.context.home, file);
    if (first && seen.read() === null) return seen.write(protectionsOf(first));
    const policy = await loadPolicy(file, { optional: true }).catch((error: unknown) => {
      // A broken file is reported where it is followed, and audited once it is mended.
      if (error instanceof InputError) return null;
      throw error;
    });
    if (policy === null) return;
    const files = await Promise.all(policy.files.map(describeFile));
    this.record(file, policy, UNKNOWN_AUTHOR, ['edited by hand', ...files].join('; '));
  }

  private record(file: string, policy: Policy, operator: string, origin: string): void {
    const { home, clock, cluster } = this.context;
    const seen = new SeenProtections(home, file);
    const protections = protectionsOf(policy);
    const changes = changesBetween(seen.read()?.protections ?? protections, protections);
    const common = { at: clock.now(), cluster: cluster.name, requestId: randomUUID(), operator };
    const log = new AuditLog(home);
    try {
      log.append(
        changes.map(({ what, ...change }) => ({
          ...common,
          ...change,
          event: 'protection',
          detail: `${what} (${origin})`,
        })),
      );
    } finally {
      log.close();
    }
    seen.write(protections);
  }

  private async lock(): Promise<Lock> {
    const file = join(this.context.home, 'locks', 'policies.lock');
    for (let tries = 0; tries < LOCK_TRIES; tries++) {
      const lock = tryLock(file);
      if (lock) return lock;
      await sleep(LOCK_RETRY_MS);
    }
    throw new Error(`another Rackwarden holds ${file}`);
  }

  private async reporting(work: () => Promise<void> | void): Promise<void> {
    try {
      await work();
      this.context.notify('policy-audit', null);
    } catch (error) {
      const cause = messageOf(error);
      this.context.notify(
        'policy-audit',
        `The policy is in force, but its changes could not be audited: ${cause}`,
      );
    }
  }
}

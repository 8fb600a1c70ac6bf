import { createHash, randomBytes } from 'node:crypto';
import { chmod, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { GIVEN_ROLES } from '../../../shared/access';
import { InputError, messageOf } from '../../../shared/errors';
import { quoted } from '../../../shared/hosts/limits';
import { nearMiss } from '../policy/near-miss';

const NAME = /^[A-Za-z\d][\w.@-]{0,39}$/;
const PREFIX = 'rw_';

// Strict, since a key of a later release may be a restriction.
const tokenSchema = z.strictObject({
  schema: z.literal(1),
  name: z.string().regex(NAME),
  role: z.enum(GIVEN_ROLES),
  clusters: z.array(z.string()).nullable(),
  createdAt: z.number(),
  createdBy: z.string(),
});
export type NamedToken = Omit<z.infer<typeof tokenSchema>, 'schema'>;

const isMissing = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'ENOENT';

/**
 * The tokens of scripts: one file each, named by the token's hash, and read at each request, so that a revocation
 * holds at once. A token is 256 random bits, so a slow hash would add nothing.
 */
export class NamedTokens {
  readonly folder: string;

  constructor(private readonly home: string) {
    this.folder = join(home, 'tokens');
  }

  /** Gives the token, which is stored nowhere. */
  async create(token: NamedToken): Promise<string> {
    if (!NAME.test(token.name))
      throw new InputError("a token's name is up to 40 letters, digits and any of . _ @ -");
    if ((await this.stored()).some((each) => each.token.name.toLowerCase() === token.name.toLowerCase()))
      throw new InputError(`there is a token ${token.name} already; revoke it first, or choose another name`);
    const secret = `${PREFIX}${randomBytes(32).toString('base64url')}`;
    const file = this.fileOf(secret);
    await mkdir(this.home, { recursive: true, mode: 0o700 });
    // The service must read what root has made, whatever the umask.
    if (await mkdir(this.folder, { recursive: true })) await chmod(this.folder, 0o755);
    await writeFileAtomic(file, `${JSON.stringify({ schema: 1, ...token })}\n`, { mode: 0o644 });
    return secret;
  }

  async list(onUnreadable?: (message: string) => void): Promise<NamedToken[]> {
    const tokens = (await this.stored(onUnreadable)).map(({ token }) => token);
    return tokens.sort((a, b) => a.name.localeCompare(b.name));
  }

  async revoke(name: string): Promise<void> {
    const stored = await this.stored();
    const found = stored.filter(({ token }) => token.name.toLowerCase() === name.toLowerCase());
    for (const { file } of found) await rm(file, { force: true });
    if (found.length > 0) return;
    const meant = nearMiss(
      name,
      stored.map(({ token }) => token.name),
    );
    const advice = meant === null ? '' : `; did you mean "${meant}"?`;
    throw new InputError(`there is no token ${quoted(name)} in ${this.folder}${advice}`);
  }

  /** Null for one that is unknown, revoked or cannot be read. */
  async find(secret: string): Promise<NamedToken | null> {
    return secret.startsWith(PREFIX) ? read(this.fileOf(secret)).catch(() => null) : null;
  }

  private fileOf(secret: string): string {
    return join(this.folder, `${createHash('sha256').update(secret).digest('hex')}.json`);
  }

  private async stored(
    onUnreadable?: (message: string) => void,
  ): Promise<{ file: string; token: NamedToken }[]> {
    const names = await readdir(this.folder).catch((error: unknown) => {
      if (isMissing(error)) return [];
      throw InputError.inFile(this.folder, null, messageOf(error));
    });
    const stored = [];
    for (const file of names
      .filter((name) => name.endsWith('.json'))
      .map((name) => join(this.folder, name))) {
      const token = await read(file).catch(() => null);
      if (token) stored.push({ file, token });
      else onUnreadable?.(`${file} is damaged or of a newer release, and opens nothing here`);
    }
    return stored;
  }
}

async function read(file: string): Promise<NamedToken> {
  const { schema: _, ...token } = tokenSchema.parse(JSON.parse(await readFile(file, 'utf8')));
  return token;
}

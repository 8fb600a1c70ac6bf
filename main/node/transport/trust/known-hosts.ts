import { createHmac, randomBytes } from 'node:crypto';
import { PatternIndex } from '../config/pattern-index';

export interface KnownKey {
  marker: '' | '@revoked' | '@cert-authority';
  type: string;
  /** Base64. */
  key: string;
}

interface HashedKey extends KnownKey {
  salt: Buffer;
  hash: string;
  /** Once a name has fitted the hash, no other can, so it is never computed again. */
  name: string | null;
}

function hashOf(name: string, salt: Buffer): string {
  return createHmac('sha1', salt).update(name).digest('base64');
}

export function hashedName(name: string): string {
  const salt = randomBytes(20);
  return `|1|${salt.toString('base64')}|${hashOf(name, salt)}`;
}

/** One known_hosts file. Lines that cannot be understood are skipped, as OpenSSH skips them. */
export class KnownHosts {
  private readonly named = new PatternIndex<KnownKey>();
  private readonly hashed: HashedKey[] = [];
  endsInNewline = true;

  constructor(text: string) {
    this.append(text);
  }

  append(text: string): void {
    if (text !== '') this.endsInNewline = text.endsWith('\n');
    for (const line of text.split('\n')) {
      const fields = line.trim().split(/\s+/);
      const marker = fields[0]?.startsWith('@') ? fields.shift() : '';
      const [names, type, key] = fields;
      if (!names || !type || !key || names.startsWith('#')) continue;
      if (marker !== '' && marker !== '@revoked' && marker !== '@cert-authority') continue;
      const [, salt, hash] = /^\|1\|([^|]+)\|(.+)$/.exec(names) ?? [];
      if (salt && hash)
        this.hashed.push({ marker, type, key, salt: Buffer.from(salt, 'base64'), hash, name: null });
      else this.named.add(names.toLowerCase().split(','), { marker, type, key });
    }
  }

  /** `wanted` is tested first, so that few hashes are computed. */
  has(name: string, wanted: (known: KnownKey) => boolean): boolean {
    return (
      this.named.matching(name).some(wanted) ||
      this.hashed.some((known) => {
        if (known.name !== null) return known.name === name && wanted(known);
        if (wanted(known) && hashOf(name, known.salt) === known.hash) known.name = name;
        return known.name !== null;
      })
    );
  }
}

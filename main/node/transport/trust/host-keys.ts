import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Destination } from '../config/destination';
import { expandPath } from '../config/tokens';
import { connectionError } from '../failures';
import { FileCache } from '../file-cache';
import { type HostKeyReview, UnknownKeyError } from './host-key-review';
import { hashedName, KnownHosts, type KnownKey } from './known-hosts';

function nameOf({ settings, hostName, port }: Destination): string {
  return (settings.get('hostkeyalias') ?? (port === 22 ? hostName : `[${hostName}]:${port}`)).toLowerCase();
}

function filesOf({ settings, tokens }: Destination, keyword: string): string[] {
  // `ssh -G` separates files with spaces, and does not quote a path that holds one.
  return (settings.get(keyword)?.split(/ (?=[/~%$]|[A-Z]:)/) ?? []).map((file) => expandPath(file, tokens));
}

function typeOf(key: Buffer): string {
  return key.length < 4 ? '' : key.toString('latin1', 4, 4 + key.readUInt32BE());
}

/** Decides whether a server is who it should be, from the known_hosts files that ssh_config names. */
export class HostKeys {
  private readonly files = new FileCache((text) => new KnownHosts(text));

  constructor(private readonly review: HostKeyReview) {}

  hasAuthority(destination: Destination): boolean {
    return this.finder(destination)(({ marker }) => marker === '@cert-authority');
  }

  /** The first of these key types that the host is known by. */
  knownType(destination: Destination, types: readonly string[]): string | undefined {
    const has = this.finder(destination);
    return types.find((type) => has((known) => known.marker === '' && known.type === type));
  }

  /** Throws unless the key is acceptable. A `new` one is to be saved once the server has proved that it holds it. */
  check(destination: Destination, offered: Buffer): 'known' | 'new' {
    const { settings, hostName, target } = destination;
    const has = this.finder(destination);
    const key = offered.toString('base64');
    if (has((known) => known.marker === '@revoked' && known.key === key)) throw connectionError('revokedKey');
    const isOffered = (known: KnownKey): boolean => known.marker === '' && known.key === key;
    if (has(isOffered)) return 'known';
    if (
      settings.enabled('nohostauthenticationforlocalhost') &&
      /^(localhost|127(\.\d+){3}|::1)$/.test(hostName)
    )
      return 'known';
    if (has(({ marker }) => marker === '')) throw connectionError('changedKey');
    // OpenSSH also accepts the key under the name without its port.
    if (this.finder({ ...destination, port: 22 })(isOffered)) return 'known';

    const strictness = settings.get('stricthostkeychecking')?.toLowerCase();
    if (strictness === 'yes' || strictness === 'true') throw connectionError('unlistedKey');
    const digest = createHash('sha256').update(offered).digest('base64').replace(/=+$/, '');
    const unknown = { host: target.address, keyType: typeOf(offered), fingerprint: `SHA256:${digest}` };
    if (strictness === 'ask' && !this.review.trusts(unknown)) throw new UnknownKeyError(unknown);
    return 'new';
  }

  save(destination: Destination, key: Buffer): void {
    const [file] = filesOf(destination, 'userknownhostsfile');
    if (file === undefined || file === '/dev/null') return;
    const name = nameOf(destination);
    const entry = { type: typeOf(key), key: key.toString('base64') };
    const written = destination.settings.enabled('hashknownhosts') ? hashedName(name) : name;
    try {
      this.files.update(file, (known) => {
        if (known.has(name, (other) => other.key === entry.key)) return;
        const line = `${known.endsInNewline ? '' : '\n'}${written} ${entry.type} ${entry.key}\n`;
        // Remembered first, so that the key is held to even if the file cannot be written.
        known.append(line);
        mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
        appendFileSync(file, line, { mode: 0o600 });
      });
    } catch {
      // Like OpenSSH, go on: the key is asked about again at the next start.
    }
  }

  private finder(destination: Destination): (wanted: (known: KnownKey) => boolean) => boolean {
    const name = nameOf(destination);
    const files = ['userknownhostsfile', 'globalknownhostsfile']
      .flatMap((keyword) => filesOf(destination, keyword))
      .map((file) => this.files.get(file));
    return (wanted) => files.some((file) => file.has(name, wanted));
  }
}

import { createPrivateKey, type KeyObject, sign } from 'node:crypto';
import type { ParsedKey } from 'ssh2';

const HASH_OF_TYPE: Record<string, string> = {
  'ecdsa-sha2-nistp256': 'sha256',
  'ecdsa-sha2-nistp384': 'sha384',
  'ecdsa-sha2-nistp521': 'sha512',
  'ssh-rsa': 'sha1',
  'ssh-dss': 'sha1',
};

const decoded = new WeakMap<ParsedKey, KeyObject>();

/** ssh2's own `sign` decodes the key each time, which costs far more than the signature. */
export function signWith(key: ParsedKey, data: Buffer, agreedHash: string | undefined): Buffer {
  const privateKey = decoded.get(key) ?? createPrivateKey(key.getPrivatePEM());
  decoded.set(key, privateKey);
  return sign(agreedHash ?? HASH_OF_TYPE[key.type], data, privateKey);
}

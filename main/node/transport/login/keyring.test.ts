import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { hostNamed } from '../../../../shared/host';
import { SshConfig } from '../config/ssh-config';
import { Keyring } from './keyring';

const dir = mkdtempSync(join(tmpdir(), 'keyring-'));
afterAll(() => rmSync(dir, { recursive: true }));

const uint32 = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
const fields = (...values: (string | Buffer)[]) =>
  Buffer.concat(values.flatMap((value) => [uint32(value.length), Buffer.from(value)]));

/** ssh-keygen makes these only with a token plugged in. The layout is in OpenSSH's PROTOCOL.key and PROTOCOL.u2f. */
function securityKeyFile() {
  const publicKey = fields('sk-ssh-ed25519@openssh.com', Buffer.alloc(32, 1), 'ssh:');
  const secret = Buffer.concat([uint32(7), uint32(7), publicKey, Buffer.of(1), fields('handle', '', '')]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7].slice(0, -secret.length & 7));
  const body = [
    Buffer.from('openssh-key-v1\0'),
    fields('none', 'none', ''),
    uint32(1),
    fields(publicKey, Buffer.concat([secret, padding])),
  ];
  const label = 'OPENSSH PRIVATE KEY';
  return `-----BEGIN ${label}-----\n${Buffer.concat(body).toString('base64')}\n-----END ${label}-----\n`;
}

test.each(['', 'a passphrase'])(
  'a security key with the passphrase "%s" is left to OpenSSH',
  async (passphrase) => {
    const identityFile = join(dir, 'id_ed25519_sk');
    writeFileSync(identityFile, securityKeyFile(), { mode: 0o600 });
    execFileSync('ssh-keygen', ['-p', '-a', '1', '-N', passphrase, '-f', identityFile]);
    writeFileSync(join(dir, 'config'), `IdentityAgent none\nIdentityFile ${identityFile}`);
    const destination = await new SshConfig(join(dir, 'config')).resolve(hostNamed('n1'));

    const keyring = new Keyring(async () => null);
    expect(keyring.hasUnreadableKey(destination)).toBe(true);
    expect(await keyring.identities(destination)).toEqual([]);
  },
);

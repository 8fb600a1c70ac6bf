import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashedName, KnownHosts } from './known-hosts';

const holds = (hosts: KnownHosts, name: string, key: string) =>
  hosts.has(name, (known) => known.marker === '' && known.key === key);

test('comments, CRLF, a BOM, tabs and letter case change nothing', () => {
  const hosts = new KnownHosts(
    '\uFEFFN1,10.0.0.1\tssh-ed25519  AAAA a comment\r\n\r\n# n2 ssh-ed25519 BBBB\r\n@odd n3 ssh-rsa CCCC',
  );
  expect([holds(hosts, 'n1', 'AAAA'), holds(hosts, '10.0.0.1', 'AAAA')]).toEqual([true, true]);
  expect(['n2', 'n3', '#'].filter((name) => hosts.has(name, () => true))).toEqual([]);
});

test('a hashed name vouches for that name alone, before and after it has matched', () => {
  const hosts = new KnownHosts(`${hashedName('n1')} ssh-ed25519 AAAA\n${hashedName('n2')} ssh-ed25519 BBBB`);
  const answers = ['n2', 'n1', 'n2', 'n1'].map((name) => holds(hosts, name, 'AAAA'));
  expect(answers).toEqual([false, true, false, true]);
  expect(holds(hosts, 'n1', 'BBBB')).toBe(false);
});

test('a damaged line neither throws nor hides the line after it', () => {
  const unit = fc.oneof(
    fc.constantFrom('|1|', '|', '@revoked ', '*', '!', ',', ' ', '\n'),
    fc.string({ unit: 'binary' }),
  );
  fc.assert(
    fc.property(fc.string({ unit }), (damage) => {
      expect(holds(new KnownHosts(`${damage}\nn1 ssh-ed25519 AAAA`), 'n1', 'AAAA')).toBe(true);
    }),
    { seed: 1 },
  );
});

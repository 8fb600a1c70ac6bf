import type { AlgorithmList, Algorithms, ServerHostKeyAlgorithm } from 'ssh2';
import type { Settings } from '../config/settings';

/** Cheapest first. RSA keys have one type in known_hosts and three ways to sign. */
const HOST_KEY_ALGORITHMS: Record<string, ServerHostKeyAlgorithm[]> = {
  'ssh-ed25519': ['ssh-ed25519'],
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'],
};
export const HOST_KEY_TYPES = Object.keys(HOST_KEY_ALGORITHMS);

/** ssh2's own lists already start with Curve25519 and AES-GCM; this drops what ssh_config does not allow. */
function allowedBy(names: string | null): AlgorithmList<never> | undefined {
  if (names === null) return undefined;
  const anyOf = names.replaceAll(/[^\w@,-]/g, '.').replaceAll(',', '|');
  // ssh2 takes patterns here, which its type definitions leave out.
  return { remove: new RegExp(`^(?!(?:${anyOf})$)`) } as unknown as AlgorithmList<never>;
}

export function algorithmsFor(settings: Settings, knownType: string | undefined): Algorithms {
  const allowed = settings.get('hostkeyalgorithms')?.split(',');
  const types = new Set(knownType === undefined ? HOST_KEY_TYPES : [knownType, ...HOST_KEY_TYPES]);
  return {
    kex: allowedBy(settings.get('kexalgorithms')),
    cipher: allowedBy(settings.get('ciphers')),
    hmac: allowedBy(settings.get('macs')),
    serverHostKey: [...types]
      .flatMap((type) => HOST_KEY_ALGORITHMS[type] ?? [])
      .filter((name) => allowed?.includes(name) ?? name !== 'ssh-rsa'),
    compress: settings.enabled('compression')
      ? ['zlib@openssh.com', 'zlib', 'none']
      : ['none', 'zlib@openssh.com'],
  };
}

import type { Ask } from '../../shared/prompt';
import { ClushTransport } from './clush/clush-transport';
import { createLocalTransport } from './local-transport';
import { SshTransport } from './ssh-transport';
import type { Transport } from './transport';

export interface TransportOptions {
  kind: 'local' | 'auto' | 'ssh2' | 'openssh' | 'clush';
  /** As for `ssh -F`. */
  sshConfig?: string;
  topologyFile?: string;
  ask: Ask;
}

export function createTransport(options: TransportOptions): Transport {
  if (options.kind === 'local') return createLocalTransport();
  if (options.kind === 'clush') return new ClushTransport(options.topologyFile, options.sshConfig);
  return new SshTransport(options.kind, options.sshConfig, options.ask);
}

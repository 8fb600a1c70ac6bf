import { accessSync, constants, statSync } from 'node:fs';
import { InputError } from '../../../shared/errors';
import type { Ask } from '../../../shared/prompt';
import { causeOf } from '../../base/files/read-text-file';
import { ClushTransport } from './clush/clush-transport';
import { createLocalTransport } from './local-transport';
import { LoginPenalties } from './login-penalties';
import { Refusals } from './refusals';
import { SshTransport } from './ssh-transport';
import type { Transport } from './transport';

export interface TransportSettings {
  kind: 'local' | 'auto' | 'ssh2' | 'openssh' | 'clush';
  /** As for `ssh -F`. */
  sshConfig?: string;
  topologyFile?: string;
  /** The data folder, through which each command learns of the logins that were refused to the last. */
  home?: string;
}

export interface TransportOptions extends TransportSettings {
  ask: Ask;
  /** If given, it is called in place of a login to a bastion, which this transport then never makes. */
  onBastion?: () => Promise<never>;
}

function checkReadable(file: string, what: string): void {
  try {
    accessSync(file, constants.R_OK);
    if (statSync(file).isDirectory()) throw new Error('is a folder, not a file');
  } catch (error) {
    throw InputError.inFile(file, null, `${causeOf(error)} (named as the ${what})`);
  }
}

/** Throws an `InputError` if a file that it is given cannot be read, since no node could be reached then. */
export function checkTransportFiles({ kind, sshConfig, topologyFile }: TransportSettings): void {
  if (kind === 'local') return;
  if (sshConfig !== undefined && sshConfig !== 'none') checkReadable(sshConfig, 'ssh_config');
  if (kind === 'clush' && topologyFile !== undefined) checkReadable(topologyFile, 'topology file');
}

export function createTransport({
  kind,
  sshConfig,
  topologyFile,
  home,
  ask,
  onBastion,
}: TransportOptions): Transport {
  if (kind === 'local') return createLocalTransport();
  const refusals = new Refusals(new LoginPenalties(home));
  if (kind === 'clush') return new ClushTransport(topologyFile, sshConfig, refusals);
  return new SshTransport(kind, sshConfig, ask, refusals, onBastion);
}
